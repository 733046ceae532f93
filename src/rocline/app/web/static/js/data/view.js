// The data view: from a table, through the choice of columns, to results and a threshold.

import { byId, copy } from "../dom.js";
import { offerDownloads } from "../download.js";
import { latest } from "../latest.js";
import { onReturn } from "../server.js";
import { setState, showProblems } from "../status.js";
import { applyRemedy, declarations, declareOptions, fillChoices, lacksPositive, readChoices, readingOnly, watchChoices } from "./choices.js";
import { pinThresholds, readCutoffs, resetCutoffs, selectCurve, showCutoff, watchCutoff } from "./cutoff.js";
import { showPoint } from "./explorer.js";
import { forgetPictures, showPictures } from "./figures.js";
import { showPreview } from "./preview.js";
import { showResults } from "./results.js";
import { offerTables } from "./start.js";
import { Upload } from "./upload.js";

const KEPT = "rocline-data";
// The whole study follows a slider once it has come to rest.
const REST_MS = 400;

const results = byId("data-results");
const pointResults = byId("point-results");
const explored = byId("explored");

let onPoints = null;
let upload = null;
let table = null;
let reading = ""; // the reading options that `table` was opened with
let opening = null; // the table that is being opened, or that waits for the server
let analysed = null; // the choices behind the results on show
let drawn = {}; // what each of the explorer's charts was drawn for
let resting = null;

const question = (choices = analysed) => ({ choices, ...readCutoffs() });

function say(refusal, prompt = "") {
  const remedies = refusal?.field ? [{ label: "Go to it", changes: { [refusal.field]: null } }] : refusal?.remedies;
  showProblems(byId("data-messages"), byId("data-problem"), refusal ? [{ message: refusal.message, remedies }] : [], remedy);
  byId("data-prompt").textContent = prompt;
  byId("download-problem").textContent = "";
}

function remedy(changes) {
  applyRemedy(table, changes);
  if (Object.values(changes).some((value) => value !== null)) choicesChanged();
}

function showCommand(command) {
  byId("command").textContent = upload.example ? `rocline example ${upload.example.key}\n${command}` : command;
}

const analyse = latest({
  async request() {
    const asked = { ...question(readChoices()), ask_positive: lacksPositive() };
    return { asked, ...(await upload.ask("analysis", asked)) };
  },
  show(reply, isNewest) {
    if (!isNewest) return;
    say(null, reply.prompt);
    if (reply.prompt) return setState(results, "stale");
    const { asked, curves } = reply;
    const held = upload;
    setState(results, "fresh");
    results.classList.toggle("behind", resting !== null);
    showResults(reply);
    showCommand(reply.command);
    const isNewStudy = JSON.stringify(asked.choices) !== JSON.stringify(analysed);
    analysed = asked.choices;
    byId("explorer").hidden = !curves.length;
    if (isNewStudy) {
      const previous = explored.value;
      explored.replaceChildren(...curves.map((name) => new Option(name, name, false, name === previous)));
      explored.hidden = curves.length < 2;
      selectCurve(explored.value);
      explore.cancel();
      if (curves.length) explore();
    }
    showPictures(reply.figures, (file) => held.post("download", { ...asked, file }));
  },
  refuse(refusal, isNewest) {
    if (!isNewest) return;
    // A threshold that meant something under the last choices need not under these.
    const isNewStudy = JSON.stringify(readChoices()) !== JSON.stringify(analysed);
    if (isNewStudy && refusal.status === 400 && resetCutoffs({}, true)) return analyse();
    say(refusal);
    if (isNewStudy) setState(results, "stale");
  },
  wait() {
    if (!results.classList.contains("behind")) say(null, "Working…");
  },
});

const explore = latest({
  async request() {
    const asked = { ...question(), curve: explored.value };
    const curve = JSON.stringify([asked.choices, asked.curve]);
    const keys = { curve, precision: curve + asked.prevalence };
    const charts = Object.keys(keys).filter((chart) => keys[chart] !== drawn[chart]);
    return { keys, name: asked.curve, ...(await upload.ask("threshold", { ...asked, charts })) };
  },
  show(reply, isNewest) {
    // An earlier reply may have redrawn a chart that this one took to be right.
    if (Object.entries(reply.keys).some(([chart, key]) => !reply[chart] && key !== drawn[chart])) return explore();
    drawn = reply.keys;
    showProblems(byId("cutoff"), byId("cutoff-problem"), []);
    setState(pointResults, "fresh");
    showPoint(reply);
    showCommand(reply.command);
    if (isNewest && reply.name === explored.value) showCutoff(reply.point);
  },
  refuse(refusal) {
    stopResting();
    showProblems(byId("cutoff"), byId("cutoff-problem"), [refusal]);
    setState(pointResults, "stale");
  },
  wait: () => setState(pointResults, "busy"),
});

function stopResting() {
  clearTimeout(resting);
  resting = null;
}

function cutoffChanged() {
  results.classList.add("behind");
  explore();
  stopResting();
  resting = setTimeout(() => {
    stopResting();
    analyse();
  }, REST_MS);
}

