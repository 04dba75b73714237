// Moving about in the tree by mouse, touch and keyboard. d3-zoom holds the view.

const FEWEST_IN_VIEW = 6;
const OPENING_MARGIN = 0.06; // of a branch's width, on each side
const BRANCH_REACH = 8; // pixels above a crossbar at which a click still hits it
const MOVE_MS = 300;

class TreeView {
  constructor(store) {
    this.store = store;
    this.nRows = store.data.order.length;
    this.view = [0, this.nRows];
    this.picture = new Dendrogram(store);
    this.svg = d3.select(this.picture.svg);
    this.zoom = d3
      .zoom()
      .scaleExtent([1, Math.max(this.nRows / FEWEST_IN_VIEW, 1)])
      .clickDistance(4)
      .touchable(true)
      .filter((event) => (event.type === "wheel" ? event.ctrlKey || event.metaKey : !event.button))
      .wheelDelta(({ deltaY, deltaMode }) => clamp(-deltaY * (deltaMode ? 0.2 : 0.02), -0.6, 0.6))
      .on("zoom", ({ transform }) => this.#follow(transform));
    this.svg.call(this.zoom).on("dblclick.zoom", null);
    this.#listen();
    this.#fit();
    onNewWidth(() => this.#fit());
    store.watch(["k", "names", "scope", "query", "row"], () => this.picture.draw(this.view));
    store.watch(["scope", "query"], () => this.#openSelection());
    store.watch(["row"], () => this.#revealRow());
  }

  #listen() {
    this.svg.on("click", (event) => this.#chooseAt(...d3.pointer(event)));
    this.svg.on("keydown", (event) => this.#obey(event));
    this.svg.on("wheel.pan", (event) => {
      if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      event.preventDefault();
      this.#pan(event.deltaX);
    });
    leaveScrollingToThePage(this.picture.svg.parentElement);
    onPress("zoom-in", () => this.#zoomBy(2));
    onPress("zoom-out", () => this.#zoomBy(1 / 2));
    onPress("whole-tree", () => this.#show([0, this.nRows]));
  }

  #fit() {
    this.picture.fit();
    const extent = [
      [0, 0],
      [this.picture.width, 1],
    ];
    this.zoom.extent(extent).translateExtent(extent);
    this.svg.call(this.zoom.transform, this.#transformFor(this.view));
  }

  #follow({ x, k }) {
    const size = Math.min(this.nRows / k, this.nRows);
    const from = clamp((-x / this.picture.width) * size, 0, this.nRows - size);
    this.view = [from, Math.min(from + size, this.nRows)];
    this.picture.draw(this.view);
    const counts = { some: formatCount(Math.round(size)), total: formatCount(this.nRows) };
    byId("in-view").textContent = inWords(this.store.data.words.inView, counts);
    setAvailable(byId("zoom-in"), k < this.zoom.scaleExtent()[1] - 1e-6);
    for (const id of ["zoom-out", "whole-tree"]) setAvailable(byId(id), k > 1 + 1e-6);
  }

  #transformFor([from, to], fewest = FEWEST_IN_VIEW) {
    const size = Math.min(Math.max(to - from, fewest), this.nRows);
    const start = clamp((from + to - size) / 2, 0, this.nRows - size);
    return d3.zoomIdentity
      .translate((-start / size) * this.picture.width, 0)
      .scale(this.nRows / size);
  }

  /** The drawing, on which a change of view then glides, unless nobody sees or wants that. */
  #moving() {
    const { top, bottom } = this.picture.svg.getBoundingClientRect();
    const isStill =
      bottom < 0 || top > innerHeight || matchMedia("(prefers-reduced-motion)").matches;
    return isStill ? this.svg : this.svg.transition().duration(MOVE_MS);
  }

  #show(span, fewest) {
    this.#moving().call(this.zoom.transform, this.#transformFor(span, fewest));
  }

  #zoomBy(factor) {
    this.svg.call(this.zoom.scaleBy, factor); // at once, so that quick presses add up
  }

  #pan(pixels) {
    this.svg.call(this.zoom.translateBy, -pixels / d3.zoomTransform(this.picture.svg).k, 0);
  }

  /** So many rows are the most that are all named. */
  get #named() {
    return Math.floor(this.picture.width / (NARROWEST_NAMED_LEAF + 2));
  }

  #openSelection() {
    const [from, to] = this.store.selection.span;
    const margin = (to - from) * OPENING_MARGIN;
    this.#show([from - margin, to + margin], this.store.state.query ? this.#named : FEWEST_IN_VIEW);
  }

  #revealRow() {
    const { row } = this.store.state;
    if (row === null) return;
    const [place, [from, to]] = [this.store.data.placeOf[row], this.view];
    const isReadable = this.picture.isNamed && from <= place + 0.5 && place + 0.5 <= to;
    this.#show(isReadable ? this.view : [place, place + 1], isReadable ? 0 : this.#named);
  }

  #chooseAt(x, y) {
    const { picture, store } = this;
    if (x < 0) return;
    if (y < TREE.top) {
      const place = picture.placeAt(x, [0, this.nRows]);
      return this.#show([place, place], this.view[1] - this.view[0]);
    }
    const place = picture.placeAt(x);
    const row = store.data.order[Math.floor(place)];
    if (y >= picture.stripsTop) return store.chooseRow(row);
    if (y >= picture.floor) return store.chooseCluster(store.cut.labelOfRow[row]);
    const isOver = ({ left, right, height }) =>
      left <= place && place < right && picture.y(height) - BRANCH_REACH <= y;
    const branch = picture.branches.findLast(isOver);
    if (branch) this.#choose(branch);
  }

  #choose({ start, size, height }) {
    if (size === 1) this.store.chooseRow(this.store.data.order[start]);
    else this.store.choose(size === this.nRows ? null : { start, size, height });
  }

  #obey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { data, markedRow, selection } = this.store;
    const place = data.placeOf[markedRow];
    const { branch, parent } = branchOver(
      data,
      markedRow === null ? selection.span : [place, place + 1],
    );
    const [left, right] = partsOf(data, branch);
    const go = (next) => next && this.#choose(next);
    const stride = this.picture.width / 4;
    const action = {
      ArrowLeft: () => (event.shiftKey ? this.#pan(-stride) : go(left)),
      ArrowRight: () => (event.shiftKey ? this.#pan(stride) : go(right)),
      ArrowUp: () => go(parent),
      Escape: () => this.store.choose(null),
      "+": () => this.#zoomBy(2),
      "=": () => this.#zoomBy(2),
      "-": () => this.#zoomBy(1 / 2),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

/** d3-zoom would take every move of a finger. One that goes up or down must scroll the page. */
function leaveScrollingToThePage(parent) {
  let origin, isScroll;
  const early = { capture: true, passive: true };
  parent.addEventListener(
    "touchstart",
    ({ touches }) => ([origin, isScroll] = [touches[0], null]),
    early,
  );
  parent.addEventListener(
    "touchmove",
    (event) => {
      const [{ clientX, clientY }, second] = event.touches;
      isScroll ??=
        !second && Math.abs(clientY - origin.clientY) > Math.abs(clientX - origin.clientX);
      if (isScroll) event.stopPropagation();
    },
    early,
  );
}
