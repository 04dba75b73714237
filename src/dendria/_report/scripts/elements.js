// Making elements. Strings only ever become text nodes, so no row name can turn into markup.

const byId = (id) => document.getElementById(id);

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

/** The cluster of a row, in its colour. */
function chip(data, cut, row) {
  const label = cut.labelOfRow[row];
  const swatch = html("i", { style: `--colour: ${data.colourOf(label)}` });
  return html("span", { class: "chip" }, swatch, clusterMark(cut, label));
}

function formatCount(count) {
  return count.toLocaleString(document.documentElement.lang);
}
