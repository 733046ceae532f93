// Save a file that Python makes.

import { element } from "./dom.js";

/** Each button in `holder` with a `data-file` saves the response of `request(file)`. */
export function offerDownloads(holder, alert, request) {
  holder.addEventListener("click", async ({ target: button }) => {
    const { file } = button.dataset;
    if (!file || button.ariaBusy) return;
    button.ariaBusy = true;
    alert.textContent = "";
    try {
      const href = URL.createObjectURL(await (await request(file)).blob());
      element("a", { href, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (refusal) {
      alert.textContent = refusal.message;
      alert.scrollIntoView({ block: "nearest" });
    } finally {
      button.ariaBusy = null;
    }
  });
}
