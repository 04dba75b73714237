// The clusters column by column, as comparison.py worked them out: means, and histograms.

const FIRST_HISTOGRAMS = 6;
const DARK_SHADE = 0.7;

function meansLine({ name, level, texts, shades }) {
  const heading = html(
    "th",
    { scope: "row" },
    name,
    ...(level ? [" ", html("small", {}, level)] : []),
  );
  const cells = texts.slice(0, -1).map((text, at) => {
    const ink = Math.abs(shades[at]) > DARK_SHADE ? "white" : "inherit";
    return html("td", { style: `background: ${shadeColour(shades[at])}; color: ${ink}` }, text);
  });
  return html("tr", {}, heading, ...cells, html("td", { class: "overall" }, texts.at(-1)));
}

function drawMeans(store) {
  const { tHead, tBodies } = byId("means");
  const headings = store.cut.shown.map((label) => chip(store, label, store.title(label)));
  const cells = [...headings, store.data.words.allRows].map((text) =>
    html("th", { scope: "col" }, text),
  );
  tHead.replaceChildren(html("tr", {}, html("td"), ...cells));
  tBodies[0].replaceChildren(...store.cut.means.map(meansLine));
}

function bars(counts, colour, gap) {
  const svg = byId("dendrogram");
  const tallest = Math.max(...counts);
  const outlines = counts.map((count, bin) =>
    count ? `M${bin + gap} 1v${-Math.max(count / tallest, 0.05)}h${1 - 2 * gap}V1` : "",
  );
  const frame = { viewBox: `0 0 ${counts.length} 1`, preserveAspectRatio: "none", role: "img" };
  const title = shape(svg, "title", {}, counts.map(formatCount).join(" · "));
  return shape(
    svg,
    "svg",
    frame,
    title,
    shape(svg, "path", { d: outlines.join(""), fill: colour }),
  );
}

function histogram(store, { column, counts }) {
  const { name, isAmount, ticks } = store.data.axes[column];
  const lines = store.cut.shown.flatMap((label, at) => [
    chip(store, label),
    bars(counts[at], store.data.colourOf(label), isAmount ? 0.05 : 0.2),
  ]);
  const texts = ticks.map((tick) => html("span", { title: tick }, tick));
  const axis = html("div", { class: isAmount ? "ticks" : "ticks levels" }, ...texts);
  return html("div", { class: "histogram" }, html("h4", {}, name), ...lines, axis);
}

function drawHistograms(store) {
  const more = byId("more-histograms");
  const drawn = (...range) =>
    store.cut.histograms.slice(...range).map((each) => histogram(store, each));
  byId("histograms").replaceChildren(...drawn(0, FIRST_HISTOGRAMS));
  more.hidden = store.cut.histograms.length <= FIRST_HISTOGRAMS;
  more.lastElementChild.replaceChildren(...(more.open ? drawn(FIRST_HISTOGRAMS) : []));
}

function setUpHeatmap(store) {
  const ramp = [-1, -0.5, 0, 0.5, 1].map(shadeColour);
  for (const key of all(".shades i")) key.style.background = `linear-gradient(to right, ${ramp})`;
  if (!byId("heatmap")) return;
  byId("more-histograms").addEventListener("toggle", () => drawHistograms(store));
  store.watch(["k", "names"], () => {
    drawMeans(store);
    drawHistograms(store);
  });
}
