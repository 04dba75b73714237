// Drawing the places in view: the tree, the band of clusters, the heatmap of rows, and the names.
// A branch is as wide as its share of the rows, so the band shows sizes.

const TREE = {
  overview: 6,
  top: 16,
  headroom: 16,
  height: 270,
  marks: 8,
  band: 10,
  numbers: 20,
  strip: 14,
};
const NARROWEST_NAMED_LEAF = 12;
const NARROWEST_OPEN_BRANCH = 8;
const LONGEST_LEAF_NAME = 20;
const [LETTER, BOLD_LETTER] = [6.6, 7.6]; // pixels, on average
const MIXED_COLOUR = "#59636e";

class Dendrogram {
  constructor(store) {
    this.store = store;
    this.svg = byId("dendrogram");
    const { names, strips } = store.data;
    const longest = names.reduce((most, name) => Math.max(most, textWidth(name)), 3);
    this.floor = TREE.top + TREE.headroom + TREE.height;
    this.bandTop = this.floor + TREE.marks;
    this.stripsTop = this.bandTop + TREE.band + TREE.numbers;
    this.namesTop = this.stripsTop + strips.length * TREE.strip + (strips.length ? 6 : 0);
    this.bottom = Math.ceil(this.namesTop + Math.min(longest + 1, LONGEST_LEAF_NAME) * BOLD_LETTER);
    this.strips = this.#make(
      "svg",
      { class: "strips", preserveAspectRatio: "none" },
      ...this.#cells(),
    );
  }

  /** The origin lies where the first place in view begins, with the axis to its left. */
  fit() {
    const outer = Math.max(this.svg.parentElement.clientWidth, NARROWEST_FIGURE);
    const longest = Math.max(0, ...this.store.data.strips.map(({ name }) => textWidth(name)));
    this.margin = clamp(longest * LETTER + 10, 48, Math.min(outer / 4, 130));
    this.width = outer - this.margin;
    this.svg.setAttribute("viewBox", `${-this.margin} 0 ${outer} ${this.bottom}`);
  }

  draw(view) {
    const [from, to] = (this.view = view);
    const pixel = (to - from) / this.width;
    const narrowest = NARROWEST_OPEN_BRANCH * pixel;
    this.branches = branchesInView(this.store.data, view, { pixel, narrowest });
    this.top = topOf(this.branches);
    this.isNamed = 1 / pixel >= NARROWEST_NAMED_LEAF;
    const frame = { y: TREE.top, width: this.width, height: this.bottom - TREE.top };
    const clipped = this.#make(
      "svg",
      { ...frame, viewBox: `0 ${frame.y} ${frame.width} ${frame.height}` },
      this.#layer("branches", this.#strokes()),
      this.#layer("marks", this.#marks()),
      this.#layer("band", this.#band()),
      this.#layer("cut", this.#cutLine()),
      this.#placedStrips(),
      this.#layer("names", this.#names()),
      this.#layer("marked", this.#markedRow()),
    );
    const axis = this.#layer("axis", [...this.#heightAxis(), ...this.#stripNames()]);
    this.svg.replaceChildren(this.#layer("overview", this.#overview()), axis, clipped);
  }

  x(place, [from, to] = this.view) {
    return ((place - from) / (to - from)) * this.width;
  }

  y(height) {
    return Math.max(this.floor - (height / this.top) * TREE.height, 0);
  }

  placeAt(x, [from, to] = this.view) {
    return clamp(from + (x / this.width) * (to - from), from, to - 1e-6);
  }

  #make(...parts) {
    return shape(this.svg, ...parts);
  }

  #layer(name, parts) {
    return this.#make("g", { class: name }, ...parts.map((part) => this.#make(...part)));
  }

  /** One path for all strokes of a kind, which browsers draw far sooner than one for each. */
  #strokes() {
    const { data, cut, selection } = this.store;
    const paths = new Map();
    const add = (kind, branch, owner, d) => {
      const label = cut.labelOfBranch(owner);
      const isLit = selection.countIn(branch.start, branch.start + branch.size) > 0;
      const light = !selection.isActive ? "" : isLit ? "lit" : "dimmed";
      const key = `${label === MIXED ? MIXED_COLOUR : data.colourOf(label)},${kind} ${light}`;
      paths.set(key, (paths.get(key) ?? "") + d);
    };
    for (const branch of this.branches) {
      const { parent, left, right, middle, height, size, isTip } = branch;
      const [x, y] = [this.x(middle), this.y(height)];
      if (parent)
        add("stem", branch, parent, `M${this.x(parent.middle)} ${this.y(parent.height)}H${x}V${y}`);
      if (isTip && size > 1) {
        add(
          "wedge",
          branch,
          branch,
          `M${this.x(left)} ${this.floor}L${x} ${y}L${this.x(right)} ${this.floor}Z`,
        );
      }
    }
    return [...paths].map(([key, d]) => [
      "path",
      { d, color: key.split(",")[0], class: key.split(",")[1] },
    ]);
  }

  /** A line under the selected rows, which shows where they are even if they are folded away. */
  #marks() {
    const { selection } = this.store;
    if (!selection.isActive) return [];
    let d = "";
    for (let x = 0; x < this.width; x += 2) {
      const [start, end] = [Math.floor(this.placeAt(x)), Math.floor(this.placeAt(x + 2)) + 1];
      if (selection.countIn(start, end)) d += `M${x} ${this.floor + TREE.marks / 2}h2`;
    }
    return [["path", { d }]];
  }

  /** The left end, the width and the label of each run of a cluster's rows in a view. */
  #runs(view) {
    const runs = [];
    let paintedTo = 0;
    for (const { start, size, label } of this.store.cut.runs) {
      const [left, right] = [start, start + size].map((end) =>
        Math.min(this.x(end, view), this.width),
      );
      if (right <= paintedTo) continue; // thousands of runs may fall on one pixel
      const x = Math.max(left, 0);
      runs.push({ x, width: Math.max(right - x, 1), label, fill: this.store.data.colourOf(label) });
      paintedTo = x + runs.at(-1).width;
    }
    return runs;
  }

  #band() {
    return this.#runs(this.view).flatMap(({ x, width, label, fill }) => {
      const text = [this.store.mark(label), String(label)].find(
        (text) => textWidth(text) * LETTER + 6 <= width,
      );
      return [
        ["rect", { x, y: this.bandTop, width, height: TREE.band, fill }],
        ...(text ? [["text", { x: x + width / 2, y: this.bandTop + TREE.band + 14 }, text]] : []),
      ];
    });
  }

  /** Where the view lies in the whole tree. */
  #overview() {
    const whole = [0, this.store.data.order.length];
    const [left, right] = this.view.map((place) => this.x(place, whole));
    if (right - left > this.width - 0.5) return [];
    const height = TREE.overview;
    const frame = {
      x: Math.min(left, this.width - 4),
      y: 1,
      width: Math.max(right - left, 3),
      height: height + 4,
    };
    return [
      ...this.#runs(whole).map(({ x, width, fill }) => ["rect", { x, y: 3, width, height, fill }]),
      ["rect", { class: "frame", ...frame }],
    ];
  }

  #cutLine() {
    const { height, caption } = this.store.cut;
    if (height === null || height > this.top) return [];
    const y = this.y(height);
    return [
      ["line", { x1: 0, x2: this.width, y1: y, y2: y }],
      ["text", { x: this.width - 2, y: y - 5 }, caption],
    ];
  }

  #heightAxis() {
    const magnitude = 10 ** Math.floor(Math.log10(this.top / 5));
    const step = magnitude * [1, 2, 5, 10].find((factor) => this.top / (magnitude * factor) <= 6);
    const heights = Array.from(
      { length: Math.floor(this.top / step) + 1 },
      (_, tick) => tick * step,
    );
    return heights.flatMap((height) => [
      ["line", { x1: 0, x2: this.width, y1: this.y(height), y2: this.y(height) }],
      ["text", { x: -6, y: this.y(height) }, formatHeight(height)],
    ]);
  }

  /** The heatmap, with a unit square for each cell. It is made once, and then only stretched. */
  #cells() {
    const paths = new Map();
    this.store.data.strips.forEach(({ shades }, strip) => {
      shades.forEach((shade, place) =>
        paths.set(shade, `${paths.get(shade) ?? ""}M${place} ${strip}h1v1h-1z`),
      );
    });
    return [...paths].map(([shade, d]) => this.#make("path", { d, fill: shadeColour(shade) }));
  }

  #placedStrips() {
    const [[from, to], { length }] = [this.view, this.store.data.strips];
    const frame = { y: this.stripsTop, width: this.width, height: length * TREE.strip };
    return filled(this.strips, { ...frame, viewBox: `${from} 0 ${to - from} ${length}` }, []);
  }

  #stripNames() {
    const room = Math.floor((this.margin - 6) / LETTER);
    return this.store.data.strips.map(({ name }, strip) => {
      const at = { class: "column", x: -6, y: this.stripsTop + (strip + 0.5) * TREE.strip };
      return ["text", at, shortened(name, room), this.#make("title", {}, name)];
    });
  }

  /** Every name if there is room, and otherwise the marked row's. */
  #names() {
    const { data, selection, markedRow } = this.store;
    const [first, end] = [Math.floor(this.view[0]), Math.ceil(this.view[1])];
    if (!this.isNamed && markedRow === null) {
      const at = { class: "hint on-screen", x: this.width / 2, y: this.namesTop + 14 };
      return [["text", at, data.words.zoomForNames]];
    }
    return (this.isNamed ? data.order.slice(first, end) : [markedRow]).map((row) => {
      const light = row === markedRow ? "lit" : selection.has(row) ? "" : "dimmed";
      const at = { class: `name ${light}`, x: this.x(data.placeOf[row] + 0.5), y: this.namesTop };
      return ["text", at, shortened(data.names[row], LONGEST_LEAF_NAME)];
    });
  }

  #markedRow() {
    const { data, markedRow } = this.store;
    if (markedRow === null) return [];
    const width = Math.max(this.x(1) - this.x(0), 4);
    const x = this.x(data.placeOf[markedRow] + 0.5) - width / 2;
    return [
      ["rect", { x, width, y: this.bandTop, height: TREE.band }],
      ["rect", { x, width, y: this.stripsTop, height: data.strips.length * TREE.strip }],
    ];
  }
}
