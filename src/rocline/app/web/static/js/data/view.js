// The data view: from a table, through the choice of columns, to results and a threshold.

import { byId, copy } from "../dom.js";
import { offerDownloads } from "../download.js";
import { latest } from "../latest.js";
import { onReturn } from "../server.js";
import { setState, showProblems } from "../status.js";
import { applyRemedy, declarations, declareOptions, fillChoices, lacksPositive, readChoices, readingOnly, showUnneeded, watchChoices } from "./choices.js";
import { pinThresholds, readCutoffs, resetCutoffs, selectCurve, showCutoff, watchCutoff } from "./cutoff.js";
import { showPoint } from "./explorer.js";
import { forgetFigures, showFigures } from "./figures.js";
import { keep, kept } from "./keeping.js";
import { isSet, withdrawOption } from "./options.js";
import { showPreview } from "./preview.js";
import { showResults } from "./results.js";
import { offerTables } from "./start.js";
import { Upload } from "./upload.js";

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
  const problems = refusal ? [{ message: refusal.message, remedies: remediesOf(refusal) }] : [];
  showProblems(byId("data-messages"), byId("data-problem"), problems, remedy);
  byId("data-prompt").textContent = prompt;
  byId("download-problem").textContent = "";
}

/** Those of the server, and a way to empty each option that the message names and that is set. */
function remediesOf({ field, remedies = [] }) {
  const named = (name) => declarations.find((each) => each.name === name);
  const offered = !remedies.length && named(field) ? [{ label: `Go to “${named(field).title}”`, changes: { [field]: null } }] : remedies;
  const choices = readChoices();
  const isInTheWay = ([name, value]) => value === null && name !== "scores" && isSet(choices[name]);
  const clear = ([name]) => ({ label: `Clear “${named(name).title}”`, changes: { [name]: false } });
  return offered.flatMap((each) => [each, ...Object.entries(each.changes).filter(isInTheWay).map(clear)]);
}

function remedy(changes) {
  if (changes.cutoffs) {
    resetCutoffs();
    if (analysed) explore();
  } else applyRemedy(table, changes);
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
    showUnneeded(reply.unneeded);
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
    withdrawOption("prevalence", curves.length > 0);
    if (isNewStudy) {
      const previous = explored.value;
      explored.replaceChildren(...curves.map((name) => new Option(name, name, false, name === previous)));
      explored.hidden = curves.length < 2;
      selectCurve(explored.value);
      explore.cancel();
      if (curves.length) explore();
    }
    showFigures(reply.figures, (file) => held.post("download", { ...asked, file }));
  },
  refuse(refusal, isNewest) {
    if (!isNewest) return;
    say(refusal);
    showUnneeded([]);
    if (JSON.stringify(readChoices()) !== JSON.stringify(analysed)) setState(results, "stale");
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
  refuse(refusal, isNewest) {
    if (!isNewest) return;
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

function choicesChanged(option) {
  const choices = readChoices();
  // Of a rule in the form and one in the explorer, the later holds.
  if (option?.per_score) resetCutoffs({ prevalence: readCutoffs().prevalence });
  pinThresholds();
  setState(results, "busy");
  if (opening?.offered === upload || JSON.stringify(readingOnly(choices)) !== reading) {
    analyse.cancel();
    return open(upload, { choices, isSameFile: true });
  }
  if (!table.columns) return;
  showPreview(table, choices, declarations);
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
  const { choices = {}, cutoffs = readCutoffs(), isSameFile, isRestored, names = table?.columns?.map(({ name }) => name) } = earlier;
  const turn = (opening = { offered, earlier });
  say(null, `Reading ${offered.name}…`);
  const reply = await offered.ask("preview", { choices: readingOnly(choices) }).catch((refusal) => ({ refusal }));
  if (turn !== opening) return offered !== upload && offered.close();
  const { refusal, points, columns } = reply;
  if (refusal && !refusal.message) return say(null, `${offered.name} will open once the server is back.`);
  opening = null;
  if (points && !isRestored) onPoints(offered.name, points);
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
  forgetFigures();
  results.dataset.state = pointResults.dataset.state = "empty";
  const isAlike = isSameFile && columns && JSON.stringify(names) === JSON.stringify(columns.map(({ name }) => name));
  resetCutoffs(isAlike ? cutoffs : {});
  fillChoices(table, isAlike ? choices : { ...reply.suggested, ...readingOnly(choices) });
  reading = JSON.stringify(readingOnly(readChoices()));
  byId("file-name").textContent = upload.name;
  byId("second-name").textContent = upload.second?.name ?? "";
  byId("second-in-use").hidden = !upload.second;
  byId("save-pasted").hidden = !upload.isPasted;
  byId("preview").parentElement.hidden = !columns;
  if (byId("data-workspace").hidden) showStart(false);
  say(refusal, points ? "This sheet holds the points of a curve, which are now in the Points view." : "");
  choicesChanged();
}

function keepAll() {
  if (!upload) return;
  const names = table.columns?.map(({ name }) => name);
  // A table that was lost has no choices to replace those that wait for it.
  const choices = !names && kept()?.upload.name === upload.name ? kept() : { choices: readChoices(), cutoffs: readCutoffs(), names };
  keep({ ...choices, isShown: !byId("data-view").hidden }, upload);
}

function restore() {
  const state = kept();
  if (!state || upload) return;
  if (state.isShown) byId("data-tab").click();
  open(Upload.restored(state.upload), { ...state, isSameFile: true, isRestored: true });
}

function openOffered(offered) {
  // A table that is known only to the server, or was lost there, gets its choices back.
  const isAbsent = !upload?.file && !upload?.example;
  if (isAbsent) keepAll();
  const state = kept();
  const isLost = isAbsent && state?.upload.name === offered.name;
  open(offered, isLost ? { ...state, isSameFile: true } : {});
}

function setSecond(second) {
  const { name, file, example, isPasted } = upload;
  if (!file && !example) return say({ message: `Open ${name} again first: it was too large to keep across the reload.` });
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
  addEventListener("pagehide", keepAll);
  onReturn(() => !opening && table?.columns && analyse());
}
