// Each click on a [data-idempotent] button gets a new key, and its retries repeat it, so the server applies it once.
const keyByButton = new WeakMap();

function assignKey({ target }) {
  const button = target.closest?.("[data-idempotent]");
  // crypto.randomUUID requires HTTPS.
  if (button) keyByButton.set(button, crypto.getRandomValues(new Uint32Array(2)).join("-"));
}

function addKeyToRequest({ detail: { ctx } }) {
  if (keyByButton.has(ctx.sourceElement)) ctx.request.body.set("key", keyByButton.get(ctx.sourceElement));
}

export function init(root) {
  // The capture phase runs before htmx's listener on the button.
  root.addEventListener("click", assignKey, true);
  root.addEventListener("htmx:config:request", addKeyToRequest);
}

init(document);
