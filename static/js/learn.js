// Entry point for the Learn figure. A control's data-go attribute holds the URL fields that it changes.
import { initDigitCanvas } from "./learn/digit-canvas.js";
import { LearnFigure } from "./learn/figure.js";
import { initTabs } from "./learn/tabs.js";
import { initWeightSliders } from "./learn/weight-sliders.js";
import { getElement, isEnabled } from "./lib/dom.js";

const AUTOPLAY_INTERVAL_MS = 3500;
const CONTROL_IDS_BY_KEY = {
  ArrowRight: "learn-next",
  PageDown: "learn-next",
  ArrowLeft: "learn-back",
  PageUp: "learn-back",
  Escape: "learn-close",
};

const hasNextLine = () => isEnabled(getElement("learn-next"));

function scrollToCurrentLine() {
  const listing = getElement("listing");
  const line = listing?.querySelector("[aria-current=step]");
  if (line) listing.scrollTop = line.offsetTop - (listing.clientHeight - line.offsetHeight) / 2;
}

function initControls(root, figure) {
  let autoplayTimer = null;

  function stopAutoplay() {
    clearInterval(autoplayTimer);
    autoplayTimer = null;
    figure.element.classList.remove("playing");
  }

  function startAutoplay() {
    const runNextLine = () => figure.activateControl("learn-next", { replaceHistory: true });
    if (hasNextLine()) runNextLine();
    else figure.update("line=1&open=");
    figure.element.classList.add("playing");
    autoplayTimer = setInterval(runNextLine, AUTOPLAY_INTERVAL_MS);
  }

  figure.element.addEventListener("click", ({ target }) => {
    const control = target.closest("[data-go], #learn-play");
    if (!isEnabled(control)) return;
    if (control.id === "learn-play") return autoplayTimer ? stopAutoplay() : startAutoplay();
    stopAutoplay();
    if (control.id) figure.activateControl(control.id);
    else figure.update(control.dataset.go);
  });

  root.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (target.matches("input, select, textarea")) return;
    if (["Enter", " "].includes(key) && target.matches("#learn [role=button]")) {
      event.preventDefault();
      return target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    }
    const id = CONTROL_IDS_BY_KEY[key];
    const canRestart = figure.isStandalone && id === "learn-next" && !event.repeat;
    const enabledId = (canRestart ? [id, "learn-again"] : [id]).find((candidate) => isEnabled(getElement(candidate)));
    // An embedded figure leaves unused keys to its page. Standalone, a pending response may still enable the control.
    if (!enabledId && !(figure.isStandalone && getElement(id))) return;
    event.preventDefault();
    stopAutoplay();
    figure.activateControl(enabledId ?? id, { replaceHistory: event.repeat });
  });

  figure.element.addEventListener("learn:rendered", () => hasNextLine() || stopAutoplay());
  addEventListener("popstate", stopAutoplay);
}

export function init(root) {
  const figure = new LearnFigure(root.querySelector("#learn"));
  initDigitCanvas(figure);
  initTabs(root, figure);
  initWeightSliders(root, figure);
  initControls(root, figure);
  figure.element.addEventListener("learn:rendered", scrollToCurrentLine);
  scrollToCurrentLine();
  root.addEventListener("lesson:advance", () => figure.activateControl("learn-step"));
  root.addEventListener(
    "lesson:line",
    ({ detail: line }) => line === figure.line || figure.update(`line=${line}&open=`),
  );
}

init(document);
