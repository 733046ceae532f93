// The data view: from a table, through the choice of columns, to results and a threshold.

import { byId, copy } from "../dom.js";
import { offerDownloads } from "../download.js";
import { latest } from "../latest.js";
import { onReturn } from "../server.js";
import { setState, showProblems } from "../status.js";
import { fillChoices, readChoices, watchChoices } from "./choices.js";
import { leaveCurve, readCutoff, resetCutoff, showCutoff, watchCutoff } from "./cutoff.js";
import { showPoint } from "./explorer.js";
import { showPreview } from "./preview.js";
import { showResults } from "./results.js";
import { offerTables } from "./start.js";

const results = byId("data-results");
const pointResults = byId("point-results");
const explored = byId("explored");

let upload = null;
let table = null;
let opening = null;
let analysed = null; // the choices behind the results on show
let drawn = {}; // what each of the explorer's charts was drawn for

const question = () => ({ choices: analysed, curve: explored.selectedIndex, cutoff: readCutoff() });

const analyse = latest({
  async request() {
    const choices = readChoices();
    return { choices, ...(await upload.ask("analysis", { choices })) };
  },
  show(reply, isNewest) {
    if (!isNewest) return;
    showChoicesProblem("", reply.prompt);
    if (reply.prompt) return;
    setState(results, "fresh");
    showResults(reply);
    const previous = explored.value;
    explored.replaceChildren(...reply.curves.map((name) => new Option(name, name, false, name === previous)));
    explored.hidden = reply.curves.length < 2;
    leaveCurve(explored.value === previous);
    analysed = reply.choices;
    byId("explorer").hidden = !reply.curves.length;
    explore.cancel();
    if (reply.curves.length) explore();
  },
  refuse: ({ message }, isNewest) => isNewest && showChoicesProblem(message),
  wait() {
    setState(results, "busy");
    if (results.dataset.state === "empty") byId("choices-prompt").textContent = "Working…";
  },
});

function showChoicesProblem(message, prompt = "") {
  byId("choices-problem").textContent = message;
  byId("choices-prompt").textContent = prompt;
  setState(results, "stale");
}

const explore = latest({
  async request() {
    const asked = question();
    const curve = JSON.stringify([asked.choices, asked.curve]);
    const keys = { curve, precision: curve + asked.cutoff.prevalence };
    const charts = Object.keys(keys).filter((chart) => keys[chart] !== drawn[chart]);
    return { keys, ...(await upload.ask("threshold", { ...asked, charts })) };
  },
  show(reply, isNewest) {
    // An earlier reply may have redrawn a chart that this one took to be right.
    if (Object.entries(reply.keys).some(([chart, key]) => !reply[chart] && key !== drawn[chart])) return explore();
    drawn = reply.keys;
    showProblems(byId("cutoff"), byId("cutoff-problem"), []);
    setState(pointResults, "fresh");
    showPoint(reply);
    if (isNewest) showCutoff(reply.point);
  },
  refuse(refusal) {
    showProblems(byId("cutoff"), byId("cutoff-problem"), [refusal]);
    setState(pointResults, "stale");
  },
  wait: () => setState(pointResults, "busy"),
});

function choicesChanged() {
  showPreview(table, readChoices());
  analyse();
}

function showStart(isShown) {
  byId("start").hidden = !isShown;
  byId("data-workspace").hidden = isShown;
  byId("keep-file").hidden = !table;
  byId(isShown ? "choose-file" : "file-name").focus();
}

function report(problem, progress = "") {
  byId("upload-problem").textContent = problem;
  byId("upload-progress").textContent = progress;
}

/** The table in hand stays until the offered one has been read. */
async function open(offered, sheet, onPoints) {
  const turn = (opening = {});
  report("", `Reading ${offered.name}…`);
  const reply = await offered.ask("preview", { sheet }).catch((refusal) => ({ refusal }));
  const isTaken = turn === opening && reply.columns;
  if (!isTaken && offered !== upload) offered.close();
  if (turn !== opening) return;
  report(reply.refusal?.message ?? "");
  if (reply.points) onPoints(offered.name, reply.points);
  if (!isTaken) return;

  if (offered !== upload) upload?.close();
  [upload, table, drawn] = [offered, reply, {}];
  analyse.cancel();
  explore.cancel();
  results.dataset.state = pointResults.dataset.state = "empty";
  showChoicesProblem("");
  explored.replaceChildren();
  resetCutoff();
  byId("file-name").textContent = upload.name;
  fillChoices(table);
  if (!sheet) showStart(false);
  choicesChanged();
}

/** A table that holds the points of a curve goes to `onPoints(name, lists)`. */
export function startData(onPoints) {
  offerTables((offered) => open(offered, "", onPoints), report);
  watchChoices(choicesChanged, (sheet) => open(upload, sheet, onPoints));
  watchCutoff(explore);
  offerDownloads(byId("data-downloads"), byId("download-problem"), (file) =>
    upload.post("download", { ...question(), file }),
  );
  explored.onchange = () => {
    leaveCurve(false);
    explore();
  };
  byId("change-file").onclick = () => showStart(true);
  byId("keep-file").onclick = () => showStart(false);
  byId("copy-command").onclick = ({ target }) => copy(byId("command").textContent, target);
  addEventListener("pagehide", () => upload?.release());
  onReturn(() => upload && analyse());
}
