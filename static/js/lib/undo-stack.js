const MAX_DEPTH = 100;

/** The last MAX_DEPTH states of a drawing. */
export class UndoStack {
  #states = [];

  get isEmpty() {
    return this.#states.length === 0;
  }

  push(state) {
    this.#states = [...this.#states, state].slice(-MAX_DEPTH);
  }

  pop() {
    return this.#states.pop();
  }

  clear() {
    this.#states = [];
  }
}
