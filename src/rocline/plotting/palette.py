"""How curves are told apart, in saved figures and on the calculator's page."""

from __future__ import annotations

# Okabe and Ito's palette, which stays distinct with colour blindness, without its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
# Strokes and gaps, in line widths, so that curves differ in greyscale too.
DASHES = ((), (5, 1.5), (1, 1.3), (5, 1.3, 1, 1.3), (2.5, 1.5), (5, 1.3, 1, 1.3, 1, 1.3))
MOST_DOTS = 60  # a published curve of more points is drawn as a plain line
