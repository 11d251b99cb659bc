const POINT_INTERVAL_MS = 50;
const DIGIT_INTERVAL_MS = 3500;
const POINTS_PER_PREDICTION = 6;

/** The kiosk's attract mode: draws one digit after another, point by point. */
export class StrokeAnimation {
  #timer = null;

  /** `getStrokes` returns the next digit. `requestPrediction` is called as it grows, and when it is complete. */
  constructor(canvas, getStrokes, requestPrediction) {
    Object.assign(this, { canvas, getStrokes, requestPrediction });
  }

  start() {
    this.stop();
    this.#drawFrame(this.getStrokes(), matchMedia("(prefers-reduced-motion: reduce)").matches ? Infinity : 1);
  }

  stop() {
    clearTimeout(this.#timer);
  }

  #drawFrame(strokes, pointCount) {
    let remainingCount = pointCount;
    const visibleStrokes = strokes.map((stroke) => {
      const visiblePoints = stroke.slice(0, Math.max(remainingCount, 0));
      remainingCount -= stroke.length;
      return visiblePoints;
    });
    const isComplete = remainingCount >= 0;
    this.canvas.setContent(visibleStrokes);
    if (isComplete || pointCount % POINTS_PER_PREDICTION === 0) this.requestPrediction();
    this.#timer = isComplete
      ? setTimeout(() => this.start(), DIGIT_INTERVAL_MS)
      : setTimeout(() => this.#drawFrame(strokes, pointCount + 1), POINT_INTERVAL_MS);
  }
}
