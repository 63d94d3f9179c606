"""Links signals across search runs, and keeps what each catalogue said."""
