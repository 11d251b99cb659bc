// Entry point for an activity's drawing form. A drawing keeps the prompt that was showing at its first stroke.
import { getElement } from "./lib/dom.js";
import { DrawingCanvas } from "./lib/drawing-canvas.js";
import { RequestController } from "./lib/requests.js";
import { clearNotice } from "./lib/toasts.js";
import { UndoStack } from "./lib/undo-stack.js";
import { getOutbox } from "./play/outbox.js";
import { findNextPrompt, isSameTask } from "./play/prompts.js";

const DRAFT_KEY = "glassnet-draft";
// A drawing that is still queued after this long is shown as waiting.
const QUEUE_NOTICE_DELAY_MS = 800;

class DrawingForm {
  #outbox = getOutbox();
  #undoStack = new UndoStack();
  #answer = getElement("answer");
  #requests;
  #canvas;
  // The prompt of the drawing on the canvas, or null while the canvas is empty.
  #prompt = null;
  #previousTask = null;
  #previousActivityId = null;
  #isSendDelayed = false;
  #hasStorageNotice = false;

  constructor(root) {
    const answer = this.#answer;
    this.#requests = new RequestController(answer, () => this.#prompt?.live && htmx.trigger(answer, "predict"));
    this.#canvas = new DrawingCanvas(root.querySelector("#sketch canvas"), {
      onStrokeStart: () => this.#handleStrokeStart(),
      onChange: () => this.#requests.invalidate(),
      onStrokeEnd: () => this.#commitDraft(),
    });
    getElement("undo").addEventListener("click", () => this.#loadDrawing(this.#undoStack.pop()));
    getElement("clear").addEventListener("click", () => this.#replaceDrawing());
    getElement("send").addEventListener("click", () => this.#submitDrawing());
    answer.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
      ctx.request.body = new URLSearchParams({ strokes: JSON.stringify(this.#draft.strokes) });
    });
    root.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
      if (ctx.sourceElement === answer && "requestVersion" in ctx) this.#completeInspectLink(this.#draft.strokes);
      if (ctx.target?.closest?.("#activity")) this.#syncWithActivity();
    });
    this.#outbox.addEventListener("change", () => this.#restoreRejectedDrawings());
    this.#outbox.addEventListener("error", ({ detail }) => this.#handleSendError(detail));
    this.#outbox.addEventListener("sent", ({ detail }) => this.#handleSent(detail));
  }

  /** Loads the draft from sessionStorage, and drawings that the server rejected while another page was open. */
  restore() {
    // htmx may not have initialized the element yet, and would miss the predict event.
    htmx.process(this.#answer);
    this.#loadDrawing(JSON.parse(sessionStorage.getItem(DRAFT_KEY)));
    this.#syncWithActivity();
    this.#restoreRejectedDrawings();
  }

  get #draft() {
    return { strokes: this.#canvas.nonEmptyStrokes, prompt: this.#prompt };
  }

  get #nextPrompt() {
    return findNextPrompt(this.#outbox.drawings);
  }

  #handleStrokeStart() {
    this.#undoStack.push(this.#draft);
    if (!this.#prompt) this.#clearAnswer();
    this.#prompt ??= this.#nextPrompt;
    this.#render();
  }

  /** Without `drawing`, clears the canvas. */
  #loadDrawing(drawing) {
    this.#canvas.setContent(drawing?.strokes ?? []);
    this.#prompt = drawing?.prompt ?? null;
    this.#requests.invalidate();
    this.#clearAnswer();
    this.#commitDraft();
  }

  #replaceDrawing(drawing) {
    if (this.#prompt) this.#undoStack.push(this.#draft);
    this.#loadDrawing(drawing);
  }

  #commitDraft() {
    sessionStorage.setItem(DRAFT_KEY, JSON.stringify(this.#draft));
    this.#render();
    this.#requests.send();
  }

  #submitDrawing() {
    this.#outbox.add(this.#draft);
    this.#undoStack.clear();
    this.#loadDrawing();
    setTimeout(() => this.#showQueueLength(), QUEUE_NOTICE_DELAY_MS);
  }

  async #handleSent({ drawing, html }) {
    if (this.#hasStorageNotice) clearNotice();
    this.#hasStorageNotice = false;
    // The result must not appear under the next drawing. Its out-of-band parts are swapped in either way.
    const swap = this.#prompt ? "none" : "innerHTML";
    await htmx.swap({ text: html, target: this.#answer, swap, sourceElement: this.#answer });
    if (swap !== "none") this.#completeInspectLink(drawing.strokes);
    this.#syncWithActivity();
  }

  #handleSendError(noticeHtml) {
    if (noticeHtml) this.#showNotice(noticeHtml);
    this.#hasStorageNotice ||= Boolean(noticeHtml);
    this.#showQueueLength();
  }

  #restoreRejectedDrawings() {
    for (const drawing of this.#outbox.drawings.filter(({ refusal }) => refusal)) {
      this.#replaceDrawing(drawing);
      this.#outbox.remove(drawing);
      this.#showNotice(drawing.refusal);
    }
    this.#render();
  }

  #syncWithActivity() {
    const task = this.#nextPrompt;
    const isNewTask = task && !isSameTask(task, this.#previousTask) && !isSameTask(task, this.#prompt);
    // A new task clears a free drawing. Undo restores it.
    if (isNewTask && !this.#prompt?.asked) this.#replaceDrawing();
    const activityId = getElement("phone-version").dataset.activity;
    if (!task && (this.#previousTask?.live || activityId !== this.#previousActivityId)) this.#clearAnswer();
    this.#previousActivityId = activityId;
    this.#previousTask = task;
    this.#render();
  }

  /** A link that names the stored drawing by id needs no strokes, which would outlive a wipe in the browser's history. */
  #completeInspectLink(strokes) {
    const link = this.#answer.querySelector(".inspect-link");
    if (link && !new URL(link.href).searchParams.has("sample")) link.href += `&strokes=${JSON.stringify(strokes)}`;
  }

  #clearAnswer() {
    this.#answer.replaceChildren(getElement("no-answer").content.cloneNode(true));
  }

  #showNotice(html) {
    htmx.swap({ text: html, target: getElement("notice"), swap: "innerHTML", sourceElement: this.#answer });
  }

  #showQueueLength() {
    this.#isSendDelayed = true;
    this.#render();
  }

  #render() {
    const prompt = this.#prompt;
    const nextPrompt = this.#nextPrompt;
    const { text = "", note = "", send: canSend } = prompt ?? nextPrompt ?? {};
    const queueLength = this.#outbox.drawings.length;
    this.#isSendDelayed &&= queueLength > 0;
    // A prompted drawing can be finished and sent after the activity has changed. A freeze only hides it.
    getElement("sketch").hidden = (!nextPrompt && !prompt?.asked) || "frozen" in getElement("phone-version").dataset;
    getElement("moved-on").hidden = !prompt?.asked || isSameTask(prompt, nextPrompt);
    const heading = getElement("prompt");
    // The heading is a live region, so assigning the same text would announce it again.
    if (heading.textContent !== text) heading.textContent = text;
    heading.dataset.note = note;
    Object.assign(getElement("send"), { hidden: !canSend, disabled: !prompt }).setAttribute(
      "aria-busy",
      queueLength > 0,
    );
    getElement("clear").disabled = !prompt;
    getElement("undo").disabled = this.#undoStack.isEmpty;
    getElement("waiting").hidden = !this.#isSendDelayed;
    getElement("waiting").lastElementChild.textContent = queueLength;
  }
}

export function init(root) {
  new DrawingForm(root).restore();
  // Another tab has sent a drawing, so this tab's prompts are stale.
  addEventListener("storage", () => {
    getElement("phone-version").value = "";
    htmx.trigger("#phone-poll", "refresh");
  });
}

init(document);
