// Request handling for every page: throttling, discarding stale responses, and retrying failed requests.
import { throttle } from "./util.js";

const RETRY_DELAY_MS = 1000;
const MAX_RETRY_DELAY_MS = 16_000;
/** The status of a request that got no response. */
export const NETWORK_ERROR = 0;
// Elements whose requests are not replayed: they send their current state instead, or poll again anyway.
const SELF_RETRYING = "[data-live], [data-poll], [hx-trigger*=retry]";

const controllers = new WeakMap();
// For each retry key: { timer, serverErrorCount }. `timer` is null unless a retry is pending.
const retries = new WeakMap();

export const isGatewayError = (status) => status >= 502 && status <= 504;
export const isRetryable = (status) => status === NETWORK_ERROR || status === 429 || status >= 500;
export const isSelfRetrying = (element) => element.matches(SELF_RETRYING);

/** Controls the htmx requests of one element whose state changes faster than the server responds. */
export class RequestController {
  version = 0;

  /** `sendRequest` sends the current state. `send()` calls it at most once per `intervalMs`, and so does a retry. */
  constructor(element, sendRequest, intervalMs = 0) {
    this.send = throttle(sendRequest, intervalMs);
    controllers.set(element, this);
    element.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
      if (ctx.sourceElement === element) ctx.requestVersion = this.version;
    });
    element.addEventListener("htmx:before:swap", (event) => {
      if (this.isStale(event.detail.ctx.requestVersion)) event.preventDefault();
    });
  }

  /** Discards the responses to all requests that are in flight or queued. */
  invalidate() {
    this.version += 1;
  }

  isStale(requestVersion) {
    return requestVersion < this.version;
  }
}

/**
 * Calls `resend` after a delay, replacing any pending retry for the object `key`.
 * The delay doubles with each consecutive `status` 500 (exponential backoff). Other failures are transient.
 */
export function scheduleRetry(key, status, resend) {
  cancelRetry(key);
  const previousCount = status === 500 ? (retries.get(key)?.serverErrorCount ?? 0) : 0;
  const delayMs = Math.min(RETRY_DELAY_MS * 2 ** previousCount, MAX_RETRY_DELAY_MS);
  const timer = setTimeout(() => {
    cancelRetry(key);
    resend();
  }, delayMs);
  retries.set(key, { timer, serverErrorCount: status === 500 ? previousCount + 1 : 0 });
}

function cancelRetry(key) {
  const retry = retries.get(key);
  if (!retry) return;
  clearTimeout(retry.timer);
  retry.timer = null;
}

export function resetBackoff(key) {
  cancelRetry(key);
  retries.delete(key);
}

/** GET requests that update the same target share a key, so only the latest of them is retried. */
function getRetryKey({ sourceElement, target, request }) {
  return request.method === "GET" && !isSelfRetrying(sourceElement) ? (target ?? sourceElement) : sourceElement;
}

/** True for a GET, and for a request that only sends a control's current value. Uploads are excluded. */
function isIdempotent({ request, sourceEvent }) {
  return request.method === "GET" || (sourceEvent.type === "change" && !(request.body instanceof FormData));
}

function resendRequest(ctx) {
  const { sourceElement: source, sourceEvent: event, request, target, swap } = ctx;
  if (controllers.has(source)) controllers.get(source).send();
  else if (isSelfRetrying(source)) source.dispatchEvent(new Event("retry"));
  else if (isIdempotent(ctx)) htmx.ajax(request.method, request.action, { source, event, target, swap });
}

/** Schedules a retry of the htmx request `ctx` if `status` calls for one. */
export function retryIfFailed(ctx, status) {
  // A copy, because an error response redirects ctx.target and ctx.swap to the notice.
  const failedRequest = { ...ctx };
  if (isRetryable(status)) scheduleRetry(getRetryKey(ctx), status, () => resendRequest(failedRequest));
  else resetBackoff(getRetryKey(ctx));
}

/** A new request supersedes a pending retry, except that polling pauses during a backoff. */
export function initRetries(root) {
  root.addEventListener("htmx:before:request", (event) => {
    const { ctx } = event.detail;
    const { timer, serverErrorCount } = retries.get(getRetryKey(ctx)) ?? {};
    if (timer && serverErrorCount && ctx.sourceEvent?.type === "every") event.preventDefault();
    else cancelRetry(getRetryKey(ctx));
  });
}
