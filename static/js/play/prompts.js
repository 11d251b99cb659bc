// The activity's fragment lists all of its prompts, so a phone can advance through them while offline.
import { getElement } from "../lib/dom.js";

/** Returns the first prompt that none of `queuedDrawings` answers, or null. */
export function findNextPrompt(queuedDrawings) {
  const list = getElement("prompts");
  if (!list) return null;
  const { round } = list.dataset;
  const common = { round, send: "send" in list.dataset, live: "live" in list.dataset };
  const prompts = [...list.children].map((item) => ({ ...common, ...item.dataset, text: item.textContent.trim() }));
  let remaining = prompts;
  for (const { prompt } of queuedDrawings.filter((drawing) => drawing.prompt.round === round)) {
    remaining = remaining.filter(({ asked }) => asked !== prompt.asked);
    if (!remaining.length && "repeat" in list.dataset) remaining = prompts;
  }
  return remaining[0] ?? null;
}

export const isSameTask = (first, second) => first?.round === second?.round && first?.send === second?.send;
