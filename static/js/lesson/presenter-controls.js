// Controls that the projector's window and the notes share. A presentation remote sends key events to either.
import { getElement } from "../lib/dom.js";

const ACTIONS_BY_KEY = {
  arrowright: "next",
  arrowdown: "next",
  pagedown: "next",
  arrowleft: "back",
  arrowup: "back",
  pageup: "back",
  b: "blank",
  ".": "blank",
};
const MODERATION_POLL_INTERVAL_MS = 3000;

function initShortcuts() {
  // Arrow keys go to a slider or a tab only if it was focused with the keyboard. After a click they control the lesson.
  let isKeyboardFocus = false;

  function isHandledByControl({ key, target }) {
    if (key.startsWith("Page")) return false;
    if (target.matches("textarea, input:not([type]), [type=text]")) return true;
    return isKeyboardFocus && key.startsWith("Arrow") && target.matches("input, select, [role=slider]");
  }

  function handleKey(event) {
    isKeyboardFocus ||= event.key === "Tab";
    const button = getElement(`lesson-${ACTIONS_BY_KEY[event.key.toLowerCase()]}`);
    if (!button || event.altKey || event.ctrlKey || event.metaKey || isHandledByControl(event)) return;
    event.preventDefault();
    event.stopPropagation();
    // Commits a number that is being typed.
    if (event.target.matches("input")) event.target.blur();
    if (!event.repeat) button.click();
  }

  function handlePointerDown() {
    isKeyboardFocus = false;
  }

  addEventListener("keydown", handleKey, true);
  addEventListener("pointerdown", handlePointerDown, true);
}

/** Polls the list of drawings only while `popover` is open. */
function initModerationList(popover) {
  const refreshList = () => popover.matches(":popover-open") && htmx.trigger("#drawings", "refresh");
  popover.addEventListener("toggle", refreshList);
  popover.addEventListener("room-changed", refreshList);
  setInterval(refreshList, MODERATION_POLL_INTERVAL_MS);
}

export function initPresenterControls(root) {
  initShortcuts();
  root.addEventListener("click", (event) => {
    if (event.target.closest("[data-print]")) print();
    const link = event.target.closest("[data-window]");
    if (link && open(link.href, link.target, "width=480,height=720")) event.preventDefault();
  });
  const popover = root.querySelector("#hiding");
  if (popover) initModerationList(popover);
}
