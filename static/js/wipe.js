// Entry point for every page. A wipe changes the group id; the first tab to see that notifies the others via localStorage.
const GROUP_KEY = "glassnet-group";
// These pages can show a group's drawings, and do not poll the room.
const PATHS_TO_RESET = ["/", "/data", "/train"];

export function init(root) {
  const group = root.querySelector("#group")?.dataset.group;
  if (group) localStorage.setItem(GROUP_KEY, group);
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    const isWiped = key === GROUP_KEY && oldValue && newValue;
    if (isWiped && PATHS_TO_RESET.includes(location.pathname)) location.replace(location.pathname);
  });
}

init(document);
