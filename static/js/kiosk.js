// Entry point for the kiosk. A session's state is only in the form's fields, never in the URL or in web storage.
import { initIdleTimer } from "./kiosk/idle-timer.js";
import { initLockdown } from "./kiosk/lockdown.js";
import { StrokeAnimation } from "./kiosk/stroke-animation.js";
import { getElement } from "./lib/dom.js";
import { DrawingCanvas } from "./lib/drawing-canvas.js";
import { RequestController } from "./lib/requests.js";
import { clearNotice } from "./lib/toasts.js";

const getScreen = () => getElement("step");
const getExampleStrokes = () => JSON.parse(getScreen().dataset.example);

export function init(root) {
  const form = root.querySelector("#kiosk");
  const fields = form.elements;
  // A reset restores this copy instead of reloading, which would show the browser's error page if the server is down.
  const initialScreen = getScreen().cloneNode(true);
  const requests = new RequestController(form, () => htmx.trigger(form, "refresh"));
  const canvas = new DrawingCanvas(form.querySelector("canvas"), {
    onStrokeStart() {
      if (["invite", "learn"].includes(fields.step.value)) updateState({ step: "draw", strokes: "" });
      resetTraining();
    },
    onChange: requestPrediction,
  });
  const animation = new StrokeAnimation(canvas, getExampleStrokes, requestPrediction);
  const stopIdleTimer = initIdleTimer(form, resetSession);

  function requestPrediction() {
    fields.strokes.value = JSON.stringify(canvas.strokes);
    requests.send();
  }

  /** The label and the training history belong to one drawing, and last until it changes. */
  function resetTraining() {
    fields.label.value = "";
    fields.history.value = "";
  }

  function updateState(changes) {
    const startsSession = fields.step.value === "invite" && changes.step && changes.step !== "invite";
    if (startsSession) animation.stop();
    const values = startsSession ? { strokes: "", ...changes } : changes;
    if ("strokes" in values) {
      resetTraining();
      canvas.setContent(JSON.parse(values.strokes || "[]"));
    }
    for (const [name, value] of Object.entries(values)) fields[name].value = value;
    requests.invalidate();
    requests.send();
  }

  function resetSession() {
    stopIdleTimer();
    localStorage.clear();
    sessionStorage.clear();
    clearNotice();
    getScreen().replaceWith(initialScreen.cloneNode(true));
    document.documentElement.lang = initialScreen.lang;
    updateState({ step: "invite", strokes: "", lang: initialScreen.lang.replace("-", "_") });
    animation.start();
  }

  root.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.id === "finish") resetSession();
    else if (button?.matches("[data-example]")) updateState({ strokes: JSON.stringify(getExampleStrokes()) });
    else if (button?.dataset.go) updateState(Object.fromEntries(new URLSearchParams(button.dataset.go)));
    else if (fields.step.value === "invite") updateState({ step: "draw" });
  });
  form.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    ctx.request.action = `${form.getAttribute("hx-post")}?lang=${fields.lang.value}`;
  });
  form.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
    // The kiosk is unattended, so nobody may dismiss a notice.
    if (ctx.response.status < 400) clearNotice();
    document.documentElement.lang = getScreen().lang;
    // The server has restarted with another version of the static files.
    if (getScreen().dataset.static !== initialScreen.dataset.static) location.reload();
  });
  initLockdown(window);
  // By the load event, htmx has initialized the form.
  addEventListener("load", resetSession);
}

init(document);
