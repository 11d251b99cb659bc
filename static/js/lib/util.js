export const clamp = (value, min, max) => Math.min(max, Math.max(min, value));

/** Returns a function that calls `action` at most once per `intervalMs`, on the leading and the trailing edge. */
export function throttle(action, intervalMs) {
  if (!intervalMs) return () => action();
  let timer = null;
  let isPending = false;
  return function runThrottled() {
    isPending = timer !== null;
    if (isPending) return;
    timer = setTimeout(() => {
      timer = null;
      if (isPending) runThrottled();
    }, intervalMs);
    action();
  };
}
