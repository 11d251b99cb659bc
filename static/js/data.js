// Entry point for the Data figure in a lesson.

export function init(root) {
  // The link reveals the label, or opens the next misclassified example.
  root.addEventListener("lesson:advance", () => root.querySelector("#data #step")?.click());
}

init(document);
