// Every row's label as CSV, ready for Excel.

// Without it Excel assumes the local code page, and garbles Chinese.
const BYTE_ORDER_MARK = "\ufeff";

// Always quoted, since some spreadsheets would also start a new cell at a semicolon or a tab.
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

function downloadLabels(data, cut) {
  const lines = data.names.map((name, row) => {
    const label = cut.labelOfRow[row];
    const named = cut.names ? `,${quoted(cut.inertNames[label] ?? "")}` : "";
    return `${quoted(data.inertNames[row] ?? name)},${label}${named}\r\n`;
  });
  const heading = cut.names ? "id,cluster,cluster_name\r\n" : "id,cluster\r\n";
  const file = new Blob([BYTE_ORDER_MARK, heading, lines.join("")], { type: "text/csv" });
  const link = html("a", { href: URL.createObjectURL(file), download: `clusters-k${cut.k}.csv` });
  link.click();
  // The browser may not have started reading the file when click() returns.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
