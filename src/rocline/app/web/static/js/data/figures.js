// Show the figures that Python draws. Each is the very file that its SVG button saves.

import { byId, element } from "../dom.js";

let fetchFile = null;
let queue = Promise.resolve();

// A figure is drawn only once it comes into sight, and one at a time, so that sliding stays quick.
const inSight = new IntersectionObserver((entries) => {
  for (const { target: image, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    inSight.unobserve(image);
    const request = fetchFile;
    queue = queue.then(() => request === fetchFile && load(image, request));
  }
}, { rootMargin: "200px" });

async function load(image, request) {
  const problem = image.nextElementSibling;
  try {
    const bytes = await (await request(`${image.dataset.stem}.svg`)).arrayBuffer();
    if (request !== fetchFile) return;
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([bytes], { type: "image/svg+xml" }));
    image.ariaBusy = null;
    problem.textContent = "";
  } catch (refusal) {
    problem.textContent = refusal.message;
  }
}

export function downloadButtons({ title, files }) {
  const button = ({ file, kind }) => {
    const node = element("button", { type: "button", ariaLabel: `${title} as ${kind}` }, kind);
    node.dataset.file = file;
    return node;
  };
  return element("div", { className: "row" }, ...files.map(button));
}

/** `request(file)` gives a file of the study that these figures belong to. */
export function showFigures(figures, request) {
  const old = new Map([...byId("data-results").querySelectorAll("img")].map((image) => [image.dataset.stem, image]));
  fetchFile = request;
  inSight.disconnect();
  const picture = (figure) => {
    // The last picture stays, faded, until the next arrives, so that the page does not jump.
    const image = Object.assign(old.get(figure.stem) ?? element("img"), { alt: figure.caption, ariaBusy: true });
    image.dataset.stem = figure.stem;
    inSight.observe(image);
    const caption = element("figcaption", { className: "hint" }, figure.caption);
    return element("figure", { className: "picture stack tight" }, image, element("p", { className: "problem" }), caption, downloadButtons(figure));
  };
  const [first, ...others] = figures.filter(({ main }) => main).map(picture);
  byId("first-figure").replaceChildren(first ?? "");
  byId("main-figures").replaceChildren(...others);
  byId("other-figures").replaceChildren(...figures.filter(({ main }) => !main).map(picture));
  byId("other-figures").parentElement.hidden = !byId("other-figures").firstChild;
  byId("main-figures").parentElement.hidden = figures.length < 2;
}

/** Another table's pictures must not show under this one's name. */
export function forgetFigures() {
  fetchFile = null;
  for (const image of byId("data-results").querySelectorAll("img")) {
    URL.revokeObjectURL(image.src);
    image.remove();
  }
}
