"""The mission's file names and formats, and the forms in which users keep them."""
