// The points view as a link. It lives after the "#", which browsers send to no server.

const FORMAT = "1";
const TEXTS = ["target_fpr", "target_tpr", "prevalence"];
const FLAGS = ["specificity", "percent"];

export function toLink(state) {
  const entries = new URLSearchParams({ format: FORMAT });
  for (const scenario of state.scenarios) {
    for (const key of ["name", "fpr", "tpr"]) entries.append(key, scenario[key]);
    entries.append("reads", FLAGS.filter((flag) => scenario[flag]).join(" "));
  }
  for (const key of TEXTS) if (state[key]) entries.set(key, state[key]);
  entries.set("active", state.active);
  return `#${entries}`;
}

/** The state in a link, or null if there is none. Throws a RangeError if it cannot be read. */
export function fromLink(hash) {
  const entries = new URLSearchParams(hash.slice(1));
  if (!entries.has("format")) return null;
  if (entries.get("format") !== FORMAT) {
    throw new RangeError("This link comes from another version of rocline. Update rocline to open it.");
  }
  const [names, fprs, tprs, reads] = ["name", "fpr", "tpr", "reads"].map((key) => entries.getAll(key));
  const active = Number(entries.get("active") ?? NaN);
  // "active" is written last, so a link that was cut short lacks it.
  if (names[active] === undefined || [fprs, tprs, reads].some(({ length }) => length !== names.length)) {
    throw new RangeError("This link is incomplete. Ask for the whole of it.");
  }
  const scenarios = names.map((name, place) => ({
    name,
    fpr: fprs[place],
    tpr: tprs[place],
    ...Object.fromEntries(FLAGS.map((flag) => [flag, reads[place].split(" ").includes(flag)])),
  }));
  return { scenarios, active, ...Object.fromEntries(TEXTS.map((key) => [key, entries.get(key) ?? ""])) };
}
