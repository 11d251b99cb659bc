// Lists untranslated, clipped and overlapping text. `untranslatedPattern` matches what is the same in every language.
({ untranslatedPattern, isPseudo }) => {
  const TOLERANCE_PX = 2;
  const violations = new Set();
  const addViolation = (kind, element, text) =>
    violations.add(
      `${kind}: ${[element.localName, ...element.classList].join(".")} "${text.trim().replace(/\s+/g, " ").slice(0, 70)}"`,
    );
  const stripUntranslated = (text) => text.replace(new RegExp(untranslatedPattern, "g"), "");
  const listAncestors = (element) =>
    element === document.body ? [] : [element, ...listAncestors(element.parentElement)];
  const getOverflow = (box, frame) => ({
    horizontal: box.left < frame.left - TOLERANCE_PX || box.right > frame.right + TOLERANCE_PX,
    vertical: box.top < frame.top - TOLERANCE_PX || box.bottom > frame.bottom + TOLERANCE_PX,
  });

  function checkLanguage(element, text) {
    if (!isPseudo || element.closest("code, kbd, .code, [translate=no]")) return;
    if (/[A-Za-z]{2}/.test(stripUntranslated(text))) addViolation("untranslated", element, text);
    if (/\.\d/.test(stripUntranslated(text))) addViolation("decimal point", element, text);
  }

  /** Returns the line boxes of the text `node`, without the font's leading. */
  function getLineBoxes(node, start = 0, end = node.length) {
    const range = document.createRange();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()]
      .filter(({ width }) => width > 1)
      .map(({ x, y, width, height }) => new DOMRect(x, y + height / 4, width, height / 2));
  }

  /** Returns the floating or scrolling element that the text is in, if any. Texts in different ones may overlap. */
  function checkFit(node, lines) {
    let isOwnBox = true;
    let positioned = null;
    for (const parent of listAncestors(node.parentElement)) {
      if (positioned && positioned.offsetParent !== parent) continue;
      const style = getComputedStyle(parent);
      positioned = style.position === "absolute" ? parent : null;
      if (parent.ownerSVGElement || (["inline", "contents"].includes(style.display) && parent.localName !== "svg"))
        continue;
      const isScrollable =
        style.overflowY === "auto" &&
        (parent.scrollHeight > parent.clientHeight || parent.scrollWidth > parent.clientWidth);
      if (isScrollable) return parent;
      const isClipping = style.overflowX !== "visible";
      const hasBackground = style.backgroundColor !== "rgba(0, 0, 0, 0)" || parent.localName === "svg";
      const overflows = lines.map((line) => getOverflow(line, parent.getBoundingClientRect()));
      const hasEllipsis = style.textOverflow === "ellipsis" && parent.scrollWidth > parent.clientWidth;
      if (
        hasEllipsis ||
        overflows.some(({ horizontal, vertical }) =>
          isClipping || hasBackground ? horizontal || vertical : isOwnBox && horizontal,
        )
      ) {
        addViolation(isClipping ? "clipped" : "overflow", parent, node.data);
        return null;
      }
      isOwnBox = false;
      if (style.position === "fixed" || style.position === "sticky") return parent;
    }
    return null;
  }

  const visibleTexts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement;
    if (!node.data.trim() || element.closest("script, noscript")) continue;
    checkLanguage(element, node.data);
    const isVisible =
      !element.matches("details:not([open])") &&
      element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
    if (!isVisible || listAncestors(element).some((candidate) => getComputedStyle(candidate).clipPath === "inset(50%)"))
      continue;
    // Long model names are truncated intentionally.
    if (stripUntranslated(node.data) !== node.data && !/\p{L}/u.test(stripUntranslated(node.data))) continue;
    const lines = getLineBoxes(node);
    const words = lines.length > 1 && !element.closest("code") ? [...node.data.matchAll(/\p{L}+/gu)] : [];
    const broken = words.find(({ 0: word, index }) => getLineBoxes(node, index, index + word.length).length > 1);
    if (broken && getComputedStyle(element).hyphens !== "auto") addViolation("broken word", element, broken[0]);
    visibleTexts.push({ node, lines, layer: checkFit(node, lines) });
  }

  const intersects = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > TOLERANCE_PX && a.top < b.bottom && b.top < a.bottom;
  for (const entry of visibleTexts.filter(({ node }) => /\p{L}{2}/u.test(node.data))) {
    const other = visibleTexts.find(
      (candidate) =>
        candidate !== entry &&
        candidate.layer === entry.layer &&
        candidate.lines.some((a) => entry.lines.some((b) => intersects(a, b))),
    );
    if (other)
      addViolation(
        "overlap",
        entry.node.parentElement,
        `${entry.node.data.trim().slice(0, 40)} / ${other.node.data.trim()}`,
      );
  }

  const context = document.createElement("canvas").getContext("2d");
  for (const field of document.querySelectorAll("input[placeholder]")) {
    const { fontSize, fontFamily, paddingLeft } = getComputedStyle(field);
    context.font = `${fontSize} ${fontFamily}`;
    const availableWidth = field.clientWidth - 2 * parseFloat(paddingLeft);
    if (field.checkVisibility() && context.measureText(field.placeholder).width > availableWidth + TOLERANCE_PX)
      addViolation("clipped", field, field.placeholder);
  }

  checkLanguage(document.head, document.title);
  for (const name of [
    "title",
    "alt",
    "placeholder",
    "aria-label",
    "aria-description",
    "aria-valuetext",
    "hx-confirm",
  ]) {
    for (const element of document.querySelectorAll(`[${name}]`)) checkLanguage(element, element.getAttribute(name));
  }
  if (document.documentElement.scrollWidth > innerWidth) violations.add("horizontal scroll");
  return [...violations];
};
