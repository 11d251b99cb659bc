// Entry point for the Train page.

export function init(root) {
  // A file input fires no change event if the same file is chosen again, so it is cleared after each upload.
  root.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    const input = ctx.sourceElement.querySelector(":scope[hx-encoding] [type=file]");
    if (input) input.value = "";
  });
}

init(document);
