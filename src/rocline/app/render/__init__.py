"""Phrase and draw an analysis, as text, figures, tables and a page. It estimates nothing."""
