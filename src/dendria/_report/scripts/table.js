// The table of the selected rows. Only one page of it is ever in the document.

const PAGE_LENGTH = 20;

class RowTable {
  constructor(store) {
    this.store = store;
    this.table = byId("row-table");
    onPress("previous", () => this.#list(this.first - PAGE_LENGTH));
    onPress("next", () => this.#list(this.first + PAGE_LENGTH));
    store.watch(["scope", "query"], () => this.#list(0));
    store.watch(["k", "names"], () => this.#list(this.first));
    store.watch(["row"], () => this.#turnToMarkedRow());
  }

  #list(first) {
    const { data, selection } = this.store;
    this.first = first;
    this.rows = selection.rows.slice(first, first + PAGE_LENGTH);
    const [from, to, total] = [first + 1, first + this.rows.length, selection.rows.length];
    this.table.tBodies[0].replaceChildren(...this.rows.map((row) => this.#line(row)));
    const counts = { first: formatCount(from), last: formatCount(to), total: formatCount(total) };
    byId("listed").textContent = total ? inWords(data.words.listed, counts) : data.words.noMatch;
    setAvailable(byId("previous"), first > 0);
    setAvailable(byId("next"), to < total);
    this.#mark();
  }

  #turnToMarkedRow() {
    const at = this.store.selection.rows.indexOf(this.store.state.row);
    const first = at - (at % PAGE_LENGTH);
    if (at >= 0 && first !== this.first) this.#list(first);
    else this.#mark(); // the lines stay, since one of them may have the focus
  }

  #mark() {
    this.rows.forEach((row, at) => {
      this.table.tBodies[0].rows[at].setAttribute("aria-current", row === this.store.markedRow);
    });
  }

  #line(row) {
    const { store } = this;
    const cells = store.data.columns.map((column) =>
      html("td", column.isNumber ? { class: "number" } : {}, column.cells[row]),
    );
    const name = html("th", { scope: "row" }, html("button", {}, store.data.names[row]));
    const line = html(
      "tr",
      {},
      name,
      html("td", {}, chip(store, store.cut.labelOfRow[row])),
      ...cells,
    );
    line.addEventListener("click", () =>
      store.update({ row: row === store.state.row ? null : row }),
    );
    return line;
  }
}
