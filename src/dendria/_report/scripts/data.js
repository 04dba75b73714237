// The data that payload.py packed, and each row's label under a cut.

const OUTLIER = -1;
const MIXED = -2; // the label of a branch that holds rows of several clusters

async function unpack(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = characters.charCodeAt(place);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function loadData() {
  const payload = JSON.parse(document.getElementById("payload").textContent);
  const core = await unpack(payload.core);
  const columns = await Promise.all(
    payload.columns.map(async (column) => ({ ...column, cells: await unpack(column.cells) })),
  );
  const placeOf = new Int32Array(core.order.length);
  core.order.forEach((row, place) => (placeOf[row] = place));
  return { ...core, columns, placeOf, colourOf: (label) => core.colours[label - OUTLIER] };
}

/** The cut into k clusters: its runs along the tree's leaves, and the label of each row. */
function cutInto(data, k) {
  const { starts, labels, ...cut } = data.cuts.find((cut) => cut.k === k);
  const runs = starts.map((start, run) => ({
    start,
    size: (starts[run + 1] ?? data.order.length) - start,
    label: labels[run],
  }));
  const labelOfRow = new Int32Array(data.order.length);
  const runAt = new Int32Array(data.order.length);
  runs.forEach(({ start, size, label }, run) => {
    runAt.fill(run, start, start + size);
    for (let place = start; place < start + size; place++) labelOfRow[data.order[place]] = label;
  });
  const labelOfBranch = ({ start, size }) =>
    runAt[start] === runAt[start + size - 1] ? labels[runAt[start]] : MIXED;
  return { ...cut, runs, labelOfRow, labelOfBranch };
}

/** A wording of `data.words`, with the values that only the page knows. */
function inWords(wording, values) {
  return wording.replace(/\{(\w+)\}/g, (_, field) => values[field]);
}
