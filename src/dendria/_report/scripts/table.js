// The table of rows. Only one page of it is ever in the document.

const PAGE_LENGTH = 20;

class RowTable {
  constructor(data) {
    this.data = data;
    byId("search").addEventListener("input", () => this.#filter());
    byId("only").addEventListener("change", () => this.#filter());
    byId("previous").addEventListener("click", () => this.#list(this.first - PAGE_LENGTH));
    byId("next").addEventListener("click", () => this.#list(this.first + PAGE_LENGTH));
  }

  show(cut) {
    this.cut = cut;
    // A number means another cluster in another cut, so the filter starts afresh.
    const labels = [...cut.described, ...(cut.labelOfRow.includes(OUTLIER) ? [OUTLIER] : [])];
    byId("only").replaceChildren(
      new Option(this.data.words.allClusters, ""),
      ...labels.map((label) => new Option(clusterName(this.data, cut, label), label)),
    );
    this.#filter();
  }

  /** Keep the rows of the chosen cluster that hold every word of the search. */
  #filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const only = byId("only").value;
    const texts = words.length ? this.#searchTexts() : [];
    this.found = [];
    this.cut.labelOfRow.forEach((label, row) => {
      const isInCluster = only === "" || label === Number(only);
      if (isInCluster && words.every((word) => texts[row].includes(word))) this.found.push(row);
    });
    this.#list(0);
  }

  #searchTexts() {
    const { names, columns } = this.data;
    this.texts ??= names.map((name, row) =>
      [name, ...columns.map((column) => column.cells[row])].join(" ").toLowerCase(),
    );
    return this.texts;
  }

  #list(first) {
    this.first = first;
    const rows = this.found.slice(first, first + PAGE_LENGTH);
    const [from, to, total] = [first + 1, first + rows.length, this.found.length];
    byId("row-table").tBodies[0].replaceChildren(...rows.map((row) => this.#line(row)));
    const { listed, noMatch } = this.data.words;
    const counts = { first: formatCount(from), last: formatCount(to), total: formatCount(total) };
    byId("listed").textContent = total ? inWords(listed, counts) : noMatch;
    byId("previous").disabled = first === 0;
    byId("next").disabled = to === total;
  }

  #line(row) {
    const cells = this.data.columns.map((column) =>
      html("td", column.isNumber ? { class: "number" } : {}, column.cells[row]),
    );
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, this.data.names[row]),
      html("td", {}, chip(this.data, this.cut, row)),
      ...cells,
    );
  }
}
