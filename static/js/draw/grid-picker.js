// Selects one cell of a grid, a pixel or a neuron, with a pointer or the arrow keys.
import { addListeners } from "../lib/dom.js";
import { clamp } from "../lib/util.js";

const getColumnCount = (picker) => Number(picker.dataset.columns);
const getCellCount = (picker) => Number(picker.getAttribute("aria-valuemax")) + 1;
const toCellIndex = (fraction, count) => clamp(Math.floor(fraction * count), 0, count - 1);

export function initGridPickers(form) {
  function selectCell(picker, index) {
    if (index >= 0 && index < getCellCount(picker)) form.setField(picker.dataset.pick, picker.dataset.prefix + index);
  }

  addListeners(form.element, ["click", "pointermove"], ({ target: picker, type, clientX, clientY }) => {
    if (!picker.matches(type === "click" ? "[data-pick]" : "[data-pick][data-hover]")) return;
    const columnCount = getColumnCount(picker);
    const box = picker.getBoundingClientRect();
    const row = toCellIndex((clientY - box.top) / box.height, Math.ceil(getCellCount(picker) / columnCount));
    selectCell(picker, row * columnCount + toCellIndex((clientX - box.left) / box.width, columnCount));
  });

  form.element.addEventListener("keydown", (event) => {
    const picker = event.target;
    if (!picker.matches("[data-pick]")) return;
    const columnCount = getColumnCount(picker);
    const offsets = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columnCount, ArrowDown: columnCount, Enter: 0, " ": 0 };
    if (!(event.key in offsets)) return;
    event.preventDefault();
    const { pick, prefix } = picker.dataset;
    const { value } = form.fields[pick];
    const hasSelection = value !== "" && value.startsWith(prefix);
    selectCell(picker, hasSelection ? Number(value.slice(prefix.length)) + offsets[event.key] : 0);
  });
}
