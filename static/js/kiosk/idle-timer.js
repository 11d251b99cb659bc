import { addListeners } from "../lib/dom.js";

const IDLE_PROMPT_DELAY_MS = 50_000;
const IDLE_TIMEOUT_MS = 60_000;

/** Without input, adds the class "idle" to `form` and then calls `onTimeout`. Returns a function that stops the timer. */
export function initIdleTimer(form, onTimeout) {
  let timers = [];
  let isDismissingPrompt = false;

  function clearTimers() {
    for (const timer of timers) clearTimeout(timer);
  }

  function handleInput(event) {
    // The press that dismisses the idle prompt must not reach the canvas or a button.
    if (event.type === "pointerdown") isDismissingPrompt = Boolean(form.querySelector(".idle-banner")?.offsetParent);
    if (event.type === "keydown") isDismissingPrompt = false;
    if (isDismissingPrompt && ["pointerdown", "click"].includes(event.type)) event.stopPropagation();
    if (event.type !== "pointermove") form.classList.remove("idle");
    clearTimers();
    timers = [
      setTimeout(() => form.classList.add("idle"), IDLE_PROMPT_DELAY_MS),
      setTimeout(onTimeout, IDLE_TIMEOUT_MS),
    ];
  }

  addListeners(window, ["pointerdown", "pointermove", "keydown", "click"], handleInput, true);
  return function stopIdleTimer() {
    clearTimers();
    form.classList.remove("idle");
  };
}
