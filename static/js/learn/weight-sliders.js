// Changes a weight by dragging its value, dragging along its error curve, or pressing the arrow keys.
import { addListeners, getElement } from "../lib/dom.js";
import { clamp } from "../lib/util.js";

const PIXELS_PER_UNIT = 40;
const TAP_SLOP_PX = 4;
const DELTAS_BY_KEY = { ArrowUp: 0.1, ArrowRight: 0.1, ArrowDown: -0.1, ArrowLeft: -0.1 };

const getSlider = (weightIndex) => getElement(`weight-${weightIndex}`);
const getWeight = (weightIndex) => Number(getSlider(weightIndex).getAttribute("aria-valuenow"));

function buildWeightQuery(weightIndex, value) {
  const limit = Number(getSlider(weightIndex).getAttribute("aria-valuemax"));
  return `weight=${weightIndex}&value=${clamp(value, -limit, limit).toFixed(2)}&open=`;
}

/** Returns a function from a pointer event to a weight, for a drag of `handle` that began with `startEvent`. */
function createValueMapper(handle, startEvent) {
  if (handle.id === "error-curve") {
    const axis = getElement("curve-axis").getBoundingClientRect();
    const limit = Number(handle.dataset.reach);
    return ({ clientX }) => limit * clamp((2 * (clientX - axis.left)) / axis.width - 1, -1, 1);
  }
  const startValue = getWeight(handle.dataset.weight);
  return ({ clientX, clientY }) =>
    startValue + (clientX - startEvent.clientX + startEvent.clientY - clientY) / PIXELS_PER_UNIT;
}

export function initWeightSliders(root, figure) {
  let drag = null;

  function updateDraggedWeight(event) {
    const { weightIndex, toValue, hasMoved } = drag;
    drag.hasMoved = true;
    // A whole drag is one history entry.
    figure.update(buildWeightQuery(weightIndex, toValue(event)), {
      replaceHistory: hasMoved,
      coalesceKey: `drag ${weightIndex}`,
    });
  }

  figure.element.addEventListener("pointerdown", (event) => {
    const handle = event.target.closest("[data-weight]");
    if (!handle || event.button !== 0 || !event.isPrimary) return;
    const weightIndex = handle.dataset.weight;
    drag = { startEvent: event, weightIndex, toValue: createValueMapper(handle, event), hasMoved: false };
    handle.setPointerCapture(event.pointerId);
    if (handle.id === "error-curve") updateDraggedWeight(event);
    else figure.update(`weight=${weightIndex}&open=`, { replaceHistory: true });
  });
  root.addEventListener("pointermove", (event) => {
    if (event.pointerId !== drag?.startEvent.pointerId) return;
    const distancePx = Math.hypot(event.clientX - drag.startEvent.clientX, event.clientY - drag.startEvent.clientY);
    if (drag.hasMoved || distancePx > TAP_SLOP_PX) updateDraggedWeight(event);
  });
  addListeners(root, ["pointerup", "pointercancel"], ({ pointerId }) => {
    if (pointerId === drag?.startEvent.pointerId) drag = null;
  });
  // Browsers differ on touch-action inside an SVG, so scrolling is prevented here.
  root.addEventListener("touchmove", (event) => drag && event.preventDefault(), { passive: false });

  figure.element.addEventListener("focusin", ({ target }) => {
    if (!drag && target.matches("[role=slider]"))
      figure.update(`weight=${target.dataset.weight}`, { replaceHistory: true });
  });
  figure.element.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!DELTAS_BY_KEY[key] || event.altKey || event.metaKey || !target.matches("[role=slider]")) return;
    event.preventDefault();
    const weightIndex = target.dataset.weight;
    const delta = DELTAS_BY_KEY[key] * (event.shiftKey ? 10 : 1);
    figure.update(() => buildWeightQuery(weightIndex, getWeight(weightIndex) + delta), { replaceHistory: true });
  });
}
