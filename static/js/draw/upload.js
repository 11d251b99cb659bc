// Uploads a chosen, photographed, dropped or pasted image. The server extracts its ink, which replaces the drawing.
import { getElement } from "../lib/dom.js";
import { RequestController } from "../lib/requests.js";
import { checkUploadSize } from "../lib/toasts.js";

const PREVIEW_SIZE_PX = 400;

/** Returns a downscaled data URL of `file`, or "" if this browser cannot decode it, as with HEIC or TIFF. */
async function createPreview(file) {
  const image = await createImageBitmap(file).catch(() => null);
  if (!image) return "";
  const scale = PREVIEW_SIZE_PX / Math.max(image.width, image.height);
  const [width, height] = [image.width, image.height].map((size) => Math.ceil(size * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(image, 0, 0, width, height);
  return canvas.toDataURL("image/webp");
}

/** Returns a function that opens the file dialog or the camera. */
export function initUpload(root, editor) {
  const form = root.querySelector("#upload");
  const input = form.elements.image;
  // { file, preview } until the server responds or the drawing is edited.
  let pendingUpload = null;
  const requests = new RequestController(form, () => pendingUpload && htmx.trigger(form, "chosen"));

  function setPendingUpload(upload) {
    pendingUpload = upload;
    requests.invalidate();
    getElement("uploading").hidden = !upload;
  }

  function uploadFile([file]) {
    if (!file || !checkUploadSize(input, [file])) return;
    setPendingUpload({ file, preview: createPreview(file) });
    requests.send();
  }

  input.addEventListener("change", () => uploadFile(input.files));
  root.addEventListener("paste", (event) => uploadFile(event.clipboardData.files));
  root.addEventListener("dragover", (event) => event.preventDefault());
  root.addEventListener("drop", (event) => {
    event.preventDefault();
    uploadFile(event.dataTransfer.files);
  });
  editor.addEventListener("edit", () => setPendingUpload(null));
  // A dropped directory cannot be read, so it is not retried.
  form.addEventListener("htmx:error", () => pendingUpload?.file.arrayBuffer().catch(() => setPendingUpload(null)));
  form.addEventListener("htmx:config:request", ({ detail: { ctx } }) =>
    ctx.request.body.set("image", pendingUpload.file),
  );
  form.addEventListener("htmx:after:swap", async ({ detail: { ctx } }) => {
    const picture = ctx.response.status === 200 && form.querySelector("data").value;
    const photo = await pendingUpload?.preview;
    if (requests.isStale(ctx.requestVersion)) return;
    if (picture) editor.replace({ picture, photo });
    else setPendingUpload(null);
  });

  return function openFileDialog({ useCamera }) {
    if (useCamera) input.setAttribute("capture", "environment");
    else input.removeAttribute("capture");
    input.value = "";
    input.click();
  };
}
