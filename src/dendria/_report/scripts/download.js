// Every row's label as CSV, ready for Excel.

// Without it Excel assumes the local code page, and garbles Chinese.
const BYTE_ORDER_MARK = "\ufeff";

function downloadLabels(data, cut) {
  const lines = data.names.map((name, row) => {
    // Always quoted, since some spreadsheets would also start a new cell at a semicolon or a tab.
    const text = (data.inertNames[row] ?? name).replaceAll('"', '""');
    return `"${text}",${cut.labelOfRow[row]}\r\n`;
  });
  const file = new Blob([BYTE_ORDER_MARK, "id,cluster\r\n", lines.join("")], { type: "text/csv" });
  const link = html("a", { href: URL.createObjectURL(file), download: `clusters-k${cut.k}.csv` });
  link.click();
  // The browser may not have started reading the file when click() returns.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
