"""List and download TESS files from MAST, and known-object lists from ExoFOP."""
