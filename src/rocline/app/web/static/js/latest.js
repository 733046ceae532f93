// Keep results in step with input that changes faster than replies arrive.

import { Refusal } from "./server.js";

// Two, so that one slow reply does not hold back the next, and a drag does not flood the server.
const MOST_IN_FLIGHT = 2;
const PATIENCE_MS = 250;

/**
 * Returns `refresh`, which calls `request` and gives its reply to `show`, or its refusal to
 * `refuse`, unless a newer one got there first. Both are told whether theirs is the newest.
 * `wait` is called when replies are slow. `refresh.cancel()` drops all that are under way.
 */
export function latest({ request, show, refuse, wait }) {
  let asked = 0;
  let shown = 0;
  let inFlight = 0;
  let queued = false;
  let timer = null;

  function stopWaiting() {
    clearTimeout(timer);
    timer = null;
  }

  async function refresh() {
    timer ??= setTimeout(wait, PATIENCE_MS);
    queued = inFlight >= MOST_IN_FLIGHT;
    if (queued) return;
    const turn = ++asked;
    let deliver;
    inFlight++;
    try {
      const reply = await request();
      deliver = (isNewest) => show(reply, isNewest);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      deliver = (isNewest) => refuse(error, isNewest);
    } finally {
      inFlight--;
    }
    if (turn > shown) {
      shown = turn;
      const isNewest = turn === asked && !queued;
      stopWaiting();
      if (!isNewest) timer = setTimeout(wait, PATIENCE_MS);
      deliver(isNewest);
    }
    if (queued) refresh();
  }

  refresh.cancel = () => {
    shown = asked;
    queued = false;
    stopWaiting();
  };
  return refresh;
}
