// Talk to the Python server, and say so when it is gone.

import { byId } from "./dom.js";

const RETRY_MS = 1500;
const STOPPED =
  "The calculator's server has stopped or is out of reach, so results cannot update. Once " +
  "“rocline serve” runs again, this page carries on by itself, with your input.";
// What a proxy answers by itself, without a message for the page.
const NO_SERVER = [502, 503];
const BY_PROXY = {
  413: "The proxy in front of the calculator refuses so large a file. Ask its owner to raise the limit.",
  504: "The proxy in front of the calculator gave up waiting. Use fewer rows or scores.",
};
const FAULT = "The calculator failed on this input. Its terminal shows why.";

/** A request that gave no result. `field` names the input at fault, and the server may say more. */
export class Refusal extends Error {
  constructor({ message = "", field = "", status = 0, ...more }) {
    super(message);
    Object.assign(this, { field, status, ...more });
  }
}

const isAnswer = (response) => Boolean(response) && !NO_SERVER.includes(response.status);
const isRunning = () => fetch("api/setup").then(isAnswer, () => false);

export async function send(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => null);
  if (!isAnswer(response)) {
    if (await isRunning()) throw new Refusal({ message: "That could not be sent. Try again." });
    awaitReturn();
    throw new Refusal({});
  }
  if (response.ok) return response;
  const { status } = response;
  throw new Refusal({ ...(await response.json().catch(() => ({ message: BY_PROXY[status] ?? FAULT }))), status });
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
