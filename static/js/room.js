// Entry point for the presenter's menus and a drawing's card, which are all popovers.

/** Freeze becomes Unfreeze under the pointer, so the second click of a double click would undo the first. */
function ignoreRepeatedClick(event) {
  if (event.detail > 1 && event.target.closest(".toolbar > button, .toolbar > div > button")) event.stopPropagation();
}

/** Submitting `form` replaces the presenter's cookie, so a second submission would carry the old one. */
function preventDoubleSubmit(form) {
  form.addEventListener("submit", ({ submitter }) => submitter.toggleAttribute("disabled", true));
  addEventListener("pageshow", () => {
    for (const button of form.querySelectorAll("button")) button.disabled = false;
  });
}

export function init(root) {
  const card = root.querySelector("#drawing");
  root.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
    if (ctx.target !== card) return;
    card.showPopover();
    card.querySelector("a, button").focus();
  });
  root.addEventListener("room-changed", ({ target }) => {
    if (!target.closest?.("[data-stays-open]")) target.closest?.("[popover]")?.hidePopover();
  });
  root.addEventListener("click", ignoreRepeatedClick, true);
  for (const menu of root.querySelectorAll("[popover][hx-get]")) {
    menu.addEventListener("toggle", ({ newState }) => newState === "open" && htmx.trigger(menu, "opened"));
  }
  for (const form of root.querySelectorAll("form[data-once]")) preventDoubleSubmit(form);
}

init(document);
