"""Labels for TCEs: from injected truth, the lists of known objects and the user's files."""
