// Entry point for every page: reports and retries failed htmx requests.
import { getElement } from "./lib/dom.js";
import {
  initRetries,
  isGatewayError,
  isRetryable,
  isSelfRetrying,
  NETWORK_ERROR,
  retryIfFailed,
} from "./lib/requests.js";
import { initToasts, setOffline, showNotice, showStorageWarning, updateNotice } from "./lib/toasts.js";

const RELOAD_DELAY_MS = 1000;

/** Uploading a directory, or a file that has since been moved, fails with the same error as a network failure. */
async function hasUnreadableFile(body) {
  const files = body instanceof FormData ? [...body.values()].filter((value) => value instanceof File) : [];
  const results = await Promise.allSettled(files.map((file) => file.arrayBuffer()));
  return results.some(({ status }) => status === "rejected");
}

async function handleNetworkError({ detail: { ctx } }) {
  if (!ctx) return;
  if (await hasUnreadableFile(ctx.request.body)) return showNotice(getElement("notice").dataset.unreadable);
  setOffline(true);
  retryIfFailed(ctx, NETWORK_ERROR);
}

function handleResponse(event) {
  const { ctx } = event.detail;
  const { status, headers } = ctx.response;
  setOffline(isGatewayError(status));
  if (status < 400) showStorageWarning(decodeURIComponent(headers.get("Glassnet-Warning") ?? ""));
  updateNotice(ctx.sourceElement, status);
  retryIfFailed(ctx, status);
  // The room has been wiped. The delay lets the presenter's browser receive its new cookie first.
  if (status === 401) setTimeout(() => location.reload(), RELOAD_DELAY_MS);
  // Nothing is swapped in before a reload, for a gateway's error page, or for a rate limit that the retry resolves.
  if (status === 401 || isGatewayError(status) || (status === 429 && isSelfRetrying(ctx.sourceElement))) {
    event.preventDefault();
  }
}

/** A morph keeps the user's choice in a <select>, even if the response is for another value. */
function resetNavigationForms({ detail: { ctx } }) {
  if (isRetryable(ctx.response?.status)) return;
  for (const form of document.querySelectorAll("form[hx-push-url]")) {
    if (form.closest(form.getAttribute("hx-target"))?.contains(ctx.sourceElement)) form.reset();
  }
}

export function init(root) {
  initToasts(root);
  initRetries(root);
  root.addEventListener("htmx:error", handleNetworkError);
  root.addEventListener("htmx:after:request", handleResponse);
  root.addEventListener("htmx:after:swap", resetNavigationForms);
}

init(document);
