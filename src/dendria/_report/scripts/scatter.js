// The map of the rows, on a canvas, which takes 100,000 dots where SVG would stall.

const MAP_MARGIN = 24;
const MOST_ROUND_DOTS = 5000;
const POINTER_REACH = 14;
const TURNS = 16;

function fillCircle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

function fillSquare(context, x, y, radius) {
  context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}

class Scatter {
  constructor(data) {
    this.data = data;
    this.canvas = byId("scatter");
    this.extent = [data.x, data.y].map((axis) => axis.reduce((a, b) => Math.max(a, b)));
    this.canvas.addEventListener("pointermove", (event) => this.#nameRowAt(event));
    this.canvas.addEventListener("pointerleave", () => (byId("pointed").hidden = true));
  }

  show(cut) {
    this.cut = cut;
    const context = this.#fitCanvas();
    this.#drawDots(context);
    this.#drawNumbers(context);
    byId("pointed").hidden = true;
  }

  #fitCanvas() {
    const { canvas, data } = this;
    const [across, upwards] = this.extent;
    const width = (this.width = canvas.clientWidth);
    const height = Math.round(width * Math.min(Math.max(upwards / (across || 1), 0.3), 0.6) + 48);
    const density = Math.max(devicePixelRatio, 2); // enough for print
    [canvas.width, canvas.height] = [width * density, height * density];
    const unit = Math.min(
      (width - 2 * MAP_MARGIN) / (across || 1),
      (height - 2 * MAP_MARGIN) / (upwards || 1),
    );
    // A row that was set aside has no place. Nothing is drawn or pointed at where that is NaN.
    this.left = (row) => width / 2 + ((data.x[row] ?? NaN) - across / 2) * unit;
    this.top = (row) => height / 2 - (data.y[row] - upwards / 2) * unit;
    const context = canvas.getContext("2d");
    context.scale(density, density);
    return context;
  }

  #drawDots(context) {
    const { order, colourOf } = this.data;
    const radius = Math.min(Math.max(60 / order.length ** 0.4, 0.7), this.width < 500 ? 3.5 : 5.5);
    context.globalAlpha = order.length > MOST_ROUND_DOTS ? 0.5 : 0.8;
    const drawDot = order.length > MOST_ROUND_DOTS ? fillSquare : fillCircle;
    // The clusters take turns, or the last would bury the others where they overlap.
    for (let turn = 0; turn < TURNS; turn++) {
      for (const { start, size, label } of this.cut.runs.filter((run) => run.size > turn)) {
        context.fillStyle = colourOf(label);
        for (let place = start + turn; place < start + size; place += TURNS) {
          drawDot(context, this.left(order[place]), this.top(order[place]), radius);
        }
      }
    }
  }

  /** Each cluster's number at its mean, so that colour is never the only clue. */
  #drawNumbers(context) {
    Object.assign(context, {
      globalAlpha: 1,
      font: "700 17px system-ui, sans-serif",
      textAlign: "center",
      textBaseline: "middle",
      lineJoin: "round",
      lineWidth: 4,
      strokeStyle: "white",
      fillStyle: "#1c2430",
    });
    const described = new Set(this.cut.described);
    for (const { start, size, label } of this.cut.runs.filter((run) => described.has(run.label))) {
      const rows = this.data.order.slice(start, start + size);
      const mean = (position) => rows.reduce((sum, row) => sum + position(row), 0) / size;
      // Raised a little, or it would hide a cluster of one row.
      const centre = [mean(this.left), mean(this.top) - 12];
      context.strokeText(clusterMark(this.cut, label), ...centre);
      context.fillText(clusterMark(this.cut, label), ...centre);
    }
  }

  #nameRowAt({ offsetX, offsetY }) {
    let [nearest, least] = [null, POINTER_REACH ** 2];
    for (let row = 0; row < this.data.names.length; row++) {
      const square = (this.left(row) - offsetX) ** 2 + (this.top(row) - offsetY) ** 2;
      if (square < least) [nearest, least] = [row, square];
    }
    const tip = byId("pointed");
    tip.hidden = nearest === null;
    if (tip.hidden) return;
    tip.replaceChildren(chip(this.data, this.cut, nearest), this.data.names[nearest]);
    tip.style.left = `${this.left(nearest)}px`;
    tip.style.top = `${this.top(nearest)}px`;
    tip.style.setProperty("--across", this.left(nearest) / this.width);
  }
}
