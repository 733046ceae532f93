// A table that the server holds for this page, and what it takes to send it again.

import { post, Refusal, send } from "../server.js";

const GONE = 410;
// A tab's own storage holds about five million letters, and is emptied when the tab closes.
const LARGEST_KEPT = 3_000_000;

const sendFile = (file, headers) =>
  send(`uploads?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file, headers });

async function encoded(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { name: file.name, data: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

const decoded = (kept) => kept && new File([Uint8Array.from(atob(kept.data), (c) => c.charCodeAt())], kept.name);

export class Upload {
  #token;
  #closed = false;
  #kept = {};

  /** It comes from a `file` or an `example`; after a reload, perhaps only from a `held` token. */
  constructor({ name, file, example, second, isPasted, held }) {
    Object.assign(this, { name: name ?? file?.name ?? example.file, file, example, second, isPasted, held });
    this.#token = held && Promise.resolve(held);
    if (file?.size + (second?.size ?? 0) <= LARGEST_KEPT || (example && !second)) {
      Promise.all([file, second].map((each) => each && encoded(each))).then(([file, second]) => {
        this.#kept = { file, second, isWhole: true };
      });
    }
  }

  static restored(saved) {
    return new Upload({ ...saved, file: decoded(saved.file), second: decoded(saved.second) });
  }

  /** What a reload needs. A large table stays with the server until it has been idle for a while. */
  saved() {
    const { name, example, isPasted, held } = this;
    if (!this.#kept.isWhole) return { name, held };
    this.#release();
    return { name, example, isPasted, ...this.#kept };
  }

  /** The server forgets idle tables, and all when it restarts; then this sends the table again. */
  async post(path, form, mayResend = true) {
    const token = (this.#token ??= this.#transfer());
    token.catch(() => this.#forget(token));
    try {
      return await post(path, { ...form, ...(await token) });
    } catch (error) {
      if (error.status !== GONE || !mayResend) throw error;
      this.#forget(token);
      return this.post(path, form, false);
    }
  }

  async ask(path, form) {
    return (await this.post(path, form)).json();
  }

  /** Release the table for good: requests still under way must not send it again. */
  async close() {
    this.#closed = true;
    await this.#token?.catch(() => null);
    this.#release();
  }

  async #transfer() {
    if (!this.file && !this.example) {
      throw new Refusal({ message: `The calculator no longer holds ${this.name}. Open it again; your choices are kept.` });
    }
    const held = await (await (this.file ? sendFile(this.file) : post("examples", { key: this.example.key }))).json();
    if (this.second) await sendFile(this.second, { Beside: held.upload });
    return (this.held = held);
  }

  #release() {
    if (this.held) navigator.sendBeacon("api/release", JSON.stringify(this.held));
  }

  #forget(token) {
    if (this.#token === token && !this.#closed) this.#token = undefined;
  }
}
