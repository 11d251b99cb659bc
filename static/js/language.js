// Entry point for the language menu. A cookie stores the choice.

/** If `lang` stayed in the URL, Back would restore an earlier choice. */
function removeLanguageFromUrl() {
  const url = new URL(location.href);
  if (!url.searchParams.has("lang")) return;
  url.searchParams.delete("lang");
  history.replaceState(null, "", url);
}

/** A page restored from the back/forward cache may be in a previous language. */
function reloadIfLanguageChanged({ persisted }) {
  if (!persisted) sessionStorage.setItem("language", document.documentElement.lang);
  else if (sessionStorage.getItem("language") !== document.documentElement.lang) location.reload();
}

export function init(root) {
  removeLanguageFromUrl();
  addEventListener("pageshow", reloadIfLanguageChanged);
  root.addEventListener("click", ({ target }) => {
    const link = target.closest("[data-language]");
    if (link) {
      // The URL changes with the page's state, so the link is built on click.
      const url = new URL(location.href);
      url.searchParams.set("lang", link.dataset.language);
      link.href = url;
    }
    if (!target.closest(".language-switch")) root.querySelector(".language-switch")?.removeAttribute("open");
  });
}

init(document);
