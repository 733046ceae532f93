// Talk to the Python server, and say so when it is gone.

import { byId } from "./dom.js";

const RETRY_MS = 1500;
const STOPPED =
  "The calculator's server has stopped, so results cannot update. Start it again with " +
  "“rocline serve”; this page keeps your input and carries on by itself.";

/** A request that gave no result. `field` names the input at fault, if one is. */
export class Refusal extends Error {
  constructor({ message = "", field = "", status = 0 }) {
    super(message);
    Object.assign(this, { field, status });
  }
}

export const isRunning = () => fetch("api/setup").then(({ ok }) => ok, () => false);

export async function send(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    if (await isRunning()) throw new Refusal({ message: "That could not be sent. Try again." });
    awaitReturn();
    throw new Refusal({});
  }
  if (response.ok) return response;
  const fault = { message: "The calculator failed on this input. Its terminal shows why." };
  throw new Refusal({ ...(await response.json().catch(() => fault)), status: response.status });
}

export const post = (path, form) =>
  send(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(form),
  });

export const ask = async (path, form) => (await post(path, form)).json();

export const onReturn = (resume) => addEventListener("server-returned", resume);

async function awaitReturn() {
  const banner = byId("connection");
  if (banner.textContent) return;
  banner.textContent = STOPPED;
  do await new Promise((wake) => setTimeout(wake, RETRY_MS));
  while (!(await isRunning()));
  banner.textContent = "";
  dispatchEvent(new Event("server-returned"));
}
