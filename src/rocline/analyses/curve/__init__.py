"""One curve, with its operating points and their uncertainty."""
