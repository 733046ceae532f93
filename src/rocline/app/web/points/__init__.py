"""The points view: published curves, typed or pasted."""
