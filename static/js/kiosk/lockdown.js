import { addListeners } from "../lib/dom.js";

const BLOCKED_EVENTS = [
  "contextmenu",
  "auxclick",
  "dragstart",
  "dragover",
  "drop",
  "paste",
  "copy",
  "cut",
  "selectstart",
  "submit",
];
const ALLOWED_KEYS = ["Tab", "Enter", " "];

/** Disables the browser actions that a page can cancel. The browser's kiosk mode must block the rest, such as Ctrl+W. */
export function initLockdown(target) {
  // Ctrl+wheel zooms.
  addListeners(target, [...BLOCKED_EVENTS, "wheel"], (event) => event.preventDefault(), { passive: false });
  // A mouse's side buttons navigate back and forward.
  target.addEventListener("mouseup", (event) => event.button > 0 && event.preventDefault());
  target.addEventListener("keydown", (event) => {
    if (!ALLOWED_KEYS.includes(event.key) || event.ctrlKey || event.altKey || event.metaKey) event.preventDefault();
  });
}
