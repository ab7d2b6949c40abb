// Runs in Chromium. Renders each of PAGES in a frame, and prints its text and link hosts as JSON.
"use strict";

const parseChannels = (colour) => [...colour.match(/[\d.]+/g).map(Number), 1].slice(0, 4);

function* iterateAncestors(element) {
  for (; element; element = element.parentElement)
    yield [element, element.ownerDocument.defaultView.getComputedStyle(element)];
}

// Returns whether part of `node` is onscreen and inside every ancestor that clips it.
function hasVisibleArea(node) {
  const range = node.ownerDocument.createRange();
  range.selectNodeContents(node);
  let { left, top, right, bottom } = range.getBoundingClientRect();
  [left, top] = [Math.max(left, 0), Math.max(top, 0)];
  for (const [element, style] of iterateAncestors(node.parentElement)) {
    if (style.clip === "rect(0px, 0px, 0px, 0px)" || style.clipPath === "inset(50%)") return false;
    if (style.overflow !== "hidden" || style.display === "inline") continue;
    const box = element.getBoundingClientRect();
    // A clipping box of up to 8 pixels shows no legible letter.
    if (Math.min(box.width, box.height) <= 8) return false;
    [left, top] = [Math.max(left, box.left), Math.max(top, box.top)];
    [right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)];
  }
  return right - left > 1 && bottom - top > 3;
}

function hasContrast(element) {
  const styles = [...iterateAncestors(element)].map(([, style]) => style);
  const foreground = parseChannels(styles[0].color);
  const opacity = styles.reduce((product, style) => product * style.opacity, foreground[3]);
  const backgroundStyle = styles.find(
    (style) => style.backgroundImage !== "none" ||
      parseChannels(style.backgroundColor)[3] > 0.5);
  if (backgroundStyle && backgroundStyle.backgroundImage !== "none") return opacity > 0.1;
  const background = backgroundStyle
    ? parseChannels(backgroundStyle.backgroundColor)
    : [255, 255, 255];
  return opacity * Math.max(...[0, 1, 2].map((i) => Math.abs(foreground[i] - background[i]))) > 26;
}

// innerText handles only display and visibility, so text hidden by other means is cleared first.
function getVisibleText(page) {
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
  const hiddenNodes = [];
  for (let node; (node = walker.nextNode()); ) {
    if (!node.data.trim() || node.parentElement.localName === "style") continue;
    if (!hasVisibleArea(node)) hiddenNodes.push([node, ""]);
    else if (!hasContrast(node.parentElement)) hiddenNodes.push([node, " "]);
  }
  for (const [node, replacement] of hiddenNodes) node.data = replacement;
  return page.body.innerText;
}

function getLinkHosts(page) {
  const targets = [...page.querySelectorAll("a[href], area[href], form[action], [formaction]")].map(
    (element) => element.href ?? element.action ?? element.formAction);
  return targets
    .filter((target) => /^(https?|ftp):/.test(target) && URL.canParse(target))
    .map((target) => new URL(target).hostname.replace(/\.$/, ""));
}

const frame = document.querySelector("iframe");
const results = PAGES.map((html) => {
  const page = frame.contentDocument;
  page.open();
  page.write(html);
  page.close();
  return { text: page.body ? getVisibleText(page) : "", hosts: getLinkHosts(page) };
});
document.body.textContent = encodeURIComponent(JSON.stringify(results));
