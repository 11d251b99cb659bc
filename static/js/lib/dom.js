export const getElement = (id) => document.getElementById(id);

export const isEnabled = (control) => Boolean(control) && !control.matches(":disabled, [aria-disabled=true]");

/** Adds `listener` to `target` for each event type in `types`. */
export function addListeners(target, types, listener, options) {
  for (const type of types) target.addEventListener(type, listener, options);
}

export async function loadImage(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  return image;
}

/**
 * Binds keyboard shortcuts. `actions` maps a lowercase key name, optionally prefixed with "ctrl+", to a function.
 * Text fields keep their keys. The default action is prevented, so a shortcut never changes a focused <select>.
 */
export function bindShortcuts(root, actions) {
  root.addEventListener("keydown", (event) => {
    if (event.target.matches("textarea, [type=number], [type=text]") || event.altKey) return;
    const action = actions[(event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}
