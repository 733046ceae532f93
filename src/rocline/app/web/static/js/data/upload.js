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

const decoded = (kept) => (kept?.data === undefined ? kept : new File([Uint8Array.from(atob(kept.data), (c) => c.charCodeAt())], kept.name));

export class Upload {
  #token;
  #closed = false;
  /** All that it takes to restore a small table, once that has been encoded. */
  whole = null;

  /** It comes from a `file` or an `example`; after a reload, perhaps only from a `held` token. */
  constructor({ name, file, example, second, isPasted, held }) {
    Object.assign(this, { name: name ?? file?.name ?? example.file, file, example, second, isPasted, held });
    this.#token = held && Promise.resolve(held);
    if (!held && (file?.size ?? 0) + (second?.size ?? 0) <= LARGEST_KEPT) {
      Promise.all([file, second].map((each) => each && encoded(each))).then(([file, second]) => {
        this.whole = { name: this.name, example, isPasted, file, second };
      });
    }
  }

  static restored(saved) {
    return new Upload({ ...saved, file: decoded(saved.file), second: decoded(saved.second) });
  }

  /** What it takes to find the table on the server again. */
  reference() {
    const { name, second, held } = this;
    return { name, held, second: second && { name: second.name } };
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
    this.release();
  }

  async #transfer() {
    if (!this.file && !this.example) {
      throw new Refusal({ message: `The calculator no longer holds ${this.name}. Open it again; your choices are kept.` });
    }
    const held = await (await (this.file ? sendFile(this.file) : post("examples", { key: this.example.key }))).json();
    if (this.second) await sendFile(this.second, { Beside: held.upload });
    return (this.held = held);
  }

  release() {
    if (this.held) navigator.sendBeacon("api/release", JSON.stringify(this.held));
  }

  #forget(token) {
    if (this.#token === token && !this.#closed) this.#token = undefined;
  }
}
