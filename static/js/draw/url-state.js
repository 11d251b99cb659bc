// Mirrors the Draw page's form in the URL, so that a reload, Back or a link restores the same state.

// Servers and proxies reject long URLs, so longer strokes go in the fragment, which is not sent.
const MAX_QUERY_STROKES_LENGTH = 4000;
const MAX_STORED_PHOTOS = 3;
const PHOTOS_KEY = "photos";
const DEFAULT_VIEW = "network";

const loadPhotos = () => JSON.parse(sessionStorage.getItem(PHOTOS_KEY) ?? "[]");

/** A photo is too large for a URL. Stores it in sessionStorage and returns its id. */
function storePhoto(picture, photo) {
  const entry = loadPhotos().find((stored) => stored.picture === picture) ?? { id: String(Date.now()), picture, photo };
  const otherEntries = loadPhotos().filter(({ id }) => id !== entry.id);
  sessionStorage.setItem(PHOTOS_KEY, JSON.stringify([entry, ...otherEntries].slice(0, MAX_STORED_PHOTOS)));
  return entry.id;
}

/** Writes the non-default fields in the data-url-fields of `form` to the URL. `photo` is a data URL or "". */
export function saveToUrl({ element, fields }, photo) {
  const parameters = new URLSearchParams();
  for (const name of element.dataset.urlFields.split(" ")) {
    const { value, dataset } = fields[name];
    const defaultValue = name === "view" ? DEFAULT_VIEW : dataset.default;
    if (value && value !== defaultValue) parameters.set(name, value);
  }
  let fragment = "";
  if (fields.strokes.value.length > MAX_QUERY_STROKES_LENGTH) {
    fragment = `#strokes=${fields.strokes.value}`;
    parameters.delete("strokes");
  }
  if (fields.picture.value) fragment = `#photo=${storePhoto(fields.picture.value, photo)}`;
  const query = String(parameters).replace(/%5B|%5D|%2C/g, decodeURIComponent);
  // An empty query string would load the example drawing.
  history.replaceState(null, "", `?${query || "strokes=[]"}${fragment}`);
}

/** Returns the drawing that the URL's fragment holds or refers to, or undefined. */
export function loadFromFragment() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  if (parameters.has("strokes")) return { strokes: parameters.get("strokes") };
  return loadPhotos().find(({ id }) => id === parameters.get("photo"));
}
