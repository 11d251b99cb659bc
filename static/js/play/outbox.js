import { getElement } from "../lib/dom.js";
import { NETWORK_ERROR, resetBackoff, scheduleRetry } from "../lib/requests.js";
import { setOffline } from "../lib/toasts.js";

const STORAGE_PREFIX = "glassnet-outbox-";
const GROUP_KEY = "glassnet-group";
const SEND_TIMEOUT_MS = 10_000;
// A retry would fail again, so the drawing returns to the canvas.
const REJECTED_STATUSES = [400, 413];
let instance = null;

/**
 * A queue of drawings in localStorage. Each stays until the server has stored it, and has an idempotency key.
 * Dispatches "change"; "sent" with { drawing, html }; and "error", with the server's message if its disk is full.
 */
class Outbox extends EventTarget {
  #config;
  #isFlushing = false;

  /** `config` is the dataset of #group. */
  constructor(config) {
    super();
    this.#config = config;
    if (config.group) this.#discardPreviousGroup();
    addEventListener("online", () => this.flush());
    // Another tab has queued a drawing, and may be closed before it is sent.
    addEventListener("storage", ({ key, newValue }) => {
      if (newValue && key.startsWith(STORAGE_PREFIX)) scheduleRetry(this, NETWORK_ERROR, () => this.flush());
    });
  }

  /** The queued drawings, oldest first. */
  get drawings() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(STORAGE_PREFIX));
    return keys
      .sort()
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .filter(Boolean);
  }

  add(drawing) {
    // crypto.randomUUID requires a secure context, which http on a LAN is not.
    const key = [Date.now(), ...crypto.getRandomValues(new Uint32Array(2))].join("-");
    this.#store({ ...drawing, group: this.#config.group, key });
    this.flush();
  }

  remove({ key }) {
    localStorage.removeItem(STORAGE_PREFIX + key);
  }

  /** Sends the queued drawings in order. After a failure, schedules a retry. */
  async flush() {
    const drawing = this.drawings.find(({ refusal }) => !refusal);
    if (!drawing || this.#isFlushing || !("maySend" in this.#config)) return;
    this.#isFlushing = true;
    const { status, isStored, html } = await this.#post(drawing).catch(() => ({ status: NETWORK_ERROR }));
    this.#isFlushing = false;
    if (isStored) {
      this.remove(drawing);
      this.#emit("sent", { drawing, html });
    } else if (REJECTED_STATUSES.includes(status)) {
      this.#store({ ...drawing, refusal: html });
    } else {
      if (status === NETWORK_ERROR) setOffline(true);
      this.#emit("error", status === 507 ? html : null);
      return scheduleRetry(this, status, () => this.flush());
    }
    resetBackoff(this);
    this.flush();
  }

  async #post({ key, strokes, prompt }) {
    const response = await fetch(this.#config.sendUrl, {
      method: "POST",
      headers: { "HX-Request": "true" },
      body: new URLSearchParams({ key, strokes: JSON.stringify(strokes), round: prompt.round, asked: prompt.asked }),
      signal: AbortSignal.timeout?.(SEND_TIMEOUT_MS),
    });
    return { status: response.status, isStored: response.ok && !response.redirected, html: await response.text() };
  }

  #store(drawing) {
    localStorage.setItem(STORAGE_PREFIX + drawing.key, JSON.stringify(drawing));
    this.#emit("change");
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** After a wipe, deletes what this browser stored for the previous group. */
  #discardPreviousGroup() {
    const { group } = this.#config;
    for (const drawing of this.drawings) if (drawing.group !== group) this.remove(drawing);
    if ((sessionStorage.getItem(GROUP_KEY) ?? group) !== group) sessionStorage.clear();
    sessionStorage.setItem(GROUP_KEY, group);
  }
}

export function getOutbox() {
  instance ??= new Outbox(getElement("group")?.dataset ?? {});
  return instance;
}
