// The map of the rows, on a canvas, which takes 100,000 dots where SVG would stall.

const MAP_MARGIN = 24;
const MOST_ROUND_DOTS = 5000;
const MOST_OUTLINED_DOTS = 200;
const POINTER_REACH = 16;
const LONGEST_LABEL = 18;
const TURNS = 16;
const [INK, DIMMED_DOT] = ["#1c2430", "#d5dae0"];
// Where a label may stand, in its own widths and heights from its cluster's centre.
const LABEL_STEPS = [
  [0, -0.9],
  [0, 0.9],
  [-0.8, 0],
  [0.8, 0],
  [0, -2],
  [0, 2],
];

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

class Scatter {
  constructor(store) {
    this.store = store;
    this.canvas = byId("scatter");
    this.context = this.canvas.getContext("2d");
    this.canvas.addEventListener("pointermove", (event) => this.#name(this.#rowAt(event)));
    this.canvas.addEventListener("pointerleave", () => this.#name(null));
    this.canvas.addEventListener("click", (event) => {
      const row = this.#rowAt(event);
      if (row === null) store.choose(null);
      else store.chooseRow(row);
    });
    this.#fit();
    store.watch(["k", "names"], () => this.#placeLabels());
    store.watch(["k", "names", "scope", "query", "row"], () => this.#draw());
    onNewWidth(() => {
      this.#fit();
      this.#placeLabels();
      this.#draw();
    });
  }

  #fit() {
    const { x, y } = this.store.data;
    const [across, upwards] = [x, y].map((axis) => axis.reduce((a, b) => Math.max(a, b)));
    const width = (this.width = Math.max(this.canvas.clientWidth, NARROWEST_FIGURE));
    const [flattest, tallest] = width < 500 ? [0.7, 1] : [0.3, 0.55];
    const height = (this.height = Math.round(
      width * clamp(upwards / (across || 1), flattest, tallest) + 48,
    ));
    const density = Math.max(devicePixelRatio, 2); // enough for print
    [this.canvas.width, this.canvas.height] = [width * density, height * density];
    this.context.scale(density, density);
    const unit = Math.min(
      (width - 2 * MAP_MARGIN) / (across || 1),
      (height - 2 * MAP_MARGIN) / (upwards || 1),
    );
    this.left = (step) => width / 2 + (step - across / 2) * unit;
    this.top = (step) => height / 2 - (step - upwards / 2) * unit;
    // A row that was set aside has no place. Nothing is drawn or pointed at where that is NaN.
    this.lefts = Float32Array.from(x, (step) => this.left(step ?? NaN));
    this.tops = Float32Array.from(y, this.top);
  }

  #draw() {
    const { context, store } = this;
    const { data, cut, selection, markedRow } = store;
    const radiusFor = (count) => clamp(60 / count ** 0.4, 0.7, this.width < 500 ? 3.5 : 5.5);
    const colourOf = (row) => data.colourOf(cut.labelOfRow[row]);
    context.clearRect(0, 0, this.width, this.height);
    if (selection.isActive)
      this.#drawDots(data.order, radiusFor(data.order.length), () => DIMMED_DOT);
    const rows = selection.isActive ? data.order.filter(selection.has) : data.order;
    const isOutlined = selection.isActive && rows.length <= MOST_OUTLINED_DOTS;
    this.#drawDots(rows, radiusFor(rows.length), colourOf, isOutlined);
    if (markedRow !== null) this.#drawDots([markedRow], 8, colourOf, true);
    for (const label of byId("map-labels").children) {
      label.setAttribute("aria-pressed", Number(label.value) === store.chosenLabel);
    }
    this.#name(null);
  }

  #drawDots(rows, radius, colourOf, isOutlined = false) {
    const { context, lefts, tops } = this;
    const areRound = rows.length <= MOST_ROUND_DOTS;
    Object.assign(context, {
      globalAlpha: isOutlined ? 1 : areRound ? 0.8 : 0.5,
      strokeStyle: INK,
    });
    let colour;
    // The clusters take turns, or the last would bury the others where they overlap.
    for (let turn = 0; turn < TURNS; turn++) {
      for (let at = turn; at < rows.length; at += TURNS) {
        const row = rows[at];
        if (colourOf(row) !== colour) context.fillStyle = colour = colourOf(row);
        if (!areRound) {
          context.fillRect(lefts[row] - radius, tops[row] - radius, 2 * radius, 2 * radius);
          continue;
        }
        context.beginPath();
        context.arc(lefts[row], tops[row], radius, 0, 2 * Math.PI);
        context.fill();
        if (isOutlined) context.stroke();
      }
    }
  }

  /** Each cluster's name near its centre, so that colour is not the only clue, as far as they fit. */
  #placeLabels() {
    const { store } = this;
    const labels = store.cut.centres.map(([value]) => {
      const style = `--colour: ${store.data.colourOf(value)}`;
      const attributes = { value, style, "aria-label": store.title(value) };
      const label = html("button", attributes, shortened(store.mark(value), LONGEST_LABEL));
      label.addEventListener("click", () => store.chooseCluster(value));
      return label;
    });
    byId("map-labels").replaceChildren(...labels);
    const sizes = labels.map((label) => ({
      width: label.offsetWidth + 4,
      height: label.offsetHeight + 3,
    }));
    const taken = [];
    store.cut.centres.forEach(([, across, upwards], at) => {
      const { width, height } = sizes[at];
      const boxes = LABEL_STEPS.map(([right, down]) => ({
        x: clamp(this.left(across) + right * width, width / 2, this.width - width / 2),
        y: clamp(this.top(upwards) + down * height, height / 2, this.height - height / 2),
        ...sizes[at],
      }));
      const free = boxes.find((box) => !taken.some((other) => overlap(box, other)));
      if (!free) return labels[at].remove();
      taken.push(free);
      this.#put(labels[at], free.x, free.y);
    });
  }

  /** By shares of the map, which hold on paper too. */
  #put(element, x, y) {
    element.style.setProperty("--across", x / this.width);
    element.style.setProperty("--down", y / this.height);
  }

  #rowAt({ offsetX, offsetY }) {
    let [nearest, least] = [null, POINTER_REACH ** 2];
    for (let row = 0; row < this.lefts.length; row++) {
      const square = (this.lefts[row] - offsetX) ** 2 + (this.tops[row] - offsetY) ** 2;
      if (square < least) [nearest, least] = [row, square];
    }
    return nearest;
  }

  /** Name the row that is pointed at, or else the marked one. */
  #name(pointed) {
    const { data, cut, markedRow } = this.store;
    const [row, tip] = [pointed ?? markedRow, byId("pointed")];
    tip.hidden = row === null || data.x[row] === null;
    if (tip.hidden) return;
    tip.replaceChildren(chip(this.store, cut.labelOfRow[row]), data.names[row]);
    this.#put(tip, this.lefts[row], this.tops[row]);
  }
}
