import { getElement, isEnabled } from "../lib/dom.js";
import { isGatewayError, NETWORK_ERROR, RequestController } from "../lib/requests.js";

const MAX_QUEUE_LENGTH = 30;
const URL_DEBOUNCE_MS = 150;

/**
 * The Learn figure, whose state is a query string. Updates are queued, because each builds on the previous response.
 * Its element dispatches "learn:rendered", with the current `line` in the detail, after each update.
 */
export class LearnFigure {
  #queue = [];
  #isBusy = false;
  #urlTimer = null;
  #requests;

  constructor(element) {
    this.element = element;
    this.#requests = new RequestController(element, () => this.#processQueue());
    // The popstate listener restores the figure. htmx would also replace the body, including the canvas.
    document.addEventListener("htmx:before:history:restore", (event) => this.isStandalone && event.preventDefault());
    addEventListener("popstate", () => {
      if (!this.isStandalone) return;
      clearTimeout(this.#urlTimer);
      this.update(location.search, { coalesceKey: "history" });
    });
  }

  /** False when embedded in another page, whose URL must not change. */
  get isStandalone() {
    return Boolean(document.querySelector(".learn-page"));
  }

  get query() {
    return getElement("learn-view").dataset.address;
  }

  get line() {
    return new URLSearchParams(this.query).get("line") ?? "0";
  }

  /**
   * Queues `changes`: a query string, or a function that returns one (or false, to skip) when it is dequeued.
   * Of consecutive updates with the same `coalesceKey`, only the last is sent. `replaceHistory` adds no history entry.
   */
  update(changes, { replaceHistory = false, coalesceKey = null } = {}) {
    const lastUnsent = this.#queue.length > Number(this.#isBusy) ? this.#queue.at(-1) : null;
    if (coalesceKey && lastUnsent?.coalesceKey === coalesceKey) lastUnsent.changes = changes;
    else if (this.#queue.length < MAX_QUEUE_LENGTH) this.#queue.push({ changes, replaceHistory, coalesceKey });
    this.#requests.send();
  }

  /** Queues the data-go changes that the control `id` has when the update is dequeued. */
  activateControl(id, options) {
    this.update(() => isEnabled(getElement(id)) && getElement(id).dataset.go, options);
  }

  async #processQueue() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#queue.length && (await this.#sendUpdate(this.#queue[0]))) {
      // Guests' drags are throttled, so that one laptop can serve a whole room.
      if (this.#queue[0].coalesceKey) await new Promise((resolve) => setTimeout(resolve, this.element.dataset.pause));
      this.#queue.shift();
    }
    this.#isBusy = false;
  }

  /** Returns false after a transient failure. The update then stays queued until the request controller retries. */
  async #sendUpdate({ changes, replaceHistory, coalesceKey }) {
    const query = typeof changes === "function" ? changes() : changes;
    if (query === false) return true;
    const isHistoryRestore = coalesceKey === "history";
    const parameters = new URLSearchParams(isHistoryRestore ? query : this.query);
    for (const [name, value] of new URLSearchParams(query)) parameters.set(name, value);

    const status = await this.#fetchFigure(parameters);
    if (status === 200) {
      if (this.isStandalone && !isHistoryRestore) this.#updateUrl(replaceHistory);
      this.element.dispatchEvent(new CustomEvent("learn:rendered", { bubbles: true, detail: { line: this.line } }));
    }
    return status !== NETWORK_ERROR && status !== 429 && !isGatewayError(status);
  }

  /** Swaps in the figure for `parameters`, and returns the HTTP status. */
  async #fetchFigure(parameters) {
    const { element } = this;
    let status = NETWORK_ERROR;
    const recordStatus = ({ detail }) => {
      status = detail.ctx.response.status;
    };
    element.addEventListener("htmx:after:request", recordStatus);
    await htmx.ajax("GET", `${element.dataset.url}?${parameters}`, {
      source: element,
      target: element,
      swap: "innerMorph",
    });
    element.removeEventListener("htmx:after:request", recordStatus);
    return status;
  }

  #updateUrl(replaceHistory) {
    const search = `?${this.query}`;
    clearTimeout(this.#urlTimer);
    if (search === location.search) return;
    // Browsers rate-limit history.replaceState.
    if (replaceHistory) this.#urlTimer = setTimeout(() => history.replaceState(null, "", search), URL_DEBOUNCE_MS);
    else history.pushState(null, "", search);
  }
}
