// All that the reader has chosen, in one place. Views change it by `update`, and `watch` it.
//
//   k      the cut in view
//   scope  null, a cluster {k, label} of any cut, or a branch {start, size, height}
//   query  the search, which narrows the scope down to the selection
//   row    null, or the one row that is marked
//   names  the names that were typed, by k and then by label

const NOTHING_CHOSEN = { scope: null, query: "", row: null };

class Store {
  #watchers = [];

  constructor(data, k) {
    this.data = data;
    this.fingerprint = document.body.dataset.fingerprint;
    // The tab's history outlives a reload. Unlike local storage, no other file can read it.
    this.state = history.state?.[this.fingerprint] ?? { k, names: {}, ...NOTHING_CHOSEN };
    this.#derive(Object.keys(this.state));
    addEventListener("hashchange", () => this.#remember());
  }

  /** Call `show` now, and whenever one of these parts of the state changes. */
  watch(parts, show) {
    this.#watchers.push({ parts, show });
    show();
  }

  update(change) {
    const changed = Object.keys(change).filter((part) => change[part] !== this.state[part]);
    this.state = { ...this.state, ...change };
    this.#derive(changed);
    for (const { parts, show } of this.#watchers) {
      if (parts.some((part) => changed.includes(part))) show();
    }
    this.#remember();
  }

  choose(scope) {
    this.update({ ...NOTHING_CHOSEN, scope });
  }

  chooseCluster(label) {
    this.choose({ k: this.cut.k, label });
  }

  /** Mark a row. A selection that leaves it out gives way. */
  chooseRow(row) {
    this.update(this.selection.has(row) ? { row } : { ...NOTHING_CHOSEN, row });
  }

  rename(label, name) {
    const { k, names } = this.state;
    this.update({ names: { ...names, [k]: { ...names[k], [label]: name || undefined } } });
  }

  /** The row that was chosen, or the only one that was found. */
  get markedRow() {
    const { rows } = this.selection;
    return this.state.row ?? (this.selection.isActive && rows.length === 1 ? rows[0] : null);
  }

  /** The chosen cluster, if it is one of the cut in view. */
  get chosenLabel() {
    return this.state.scope?.k === this.cut.k ? this.state.scope.label : null;
  }

  /** The name that was typed here or given to the analysis, if any. */
  givenName(label, k = this.cut.k) {
    return this.state.names[k]?.[label] ?? this.data.cuts.find((cut) => cut.k === k).names?.[label];
  }

  /** What stands for a cluster where room is short: its name, or else its number. */
  mark(label) {
    return this.givenName(label) ?? String(label);
  }

  title(label, k = this.cut.k) {
    const { outliers, cluster } = this.data.words;
    return label === OUTLIER ? outliers : (this.givenName(label, k) ?? inWords(cluster, { label }));
  }

  #derive(changed) {
    if (changed.includes("k")) this.cut = cutInto(this.data, this.state.k);
    if (changed.includes("scope") || changed.includes("query")) {
      this.selection = selectionOf(this.data, this.state);
    }
  }

  #remember() {
    try {
      history.replaceState({ [this.fingerprint]: this.state }, "");
    } catch {
      // Browsers refuse this when it comes too often, and in some previews of attachments.
    }
  }
}

/** The rows in the scope that match the query. If nothing is chosen, those are all. */
function selectionOf(data, { scope, query }) {
  const { order, placeOf } = data;
  const [isInScope, matches] = [scopeTest(data, scope), matcher(data, query)];
  const rows = [];
  const before = new Int32Array(order.length + 1); // how many lie left of each place in the tree
  for (let row = 0; row < order.length; row++) {
    if (!isInScope(row) || !matches(row)) continue;
    rows.push(row);
    before[placeOf[row] + 1] = 1;
  }
  const span = [before.indexOf(1) - 1, before.lastIndexOf(1)];
  for (let place = 0; place < order.length; place++) before[place + 1] += before[place];
  const countIn = (start, end) => before[end] - before[start];
  return {
    isActive: scope !== null || query.trim() !== "",
    rows,
    span: rows.length ? span : [0, order.length],
    countIn,
    has: (row) => countIn(placeOf[row], placeOf[row] + 1) > 0,
  };
}

function scopeTest(data, scope) {
  if (scope === null) return () => true;
  if ("label" in scope) {
    const { labelOfRow } = cutInto(data, scope.k);
    return (row) => labelOfRow[row] === scope.label;
  }
  return (row) => data.placeOf[row] >= scope.start && data.placeOf[row] < scope.start + scope.size;
}