function choicesChanged() {
  const choices = readChoices();
  if (JSON.stringify(readingOnly(choices)) !== reading) return open(upload, { choices, isSameFile: true });
  if (!table.columns) return;
  pinThresholds();
  showPreview(table, choices, declarations);
  setState(results, "busy");
  analyse();
}

function showStart(isShown) {
  byId("start").hidden = !isShown;
  byId("data-workspace").hidden = isShown;
  byId("keep-file").hidden = !table;
  byId(isShown ? "choose-file" : "file-name").focus({ preventScroll: true });
}

/** Read a table. `choices` and `cutoffs` are kept if it still has the columns that they were for. */
async function open(offered, earlier = {}) {
  const { choices = {}, cutoffs = readCutoffs(), isSameFile, names = table?.columns?.map(({ name }) => name) } = earlier;
  const turn = (opening = { offered, earlier });
  say(null, `Reading ${offered.name}…`);
  const reply = await offered.ask("preview", { choices: readingOnly(choices) }).catch((refusal) => ({ refusal }));
  if (turn !== opening) return offered !== upload && offered.close();
  const { refusal, points, columns } = reply;
  if (refusal && !refusal.message) return say(null, `${offered.name} will open once the server is back.`);
  opening = null;
  if (points) onPoints(offered.name, points);
  const mayChooseAgain = isSameFile || reply.sheets?.length > 1 || refusal?.remedies?.length;
  if (!columns && !mayChooseAgain) {
    offered.close();
    return say(refusal);
  }

  if (offered !== upload) upload?.close();
  [upload, table] = [offered, { sheets: isSameFile ? table?.sheets : [], ...reply }];
  [analysed, drawn] = [null, {}];
  stopResting();
  analyse.cancel();
  explore.cancel();
  forgetPictures();
  results.dataset.state = pointResults.dataset.state = "empty";
  const isAlike = isSameFile && columns && JSON.stringify(names) === JSON.stringify(columns.map(({ name }) => name));
  resetCutoffs(isAlike ? cutoffs : {});
  fillChoices(table, isAlike ? choices : { ...reply.suggested, ...readingOnly(choices) });
  reading = JSON.stringify(readingOnly(readChoices()));
  byId("file-name").textContent = upload.name;
  byId("no-second-file").hidden = !upload.second;
  byId("no-second-file").textContent = `Remove ${upload.second?.name}`;
  byId("save-pasted").hidden = !upload.isPasted;
  byId("preview").parentElement.hidden = !columns;
  if (byId("data-workspace").hidden) showStart(false);
  say(refusal, points ? "This sheet holds the points of a curve, which are now in the Points view." : "");
  choicesChanged();
}

function keep() {
  if (!upload) return;
  const names = table.columns?.map(({ name }) => name);
  const state = { choices: readChoices(), cutoffs: readCutoffs(), names, isShown: !byId("data-view").hidden };
  sessionStorage.setItem(KEPT, JSON.stringify({ ...state, upload: upload.saved() }));
}

const kept = () => JSON.parse(sessionStorage.getItem(KEPT));

function restore() {
  const state = kept();
  if (!state || upload) return;
  if (state.isShown) byId("data-tab").click();
  open(Upload.restored(state.upload), { ...state, isSameFile: true });
}

function openOffered(offered) {
  const state = kept();
  // The table that a reload lost gets its choices back.
  const isLost = !table?.columns && state?.upload.name === offered.name;
  open(offered, isLost ? { ...state, isSameFile: true } : {});
}

function setSecond(second) {
  const { name, file, example, isPasted } = upload;
  open(new Upload({ name, file, example, isPasted, second }), { choices: readChoices(), isSameFile: true });
}

/** A table that holds the points of a curve goes to `showPoints(name, lists)`. */
export function startData(showPoints) {
  onPoints = showPoints;
  offerTables(openOffered, (message) => say({ message }), ({ controls }) => {
    declareOptions(controls);
    if (opening) open(opening.offered, opening.earlier);
    else restore();
  });
  watchChoices(choicesChanged);
  watchCutoff(cutoffChanged);
  offerDownloads(results, byId("download-problem"), (file) => upload.post("download", { ...question(), file }));
  explored.onchange = () => {
    selectCurve(explored.value);
    explore();
  };
  byId("change-file").onclick = () => showStart(true);
  byId("keep-file").onclick = () => showStart(false);
  byId("second-file").onclick = () => byId("second").click();
  byId("second").onchange = ({ target }) => {
    if (target.files.length) setSecond(target.files[0]);
    target.value = "";
  };
  byId("no-second-file").onclick = () => setSecond(undefined);
  byId("save-pasted").lastElementChild.onclick = ({ target }) =>
    Object.assign(target, { href: URL.createObjectURL(upload.file), download: upload.name });
  byId("copy-command").onclick = ({ target }) => copy(byId("command").textContent, target);
  addEventListener("pagehide", keep);
  onReturn(() => !opening && table?.columns && analyse());
}
