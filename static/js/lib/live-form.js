import { RequestController } from "./requests.js";

/** The minimum interval between calls of history.replaceState, which browsers rate-limit. */
export const URL_UPDATE_INTERVAL_MS = 350;

/** A form that htmx submits on every change. Clicking a [data-set=NAME] control copies its value to the field NAME. */
export class LiveForm {
  constructor(element) {
    this.element = element;
    this.fields = element.elements;
    // Guests' requests are throttled, so that one laptop can serve a whole room.
    const intervalMs = Number(element.dataset.pause);
    this.requests = new RequestController(element, () => htmx.trigger(element, "refresh"), intervalMs);
    element.addEventListener("submit", (event) => event.preventDefault());
    element.addEventListener("click", (event) => {
      const control = event.target.closest("[data-set]");
      if (!control) return;
      event.preventDefault();
      this.setField(control.dataset.set, control.getAttribute("value"));
    });
  }

  refresh() {
    this.requests.send();
  }

  setField(name, value) {
    if (this.fields[name].value === value) return;
    this.fields[name].value = value;
    this.refresh();
  }

  /** Calls `listener` after a response to this form, but not to a control inside it, has been swapped in. */
  onResponse(listener) {
    this.element.addEventListener("htmx:after:swap", ({ target }) => target === this.element && listener());
  }
}
