// The ways to open a table: drop, choose, paste, or take an example.

import { byId, element } from "../dom.js";
import { onReturn, send } from "../server.js";
import { Upload } from "./upload.js";

const LONGEST_IN_BOX = 200_000;

/** Calls `open(upload)` with each table that the user offers, or `refuse(message)`; and
 * `onSetup` each time that the server has introduced itself. */
export function offerTables(open, refuse, onSetup) {
  let limit = { most_bytes: Infinity };

  function openFile(file, isPasted) {
    // Browsers hide the server's refusal of a body that is still being sent.
    if (file.size > limit.most_bytes) refuse(limit.too_large);
    else open(new Upload({ file, isPasted }));
  }

  function openText(text) {
    // It stays in its box, to be corrected if it is refused; but a box is slow to lay out many rows.
    pasted.value = text.length <= LONGEST_IN_BOX ? text : "";
    pasted.oninput();
    openFile(new File([text], text.includes("\t") ? "pasted.tsv" : "pasted.csv"), true);
  }

  async function showSetup() {
    const setup = await send("setup").then((response) => response.json(), () => null);
    if (!setup) return;
    limit = setup;
    byId("size-limit").textContent = `, up to ${setup.most_text}`;
    const button = (example) =>
      element(
        "button",
        { type: "button", onclick: () => open(new Upload({ example })) },
        example.title,
        element("span", { className: "hint" }, example.credit),
      );
    byId("examples").replaceChildren(...setup.examples.map(button));
    onSetup(setup);
  }

  byId("choose-file").onclick = () => byId("file").click();
  byId("file").onchange = ({ target }) => {
    if (target.files.length) openFile(target.files[0]);
    target.value = "";
  };

  const pasted = byId("pasted");
  pasted.oninput = () => (byId("use-pasted").parentElement.hidden = !pasted.value.trim());
  byId("use-pasted").onclick = () => openText(pasted.value);
  addEventListener("paste", (event) => {
    const isEditing = event.target === pasted && pasted.value;
    if (!byId("start").offsetParent || isEditing) return;
    const text = event.clipboardData.getData("text");
    const [file] = event.clipboardData.files;
    if (!text.trim().includes("\n") && !file) return;
    event.preventDefault();
    if (text) openText(text);
    else openFile(file);
  });

  const hasFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    byId("data-tab").click();
    openFile(event.dataTransfer.files[0]);
  });

  onReturn(showSetup);
  showSetup();
}
