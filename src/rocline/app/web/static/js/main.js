// Start both views, and switch between them.

import { startData } from "./data/view.js";
import { byId } from "./dom.js";
import { addCurve, startPoints } from "./points/view.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

function openTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

for (const tab of tabs) {
  tab.onclick = () => openTab(tab);
  tab.onkeydown = ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    const other = tabs.find((each) => each !== tab);
    openTab(other);
    other.focus();
  };
}
addEventListener("hashchange", () => openTab(byId("points-tab")));

startPoints();
startData((name, lists) => {
  openTab(byId("points-tab"));
  addCurve(name, lists);
});
