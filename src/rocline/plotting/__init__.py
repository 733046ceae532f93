"""Figures, drawn with matplotlib. They show results and estimate nothing."""
