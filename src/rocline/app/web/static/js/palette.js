// The style sheet's colours, for the canvas. A colour is a place in the series or a name.

// The saved figures' colours and dashes. The dark theme has lighter shades of the same hues.
const { colours, dashes } = JSON.parse(document.documentElement.dataset.series);
colours.forEach((colour, place) => document.documentElement.style.setProperty(`--saved-${place}`, colour));

const GUIDE_DASHES = [5, 4];
const DARK = matchMedia("(prefers-color-scheme: dark)");

export const colourVariable = (colour) =>
  typeof colour === "number" ? `--series-${colour % colours.length}` : `--${colour}`;

/** Strokes and gaps, in line widths. */
export const dashesOf = (colour, dashed = colour === "soft") =>
  dashed ? GUIDE_DASHES : (dashes[colour % dashes.length] ?? []);

export function paint(colour, opacity = 1) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue(colourVariable(colour));
  return hex.trim() + Math.round(opacity * 255).toString(16).padStart(2, "0");
}

/** Returns a function that stops watching. */
export function onThemeChange(redraw) {
  DARK.addEventListener("change", redraw);
  return () => DARK.removeEventListener("change", redraw);
}
