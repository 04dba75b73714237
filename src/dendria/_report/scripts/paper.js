// Wide tables on paper, where nothing scrolls.

const PAPER_WIDTH = 112; // in letters, as are the next two
const WIDEST_PRINTED_COLUMN = 30;
const COLUMN_GAP = 3;

/** Copies of a table that each fit across a sheet, and each begin with its leading columns. */
function splitForPaper(table, nLeading) {
  const lines = [...table.rows];
  const columns = [...lines[0].cells].map((_, column) => column);
  const widths = columns.map((column) => {
    const widest = Math.max(...lines.map((line) => textWidth(line.cells[column].textContent)));
    return Math.min(widest, WIDEST_PRINTED_COLUMN) + COLUMN_GAP;
  });
  const widthOf = (part) => part.reduce((sum, column) => sum + widths[column], 0);
  const leading = columns.slice(0, nLeading);
  const parts = [[...leading]];
  for (const column of columns.slice(nLeading)) {
    if (widthOf(parts.at(-1)) + widths[column] > PAPER_WIDTH) parts.push([...leading]);
    parts.at(-1).push(column);
  }
  return parts.map((part) => {
    const copy = table.cloneNode(true);
    copy.removeAttribute("id");
    for (const line of copy.rows) line.replaceChildren(...part.map((column) => line.cells[column]));
    return copy;
  });
}

function setUpPrinting() {
  addEventListener("beforeprint", () => {
    for (const copies of all(".printed-table")) {
      const { of, leading } = copies.dataset;
      copies.replaceChildren(...splitForPaper(byId(of), Number(leading)));
    }
  });
}
