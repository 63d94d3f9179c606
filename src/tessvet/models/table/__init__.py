"""The model that scores a TCE from its table's diagnostics."""
