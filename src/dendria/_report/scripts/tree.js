// The dendrogram, as _tree/layout.py placed it: across in rows from the left, and up in heights.
// A branch is as wide as its share of the rows, so the band below shows sizes.

const TREE = { left: 52, top: 12, height: 300, band: 10, spacing: 6, numbers: 20 };
const NARROWEST_NAMED_LEAF = 10;
const LONGEST_LEAF_NAME = 22;
const WIDEST_LETTER = 9; // pixels, on average
const NARROWEST_NUMBERED_RUN = 12;

function drawTree(data, cut) {
  const svg = byId("dendrogram");
  const [width, nRows] = [svg.clientWidth, data.order.length];
  const tallest = Math.max(...data.branches.map((branch) => branch.height)) || 1;
  const scale = {
    width,
    x: (place) => TREE.left + (place / nRows) * (width - TREE.left),
    y: (height) => TREE.top + (1 - height / tallest) * TREE.height,
  };
  const layer = (name, parts) =>
    shape(svg, "g", { class: name }, ...parts.map((part) => shape(svg, ...part)));

  const namesFit = scale.x(1) - scale.x(0) >= NARROWEST_NAMED_LEAF;
  const names = layer("names", namesFit ? leafNames(data, scale) : []);
  svg.replaceChildren(
    layer("axis", heightAxis(tallest, scale)),
    layer("branches", branchShapes(data, cut, scale)),
    layer("band", clusterBand(data, cut, scale)),
    layer("cut", cut.height !== null && cut.height <= tallest ? cutLine(cut, scale) : []),
    names,
  );
  const bottom = scale.y(0) + TREE.spacing + TREE.band + TREE.numbers + names.getBBox().height + 4;
  svg.setAttribute("viewBox", `0 0 ${width} ${Math.ceil(bottom)}`);
  byId("folded").hidden = !data.branches.some(isFolded);
}

function isFolded(branch) {
  return branch.size > 1 && branch.children.length === 0;
}

function branchShapes(data, cut, { x, y }) {
  return data.branches.flatMap((branch, number) => {
    const { place, size, height, children } = branch;
    const label = cut.branchLabels[number];
    const color = label === MIXED ? "#59636e" : data.colourOf(label);
    if (children.length === 0) {
      const [left, right] = [x(place - size / 2), x(place + size / 2)];
      const d = `M${left} ${y(0)}L${x(place)} ${y(height)}L${right} ${y(0)}Z`;
      return isFolded(branch) ? [["path", { d, color, class: "wedge" }]] : [];
    }
    const [left, right] = children.map((child) => data.branches[child]);
    const d = `M${x(left.place)} ${y(left.height)}V${y(height)}H${x(right.place)}V${y(right.height)}`;
    return [["path", { d, color }]];
  });
}

function clusterBand(data, cut, { x, y }) {
  const top = y(0) + TREE.spacing;
  const parts = [];
  let paintedTo = 0;
  for (const { start, size, label } of cut.runs) {
    const [left, right] = [x(start), x(start + size)];
    if (right < paintedTo) continue; // thousands of runs may fall on one pixel
    const width = Math.max(right - left, 1);
    paintedTo = left + width;
    parts.push(["rect", { x: left, y: top, width, height: TREE.band, fill: data.colourOf(label) }]);
    if (width >= NARROWEST_NUMBERED_RUN) {
      const mark = clusterMark(cut, label);
      const text = width >= mark.length * WIDEST_LETTER ? mark : String(label);
      parts.push(["text", { x: left + width / 2, y: top + TREE.band + 14 }, text]);
    }
  }
  return parts;
}

function cutLine(cut, { width, y }) {
  const level = y(cut.height);
  return [
    ["line", { x1: TREE.left, x2: width, y1: level, y2: level }],
    ["text", { x: width, y: level - 5 }, cut.caption],
  ];
}

function leafNames(data, { x, y }) {
  const top = y(0) + TREE.spacing + TREE.band + TREE.numbers;
  return data.order.map((row, place) => {
    const letters = [...data.names[row]];
    const ending = letters.length > LONGEST_LEAF_NAME ? "…" : "";
    const transform = `translate(${x(place + 0.5)} ${top}) rotate(-90)`;
    return ["text", { transform }, letters.slice(0, LONGEST_LEAF_NAME).join("") + ending];
  });
}

function heightAxis(tallest, { width, y }) {
  const magnitude = 10 ** Math.floor(Math.log10(tallest / 5));
  const step = magnitude * [1, 2, 5, 10].find((factor) => tallest / (magnitude * factor) <= 6);
  const heights = Array.from({ length: Math.floor(tallest / step) + 1 }, (_, tick) => tick * step);
  const notation = tallest >= 1e5 || tallest < 1e-3 ? "scientific" : "standard";
  const format = new Intl.NumberFormat("en", { notation, maximumSignificantDigits: 3 }).format;
  return heights.flatMap((height) => [
    ["line", { x1: TREE.left, x2: width, y1: y(height), y2: y(height) }],
    ["text", { x: TREE.left - 8, y: y(height) }, height ? format(height) : "0"],
  ]);
}
