// A table that the server holds for this page.

import { post, send } from "../server.js";

const GONE = 410;

export class Upload {
  #transfer;
  #token;

  static ofFile(file) {
    const path = `uploads?${new URLSearchParams({ name: file.name })}`;
    return new Upload(file.name, () => send(path, { method: "POST", body: file }));
  }

  static ofExample({ key, file }) {
    return new Upload(file, () => post("examples", { key }));
  }

  constructor(name, transfer) {
    this.name = name;
    this.#transfer = transfer;
  }

  /** The server forgets idle tables, and all when it restarts; then this sends the table again. */
  async post(path, form, mayResend = true) {
    const token = (this.#token ??= this.#transfer().then((response) => response.json()));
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

  /** Free the server's memory. */
  async release() {
    const held = await this.#token?.catch(() => null);
    if (held) navigator.sendBeacon("api/release", JSON.stringify(held));
  }

  /** Release the table for good: requests still under way must not send it again. */
  close() {
    this.#transfer = null;
    this.release();
  }

  #forget(token) {
    if (this.#token === token && this.#transfer) this.#token = undefined;
  }
}
