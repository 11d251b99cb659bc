const getStorageKey = (tab) => `glassnet-learn-${tab.dataset.view}`;

/** Each tab of the Learn page reopens in its last state, which is kept in sessionStorage. */
export function initTabs(root, figure) {
  function saveTabState() {
    sessionStorage.setItem(getStorageKey(root.querySelector(".learn-page [data-view][aria-current]")), figure.query);
  }

  root.addEventListener("click", ({ target }) => {
    const tab = target.closest(".learn-page [data-view]");
    if (!tab) return;
    saveTabState();
    tab.search = sessionStorage.getItem(getStorageKey(tab)) ?? tab.search;
  });
  figure.element.addEventListener("learn:rendered", () => figure.isStandalone && saveTabState());
}
