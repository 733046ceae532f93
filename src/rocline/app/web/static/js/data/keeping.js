// Keep the table and the choices across a reload or Back, in storage that ends with the tab.

const KEY = "rocline-data";

export function kept() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null; // the browser allows no storage
  }
}

function stored(state) {
  try {
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, JSON.stringify(state));
    return true;
  } catch {
    return false;
  }
}

/** A table that does not fit stays with the server, until it has been idle for a while. */
export function keep(state, upload) {
  if (upload.whole && stored({ ...state, upload: upload.whole })) upload.release();
  else stored({ ...state, upload: upload.reference() });
}
