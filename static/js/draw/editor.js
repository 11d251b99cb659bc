import { getElement, loadImage } from "../lib/dom.js";
import { DrawingCanvas } from "../lib/drawing-canvas.js";
import { URL_UPDATE_INTERVAL_MS } from "../lib/live-form.js";
import { showNotice } from "../lib/toasts.js";
import { UndoStack } from "../lib/undo-stack.js";
import { throttle } from "../lib/util.js";
import { loadFromFragment, saveToUrl } from "./url-state.js";

const INPUT_FIELDS = ["strokes", "sample", "pixels", "picture"];

/** False if `strokes` is not a JSON list of strokes, as in a truncated or edited link. */
function isValidDrawing({ strokes = "[]" }) {
  try {
    return JSON.parse(strokes).every((stroke) => stroke.every(Array.isArray));
  } catch {
    return false;
  }
}

/**
 * Keeps the Draw page's canvas, form fields and URL in sync. A drawing is an object with any of INPUT_FIELDS and `photo`.
 * Dispatches "edit" when a stroke starts or the drawing is replaced.
 */
export class DrawingEditor extends EventTarget {
  #form;
  #canvas;
  #undoStack = new UndoStack();
  // A data URL of the photo from which `picture` was extracted, if this browser can decode it.
  #photo = "";

  constructor(form) {
    super();
    const { element, fields } = form;
    const predictsMidStroke = !("onLift" in element.dataset);
    this.#form = form;
    this.#canvas = new DrawingCanvas(element.querySelector("canvas"), {
      onStrokeStart: () => {
        this.#pushUndoState();
        if (fields.sample.value || fields.pixels.value || fields.picture.value) this.#load({});
        this.dispatchEvent(new Event("edit"));
      },
      onChange: () => {
        fields.strokes.value = JSON.stringify(this.#canvas.strokes);
        if (predictsMidStroke) form.refresh();
      },
      onStrokeEnd: () => {
        if (!predictsMidStroke) form.refresh();
        this.#updateUrl();
      },
    });
    element.addEventListener(
      "refresh",
      throttle(() => this.#updateUrl(), URL_UPDATE_INTERVAL_MS),
    );
    form.onResponse(() => this.#showSample());
  }

  /** Shows the drawing in the URL's fragment if there is one, and otherwise the one that the server rendered. */
  restore() {
    const { element } = this.#form;
    const drawing = loadFromFragment();
    if (drawing && isValidDrawing(drawing)) {
      // htmx may not have initialized the form yet, and would miss the refresh event.
      htmx.process(element);
      return this.#show(drawing);
    }
    if (drawing) showNotice(element.dataset.invalidStrokes);
    else if (location.hash.startsWith("#photo=")) showNotice(element.dataset.missingPhoto);
    this.#render();
    this.#showSample();
  }

  replace(drawing) {
    this.#pushUndoState();
    this.#show(drawing);
  }

  undo() {
    if (!this.#undoStack.isEmpty) this.#show(this.#undoStack.pop());
  }

  #pushUndoState() {
    const entries = INPUT_FIELDS.map((name) => [name, this.#form.fields[name].value]);
    this.#undoStack.push({ ...Object.fromEntries(entries), photo: this.#photo });
  }

  #updateUrl() {
    if (!this.#canvas.isDrawing) saveToUrl(this.#form, this.#photo);
  }

  #load(drawing) {
    this.#form.requests.invalidate();
    for (const name of INPUT_FIELDS) this.#form.fields[name].value = drawing[name] ?? "";
    this.#photo = drawing.photo ?? "";
    this.#render();
  }

  #show(drawing) {
    this.#load(drawing);
    if (INPUT_FIELDS.every((name) => !drawing[name])) {
      const verdict = getElement("verdict");
      Object.assign(verdict, { textContent: verdict.dataset.empty, className: "answer empty length-sm" });
    }
    this.dispatchEvent(new Event("edit"));
    this.#updateUrl();
    this.#form.refresh();
  }

  #render() {
    const { strokes, sample, pixels, picture } = this.#form.fields;
    const { element } = this.#canvas;
    const isExample = element.classList.toggle("example", sample.value === "example");
    this.#canvas.setContent(JSON.parse(isExample ? element.dataset.example : strokes.value || "[]"));
    this.#showBackground(this.#photo || picture.value || pixels.value);
  }

  #showSample() {
    if (["", "example"].includes(this.#form.fields.sample.value)) return;
    this.#showBackground(getElement("sample-backdrop")?.dataset.src ?? getElement("seen-image").src);
  }

  async #showBackground(url) {
    if (!url) return;
    const { version } = this.#form.requests;
    const image = await loadImage(url);
    if (!this.#form.requests.isStale(version)) this.#canvas.setContent([], image);
  }
}
