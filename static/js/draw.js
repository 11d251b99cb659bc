// Entry point for the Draw page.
import { DrawingEditor } from "./draw/editor.js";
import { initGridPickers } from "./draw/grid-picker.js";
import { initUpload } from "./draw/upload.js";
import { bindShortcuts, getElement } from "./lib/dom.js";
import { LiveForm } from "./lib/live-form.js";

const MNIST_TEST_COUNT = 10_000;

function initToolbar(root, form, editor) {
  const openFileDialog = initUpload(root, editor);
  const undo = () => editor.undo();
  const clear = () => editor.replace({});
  const choosePicture = () => openFileDialog({ useCamera: false });
  const takePhoto = () => openFileDialog({ useCamera: true });
  const closeDetail = () => form.setField(form.fields.neuron.value ? "neuron" : "layer", "");

  function loadSample() {
    if (!form.element.querySelector(".digit-model")) return;
    editor.replace({ sample: `test-${Math.floor(Math.random() * MNIST_TEST_COUNT)}` });
  }

  const actionsById = { undo, clear, camera: takePhoto, "next-sample": loadSample, "choose-picture": choosePicture };
  for (const [id, action] of Object.entries(actionsById)) getElement(id).addEventListener("click", action);
  bindShortcuts(root, {
    z: undo,
    "ctrl+z": undo,
    c: clear,
    delete: clear,
    s: loadSample,
    p: choosePicture,
    escape: closeDetail,
  });
}

function initSettings(form) {
  const centeringSwitch = getElement("centring");
  const isCentered = () => form.fields.centre.value === "on";
  centeringSwitch.addEventListener("click", () => form.setField("centre", isCentered() ? "off" : "on"));
  form.element.addEventListener("refresh", () => centeringSwitch.setAttribute("aria-checked", isCentered()));
  form.element.addEventListener("change", ({ target }) => {
    if (target.name === "model") for (const field of form.element.querySelectorAll("#model input")) field.value = "";
    form.refresh();
  });
}

/** Opening a layer removes the focused button, and on a phone a neuron's card opens below the viewport. */
function initFocusManagement({ element }) {
  let clickedControl = null;
  element.addEventListener("click", ({ target }) => {
    clickedControl = target.closest("[data-set=neuron], [data-set=layer], [data-pick=neuron]");
  });
  element.addEventListener("htmx:after:swap", () => {
    if (clickedControl?.matches("[data-set=layer]")) {
      element.querySelector(".layer-detail .picker, button.layer-size")?.focus({ preventScroll: true });
    } else if (clickedControl) {
      getElement("card")?.scrollIntoView({ block: "nearest" });
    }
    clickedControl = null;
  });
}

export function init(root) {
  const form = new LiveForm(root.querySelector("#exhibit"));
  const editor = new DrawingEditor(form);
  editor.restore();
  initToolbar(root, form, editor);
  initGridPickers(form);
  initSettings(form);
  initFocusManagement(form);
  // Following a link that differs only in its fragment does not load a new page.
  addEventListener("popstate", () => location.reload());
}

init(document);
