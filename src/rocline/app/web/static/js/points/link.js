// The points view as a link. It lives after the "#", which browsers send to no server.

const FLAGS = ["specificity", "percent"];
// The texts of each scenario, and those of the whole view, in each format.
const FIRST = { own: ["name", "fpr", "tpr"], shared: ["target_fpr", "target_tpr", "prevalence"] };
const SECOND = { own: [...FIRST.own, "cutoffs", "n_pos", "n_neg"], shared: [...FIRST.shared, "level"] };
const FORMATS = new Map([["1", FIRST], ["2", SECOND]]);

export const OWN_FIELDS = [...SECOND.own, ...FLAGS];
export const SHARED_FIELDS = SECOND.shared;

/** In the oldest format that holds all of the state, so that older calculators open it whole. */
export function toLink(state) {
  const holdsAll = ([, { own, shared }]) =>
    SECOND.shared.every((key) => shared.includes(key) || !state[key]) &&
    SECOND.own.every((key) => own.includes(key) || state.scenarios.every((scenario) => !scenario[key]));
  const [format, { own, shared }] = [...FORMATS].find(holdsAll);
  const entries = new URLSearchParams({ format });
  for (const scenario of state.scenarios) {
    for (const key of own) entries.append(key, scenario[key]);
    entries.append("reads", FLAGS.filter((flag) => scenario[flag]).join(" "));
  }
  for (const key of shared) if (state[key]) entries.set(key, state[key]);
  entries.set("active", state.active);
  return `#${entries}`;
}

/** The state in a link, or null if there is none. Throws a RangeError if it cannot be read. */
export function fromLink(hash) {
  const entries = new URLSearchParams(hash.slice(1));
  if (!entries.has("format")) return null;
  const format = FORMATS.get(entries.get("format"));
  if (!format) throw new RangeError("This link comes from another version of rocline. Update rocline to open it.");
  const reads = entries.getAll("reads");
  const active = Number(entries.get("active") ?? NaN);
  // "active" is written last, so a link that was cut short lacks it.
  if (reads[active] === undefined || format.own.some((key) => entries.getAll(key).length !== reads.length)) {
    throw new RangeError("This link is incomplete. Ask for the whole of it.");
  }
  const texts = (keys, place) => Object.fromEntries(keys.map((key) => [key, entries.getAll(key)[place] ?? ""]));
  const scenarios = reads.map((flags, place) => ({
    ...texts(SECOND.own, place),
    ...Object.fromEntries(FLAGS.map((flag) => [flag, flags.split(" ").includes(flag)])),
  }));
  return { scenarios, active, ...texts(SECOND.shared, 0) };
}
