// Every row's label as CSV, ready for Excel.

// Without it Excel assumes the local code page, and garbles Chinese.
const BYTE_ORDER_MARK = "\ufeff";

// Always quoted, since some spreadsheets would also start a new cell at a semicolon or a tab.
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** Python has judged the names that it knew. One that was typed here is judged by its start. */
function inertName(cut, name) {
  const known = cut.inertNames[cut.names?.indexOf(name)];
  return known ?? (/^[=+\-@]/.test(name) ? `'${name}` : name);
}

function downloadLabels(store) {
  const { data, cut } = store;
  const hasNames = cut.shown.some((label) => store.givenName(label) !== undefined);
  const names = Array.from({ length: cut.k }, (_, label) => inertName(cut, store.title(label)));
  const lines = data.names.map((name, row) => {
    const label = cut.labelOfRow[row];
    const named = hasNames ? `,${quoted(names[label] ?? "")}` : "";
    return `${quoted(data.inertNames[row] ?? name)},${label}${named}\r\n`;
  });
  const heading = hasNames ? "id,cluster,cluster_name\r\n" : "id,cluster\r\n";
  const file = new Blob([BYTE_ORDER_MARK, heading, lines.join("")], { type: "text/csv" });
  const link = html("a", { href: URL.createObjectURL(file), download: `clusters-k${cut.k}.csv` });
  link.click();
  // The browser may not have started reading the file when click() returns.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
