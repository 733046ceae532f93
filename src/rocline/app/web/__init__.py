"""The live calculator: a local server that computes, and a page that shows."""
