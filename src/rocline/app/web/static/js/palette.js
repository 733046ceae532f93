// The style sheet's colours, for the canvas. A colour is a place in the series or a name.

const SERIES = 8;
const DARK = matchMedia("(prefers-color-scheme: dark)");

export const colourVariable = (colour) =>
  typeof colour === "number" ? `--series-${colour % SERIES}` : `--${colour}`;

/** Past the end of the series, dashes tell lines of one colour apart. */
export const isDashed = (colour) => colour >= SERIES || colour === "soft";

export function paint(colour, opacity = 1) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue(colourVariable(colour));
  return hex.trim() + Math.round(opacity * 255).toString(16).padStart(2, "0");
}

/** Returns a function that stops watching. */
export function onThemeChange(redraw) {
  DARK.addEventListener("change", redraw);
  return () => DARK.removeEventListener("change", redraw);
}
