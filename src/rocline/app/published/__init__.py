"""Published curves, known only by their points: for `rocline points` and the calculator."""
