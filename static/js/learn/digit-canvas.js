// The canvas on which the user draws a training example.
import { getElement, loadImage } from "../lib/dom.js";
import { DrawingCanvas } from "../lib/drawing-canvas.js";

const MAX_POINT_COUNT = 200;

/** Returns `strokes` as JSON, subsampled to about MAX_POINT_COUNT points so that they fit in the URL. */
function serializeStrokes(strokes) {
  const stride = Math.ceil(strokes.flat().length / MAX_POINT_COUNT);
  const subsample = (points) => points.filter((_, index) => index % stride === 0 || index === points.length - 1);
  return JSON.stringify(strokes.map(subsample));
}

export function initDigitCanvas(figure) {
  let canvas = null;
  // Strokes that the server has not echoed yet. Responses to earlier updates must not overwrite them.
  let pendingStrokes = null;
  const isEditing = () => pendingStrokes || canvas.isDrawing;

  function submitStrokes() {
    pendingStrokes = serializeStrokes(canvas.nonEmptyStrokes);
    const { history } = getElement("learn-drawing").dataset;
    figure.update(`strokes=${pendingStrokes}&sample=&label=&history=${history}`, { coalesceKey: "drawing" });
  }

  function clearBackground() {
    canvas.backgroundImage = null;
  }

  async function syncCanvas() {
    const element = getElement("learn-pad");
    if (!element) return;
    const isNew = element !== canvas?.element;
    if (isNew) canvas = new DrawingCanvas(element, { onStrokeStart: clearBackground, onStrokeEnd: submitStrokes });
    const { strokes, picture } = getElement("learn-drawing").dataset;
    if (isNew || strokes === pendingStrokes) pendingStrokes = null;
    if (isEditing() || (strokes === serializeStrokes(canvas.nonEmptyStrokes) && !canvas.backgroundImage)) return;
    if (strokes) return canvas.setContent(JSON.parse(strokes));
    const image = await loadImage(picture);
    if (!isEditing()) canvas.setContent([], image);
  }

  figure.element.addEventListener("click", ({ target }) => {
    if (target.id !== "learn-clear") return;
    canvas.setContent([]);
    submitStrokes();
  });
  figure.element.addEventListener("learn:rendered", syncCanvas);
  addEventListener("popstate", () => {
    pendingStrokes = null;
  });
  syncCanvas();
}
