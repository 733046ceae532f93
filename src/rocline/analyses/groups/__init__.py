"""One score within each group of rows."""
