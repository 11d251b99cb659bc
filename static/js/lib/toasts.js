// The messages in toasts.html: the notice, the offline banner and the storage warning.
import { addListeners, getElement } from "./dom.js";

const PING_DELAY_MS = 1500;
const PING_TIMEOUT_MS = 3000;
const DISMISSED_WARNING_KEY = "dismissed-warning";
let pingTimer = null;
// The element whose failed request caused the current notice.
let noticeSource = null;

export function clearNotice() {
  getElement("notice").replaceChildren();
  noticeSource = null;
}

export function showNotice(message) {
  clearNotice();
  getElement("notice").append(Object.assign(document.createElement("p"), { className: "toast", textContent: message }));
}

/** An error response is swapped into the notice. The next successful request from the same `element` clears it. */
export function updateNotice(element, status) {
  if (status >= 400) noticeSource = element;
  else if (element === noticeSource) clearNotice();
}

/** Returns false, and shows a notice, if `files` together exceed the data-max-bytes of `input`. */
export function checkUploadSize(input, files) {
  const maxBytes = Number(input.dataset.maxBytes);
  const isTooLarge = [...files].reduce((total, file) => total + file.size, 0) > maxBytes;
  if (isTooLarge) showNotice(getElement("notice").dataset.tooLarge.replace("{limit}", maxBytes / 1e6));
  return !isTooLarge;
}

/** While `isOffline`, the server is pinged, so the banner clears even if the page sends no further request. */
export function setOffline(isOffline) {
  getElement("offline").hidden = !isOffline;
  clearTimeout(pingTimer);
  if (isOffline) pingTimer = setTimeout(pingServer, PING_DELAY_MS);
}

async function pingServer() {
  const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout?.(PING_TIMEOUT_MS) };
  const response = await fetch(import.meta.url, options).catch(() => null);
  // A reverse proxy responds with 502 to 504 while the server is down.
  setOffline(!response || response.status >= 500);
}

export function showStorageWarning(text) {
  const warning = getElement("storage-warning");
  if (warning.firstChild.textContent !== text) warning.firstChild.textContent = text;
  if (!text) sessionStorage.removeItem(DISMISSED_WARNING_KEY);
  warning.hidden = !text || text === sessionStorage.getItem(DISMISSED_WARNING_KEY);
}

export function initToasts(root) {
  const warning = root.querySelector("#storage-warning");
  showStorageWarning(warning.firstChild.textContent);
  warning.querySelector("button").addEventListener("click", () => {
    sessionStorage.setItem(DISMISSED_WARNING_KEY, warning.firstChild.textContent);
    warning.hidden = true;
  });

  root.addEventListener("click", ({ target }) => target.closest("[data-dismiss]")?.parentElement.remove());
  addListeners(root, ["pointerdown", "keydown"], ({ target }) => target.closest?.("#notice") || clearNotice());
  // A file can arrive without a pointer or key event. The capture phase precedes the listeners that may reject it.
  addListeners(root, ["drop", "paste"], clearNotice, true);
  root.addEventListener("change", checkFileInput, true);
}

function checkFileInput(event) {
  if (!event.target.matches("[type=file]")) return;
  clearNotice();
  if (!checkUploadSize(event.target, event.target.files)) event.stopPropagation();
}
