// Entry point for the Bits page. Without JavaScript, its controls are ordinary submit buttons and links.
import { bindShortcuts, getElement } from "./lib/dom.js";
import { LiveForm, URL_UPDATE_INTERVAL_MS } from "./lib/live-form.js";
import { throttle } from "./lib/util.js";

const REPLAY_INTERVAL_MS = 120;

/** The four input bits, and the table of training patterns. */
function initInputs(root, form) {
  const switches = [...form.element.querySelectorAll("[role=switch]")];
  const levels = [...form.fields.level];
  const isBitSet = (index) => levels[index].value >= 0.5;

  function submitInputs() {
    for (const [index, button] of switches.entries()) button.setAttribute("aria-checked", isBitSet(index));
    form.refresh();
  }

  function toggleBit(index) {
    levels[index].value = isBitSet(index) ? 0 : 1;
    submitInputs();
  }

  function setValues(controls, values) {
    for (const [index, control] of controls.entries()) control.value = values[index];
    submitInputs();
  }

  for (const [index, button] of switches.entries()) {
    // Enter in any field would activate the first submit button (implicit submission).
    button.type = "button";
    button.addEventListener("click", () => toggleBit(index));
    bindShortcuts(root, { [index + 1]: () => toggleBit(index) });
  }
  form.element.addEventListener("input", submitInputs);
  form.element.addEventListener("click", (event) => {
    const data = event.target.closest("[data-pattern], [data-table], [data-flip]")?.dataset;
    if (!data) return;
    event.preventDefault();
    if (data.flip) toggleBit(data.flip);
    else if (data.table) setValues(form.fields.table, data.table.split(","));
    else setValues(levels, data.pattern);
  });
  getElement("new-noise").addEventListener("click", () => {
    if (!Number(form.fields.noise.value)) form.fields.noise.value = 0.5;
    form.setField("roll", String(Math.floor(Math.random() * 1000)));
  });
}

/** Plays back training by advancing the `step` slider. */
function initReplay(root, form) {
  const { step } = form.fields;
  const button = getElement("play");
  let timer = null;

  function pauseReplay() {
    clearInterval(timer);
    timer = null;
    button.textContent = button.dataset[step.value === step.max || step.value === step.min ? "start" : "resume"];
  }

  function toggleReplay() {
    if (timer) return pauseReplay();
    if (step.value === step.max) form.setField("step", step.min);
    button.textContent = button.dataset.pause;
    getElement("network").scrollIntoView({ block: "nearest" });
    timer = setInterval(() => {
      step.stepUp();
      form.refresh();
      if (step.value === step.max) pauseReplay();
    }, REPLAY_INTERVAL_MS);
  }

  form.element.addEventListener("input", ({ target }) => {
    // After a change to the training settings, the fully trained network is shown.
    const isTrainingSetting = target.closest("[data-panel=teach]");
    if (isTrainingSetting) step.value = step.max;
    if (isTrainingSetting || target === step || target.name === "open") pauseReplay();
  });
  form.element.addEventListener("click", ({ target }) => target.closest("[data-set=step]") && pauseReplay());
  button.addEventListener("click", toggleReplay);
  root.addEventListener("lesson:advance", toggleReplay);
  pauseReplay();
}

/** An invalid seed must not block the other controls, so requests use the last valid one. */
function initSeedValidation(form) {
  const { seed } = form.fields;
  let lastValidSeed = seed.defaultValue;
  form.element.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    const isValid = seed.validity.valid;
    if (isValid) lastValidSeed = String(Number(seed.value));
    ctx.request.body.set("seed", lastValidSeed);
    seed.setAttribute("aria-invalid", !isValid);
    getElement("seed-error").hidden = isValid;
  });
}

function initNeuronCard(root, form) {
  let shownNeuron = form.fields.neuron.value;
  bindShortcuts(root, { escape: () => form.setField("neuron", "") });
  form.onResponse(() => {
    const card = form.element.querySelector(".neuron");
    // On a phone, the card opens below the viewport.
    if (card && shownNeuron !== form.fields.neuron.value) card.scrollIntoView({ block: "nearest" });
    shownNeuron = card ? form.fields.neuron.value : "";
  });
}

/** Each response carries the query string of its state. */
function updateUrl() {
  const query = getElement("verdict").dataset.address;
  if (query !== location.search.slice(1)) history.replaceState(null, "", query ? `?${query}` : location.pathname);
}

export function init(root) {
  const form = new LiveForm(root.querySelector("#exhibit"));
  // The replay's input listener changes `step`, so it must run before the one that submits the form.
  initReplay(root, form);
  initInputs(root, form);
  initSeedValidation(form);
  initNeuronCard(root, form);
  form.onResponse(throttle(updateUrl, URL_UPDATE_INTERVAL_MS));
}

init(document);
