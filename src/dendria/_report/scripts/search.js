// Finding rows by words in their names and cells, whatever their case and accents.

// These have no accent that Unicode would split off.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

function folded(text) {
  const letters = text.normalize("NFKD").toLowerCase();
  return letters.replace(/[\u0300-\u036fßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter] ?? "");
}

/** A test of whether a row holds every word of the query. */
function matcher(data, query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  data.searchTexts ??= data.names.map((name, row) =>
    folded([name, ...data.columns.map((column) => column.cells[row])].join(" ")),
  );
  return (row) => words.every((word) => data.searchTexts[row].includes(word));
}
