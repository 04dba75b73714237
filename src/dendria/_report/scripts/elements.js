// Making elements. Strings only ever become text nodes, so no row name can turn into markup.

const NARROWEST_FIGURE = 200; // a page in a hidden frame has no width at all

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** A shape for the drawing `svg`. */
function shape(svg, tag, attributes = {}, ...children) {
  return filled(document.createElementNS(svg.namespaceURI, tag), attributes, children);
}

/** A cluster's colour, and its name or number. */
function chip(store, label, text = store.mark(label)) {
  const swatch = html("i", { style: `--colour: ${store.data.colourOf(label)}` });
  return html("span", { class: "chip", title: text }, swatch, text);
}

/** Unlike a disabled button, one that is only said to be so keeps the focus. */
function setAvailable(button, isAvailable) {
  button.setAttribute("aria-disabled", !isAvailable);
}

function onPress(id, action) {
  const button = byId(id);
  button.addEventListener(
    "click",
    () => button.getAttribute("aria-disabled") === "true" || action(),
  );
}

/** Phones also report a resize whenever their address bar slides away. */
function onNewWidth(redraw) {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) redraw();
    width = innerWidth;
  });
}

/** Blue for -1, through white, to red for 1. */
const shadeColour = (() => {
  const ramp = d3.piecewise(d3.interpolateLab, [
    "#2166ac",
    "#92c5de",
    "#f7f7f7",
    "#f4a582",
    "#b2182b",
  ]);
  return (shade) => (shade === null ? "#b8bec5" : ramp((shade + 1) / 2));
})();

const COUNTS = new Intl.NumberFormat(document.documentElement.lang);
const formatCount = COUNTS.format;

function formatHeight(height) {
  const notation = height >= 1e5 || (height > 0 && height < 1e-3) ? "scientific" : "standard";
  return height.toLocaleString("en", { notation, maximumSignificantDigits: 3 });
}

/** The width of a text in Latin letters, of which a Chinese character takes two. */
function textWidth(text) {
  return text.length + (text.match(/[\u2e80-\ud7af\uff00-\uff60]/g)?.length ?? 0);
}

function shortened(text, width) {
  if (textWidth(text) <= width) return text;
  const letters = [...text].slice(0, width);
  while (letters.length && textWidth(letters.join("")) >= width) letters.pop();
  return `${letters.join("")}…`;
}
