// Entry point for a lesson step. It keeps the page in sync with the player's state, which is polled into #scene.
// A figure's script handles "lesson:advance" (the presenter pressed Next) and "lesson:line" (show line `detail`).
import { initPresenterControls } from "./lesson/presenter-controls.js";
import { getElement } from "./lib/dom.js";

const NAVIGATION_TIMEOUT_MS = 5000;

const readPlayerState = () => ({ ...getElement("scene").dataset });

/** A figure's links to other pages would end the presentation. */
function blockExternalLinks(event) {
  const link = event.target.closest("#figure a[href]:not([target], [download]), #pair-link");
  if (link && new URL(link.getAttribute("href"), location).pathname !== location.pathname) event.preventDefault();
}

function initPlayerSync(root) {
  const figure = getElement("figure");
  let shownState = readPlayerState();
  let isNavigating = false;
  let isLineSelectedByClick = false;

  function syncWithPlayer() {
    if (isNavigating) return;
    const state = readPlayerState();
    if (state.path !== shownState.path || state.view !== shownState.view) {
      isNavigating = true;
      return location[state.path === shownState.path ? "replace" : "assign"](`${state.path}?follow`);
    }
    if (state.run !== shownState.run) htmx.trigger("#run", "started");
    if (state.line !== shownState.line) {
      isLineSelectedByClick = false;
      root.dispatchEvent(new CustomEvent("lesson:line", { detail: state.line }));
    } else if (Number(state.presses) > Number(shownState.presses)) {
      root.dispatchEvent(new Event("lesson:advance"));
    }
    shownState = state;
  }

  root.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => ctx.target?.id === "bar" && syncWithPlayer());
  figure.addEventListener("click", () => {
    isLineSelectedByClick = true;
  });
  root.addEventListener("learn:rendered", ({ detail: { line } }) => {
    if (!shownState.line || !isLineSelectedByClick || line === shownState.line) return;
    shownState.line = line;
    htmx.ajax("POST", figure.dataset.lineUrl, { source: figure, swap: "none", values: { at: shownState.path, line } });
  });
  // Syncing now would abort the navigation. A download also fires this event but keeps the page, hence the timeout.
  addEventListener("beforeunload", () => {
    isNavigating = true;
    setTimeout(() => {
      isNavigating = false;
      syncWithPlayer();
    }, NAVIGATION_TIMEOUT_MS);
  });
}

export function init(root) {
  initPresenterControls(root);
  initPlayerSync(root);
  root.addEventListener("click", blockExternalLinks);
  // Without `follow`, returning to this URL moves the player to this step.
  if (location.search === "?follow") history.replaceState(null, "", location.pathname);
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

init(document);
