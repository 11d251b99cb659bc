import { addListeners } from "./dom.js";
import { clamp } from "./util.js";

// As a fraction of the canvas size.
const LINE_WIDTH = 0.045;
// A tap that moves less than this draws a dot.
const TAP_SLOP_PX = 4;
// A touch draws only after it has moved this far.
const TOUCH_SLOP_PX = 10;
// A stroke that has moved less than this may be a palm, and is removed if another pointer takes over.
const PALM_SLOP_PX = 40;
const MIN_SEGMENT_LENGTH_PX = 1.5;
// A touch that is stationary for longer is not a tap.
const TAP_TIMEOUT_MS = 400;
// pointerrawupdate fires immediately, whereas pointermove waits for the next frame.
const MOVE_EVENT = "onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove";

/** A drawing surface with palm rejection. It stores points, not pixels, so resizing loses nothing. */
export class DrawingCanvas {
  /** Each stroke is a list of [x, y], from 0 to `size`. A stroke may be empty. */
  strokes = [];
  backgroundImage = null;
  // By pointerId, every pointer that is down and has not been rejected.
  #pointers = new Map();
  #activePointer = null;
  #callbacks;

  /** `onStrokeStart` runs before a stroke is added, `onChange` after points are added, and `onStrokeEnd` on release. */
  constructor(element, { onStrokeStart = () => {}, onChange = () => {}, onStrokeEnd = () => {} }) {
    this.element = element;
    this.size = Number(element.dataset.side ?? 1000);
    this.#callbacks = { onStrokeStart, onChange, onStrokeEnd };
    element.classList.add("drawing-canvas");
    element.addEventListener("pointerdown", (event) => this.#handlePointerDown(event));
    element.addEventListener(MOVE_EVENT, (event) => this.#handlePointerMove(event));
    addListeners(element, ["pointerup", "pointercancel", "lostpointercapture"], (event) =>
      this.#handlePointerUp(event),
    );
    // Otherwise Chromium treats a fast stroke as a fling, and consumes the next tap to stop it.
    element.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    new ResizeObserver(() => this.#render()).observe(element);
    addEventListener("resize", () => this.#render());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#render());
  }

  get isDrawing() {
    return this.#activePointer !== null;
  }

  get nonEmptyStrokes() {
    return this.strokes.filter((stroke) => stroke.length);
  }

  /** Replaces the content. A stroke in progress ends without a callback. */
  setContent(strokes, backgroundImage = null) {
    this.#pointers.delete(this.#activePointer?.id);
    this.#activePointer = null;
    this.strokes = strokes;
    this.backgroundImage = backgroundImage;
    this.#render();
  }

  #render() {
    const { element, size, backgroundImage: image } = this;
    const sizePx = Math.round(element.clientWidth * devicePixelRatio);
    if (element.width !== sizePx || element.height !== sizePx)
      Object.assign(element, { width: sizePx, height: sizePx });
    const context = element.getContext("2d");
    context.setTransform(sizePx / size, 0, 0, sizePx / size, 0, 0);
    context.clearRect(0, 0, size, size);
    if (image) {
      const scale = size / Math.max(image.width, image.height);
      const width = image.width * scale;
      const height = image.height * scale;
      context.imageSmoothingQuality = "high";
      context.drawImage(image, (size - width) / 2, (size - height) / 2, width, height);
    }
    context.strokeStyle = getComputedStyle(element).color;
    context.lineWidth = LINE_WIDTH * size;
    context.lineCap = "round";
    context.lineJoin = "round";
    context.beginPath();
    for (const stroke of this.nonEmptyStrokes) {
      // The offset makes a single point render as a dot.
      context.moveTo(stroke[0][0] + 0.01, stroke[0][1]);
      for (const [x, y] of stroke) context.lineTo(x, y);
    }
    context.stroke();
  }

  #handlePointerDown(event) {
    if (event.button !== 0) return;
    const pointer = {
      id: event.pointerId,
      isTouch: event.pointerType === "touch",
      path: [this.#toCanvasPoint(event)],
      maxDistancePx: 0,
      lastMoveTime: event.timeStamp,
    };
    this.#pointers.set(pointer.id, pointer);
    this.element.setPointerCapture(pointer.id);
    // A touch may be a palm or a thumb, so it does not draw until it moves.
    if (!pointer.isTouch && this.#canActivate(pointer)) this.#startStroke(pointer);
  }

  #handlePointerMove(event) {
    const pointer = this.#pointers.get(event.pointerId);
    if (!pointer) return;
    const coalescedEvents = event.getCoalescedEvents?.() ?? [];
    const points = (coalescedEvents.length ? coalescedEvents : [event]).map((move) => this.#toCanvasPoint(move));
    pointer.maxDistancePx = Math.max(pointer.maxDistancePx, this.#measureDistancePx(pointer.path[0], points.at(-1)));
    if (pointer === this.#activePointer) {
      if (!points.filter((point) => this.#appendPoint(point)).length) return;
      pointer.lastMoveTime = event.timeStamp;
      this.#notifyChange();
    } else {
      pointer.path.push(...points);
      if (pointer.maxDistancePx < TOUCH_SLOP_PX) return;
      pointer.lastMoveTime = event.timeStamp;
      if (this.#canActivate(pointer)) this.#startStroke(pointer);
    }
  }

  #handlePointerUp(event) {
    const pointer = this.#pointers.get(event.pointerId);
    if (!pointer) return;
    const isTap = event.type === "pointerup" && event.timeStamp - pointer.lastMoveTime < TAP_TIMEOUT_MS;
    if (isTap && !this.#activePointer) this.#startStroke(pointer);
    this.#pointers.delete(pointer.id);
    if (pointer !== this.#activePointer) return;
    // A pointer that was down during a whole stroke is a palm, even if it moves later.
    for (const other of this.#pointers.values()) {
      if (other.wasDownAtStrokeStart) this.#pointers.delete(other.id);
    }
    this.#activePointer = null;
    this.#callbacks.onStrokeEnd();
  }

  /** A pen preempts a touch. Another touch does so if the active one has stopped or has barely moved. */
  #canActivate(pointer) {
    const active = this.#activePointer;
    if (!active?.isTouch) return !active;
    const isPalm = active.maxDistancePx < PALM_SLOP_PX && pointer.maxDistancePx > 2 * active.maxDistancePx;
    return !pointer.isTouch || isPalm || pointer.lastMoveTime - active.lastMoveTime > TAP_TIMEOUT_MS;
  }

  #startStroke(pointer) {
    const preempted = this.#activePointer;
    if (preempted) this.#pointers.delete(preempted.id);
    if (preempted?.maxDistancePx < PALM_SLOP_PX) this.strokes.length = preempted.firstStrokeIndex;
    else this.#callbacks.onStrokeStart();
    for (const other of this.#pointers.values()) other.wasDownAtStrokeStart = true;
    this.#activePointer = pointer;
    pointer.firstStrokeIndex = this.strokes.length;
    this.strokes.push([]);
    for (const point of pointer.path) this.#appendPoint(point);
    this.#notifyChange();
  }

  #notifyChange() {
    this.#render();
    this.#callbacks.onChange();
  }

  #toCanvasPoint({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    const fractions = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    return fractions.map((fraction) => Math.round(fraction * this.size));
  }

  #measureDistancePx([x1, y1], [x2, y2]) {
    return (Math.hypot(x2 - x1, y2 - y1) * this.element.clientWidth) / this.size;
  }

  /** Returns whether `point` was added. A stroke ends at the edge, and reentering the canvas starts a new one. */
  #appendPoint(point) {
    const stroke = this.strokes.at(-1);
    const clampedPoint = point.map((value) => clamp(value, 0, this.size));
    const isOutside = String(clampedPoint) !== String(point);
    const minDistancePx = stroke.length === 1 ? TAP_SLOP_PX : MIN_SEGMENT_LENGTH_PX;
    const isAdded = stroke.length
      ? isOutside || this.#measureDistancePx(stroke.at(-1), point) >= minDistancePx
      : !isOutside;
    if (isAdded) stroke.push(clampedPoint);
    if (isAdded && isOutside) this.strokes.push([]);
    return isAdded;
  }
}
