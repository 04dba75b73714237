// Wiring the controls to the views. The scripts are joined into one module, of which this is the end.

function firstInView() {
  const landmarks = [...document.querySelectorAll("h2, figure")];
  const covered = document.querySelector(".toolbar").offsetHeight;
  return landmarks.find((part) => part.getBoundingClientRect().bottom > covered);
}

/** Phones also report a resize whenever their address bar slides away. */
function onNewWidth(redraw) {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) redraw();
    width = innerWidth;
  });
}

function start(data) {
  const picker = byId("k");
  const [scatter, table] = [new Scatter(data), new RowTable(data)];
  let cut;

  function show(k) {
    cut = cutInto(data, Number(k));
    picker.value = k;
    byId("fewer").disabled = picker.selectedIndex === 0;
    byId("more").disabled = picker.selectedIndex === picker.length - 1;
    for (const part of document.querySelectorAll("[data-k]")) part.hidden = part.dataset.k !== k;
    for (const bar of document.querySelectorAll(".k-chart button")) {
      bar.setAttribute("aria-pressed", bar.dataset.pick === k);
    }
    drawTree(data, cut);
    scatter.show(cut);
    table.show(cut);
  }

  /** Sections above change their length with k, which must not move what the reader is looking at. */
  function showInPlace(k, anchor = firstInView()) {
    const before = anchor?.getBoundingClientRect().top;
    show(k);
    if (anchor && scrollY > 0) scrollBy(0, anchor.getBoundingClientRect().top - before);
  }

  const step = (by) => showInPlace(picker.options[picker.selectedIndex + by].value);
  picker.addEventListener("change", () => showInPlace(picker.value));
  byId("fewer").addEventListener("click", () => step(-1));
  byId("more").addEventListener("click", () => step(1));
  byId("download").addEventListener("click", () => downloadLabels(data, cut));
  for (const button of document.querySelectorAll("[data-pick]")) {
    const anchor = button.closest("figure, section");
    button.addEventListener("click", () => showInPlace(button.dataset.pick, anchor));
  }

  show(picker.value);
  onNewWidth(() => {
    drawTree(data, cut);
    scatter.show(cut);
  });
  for (const controls of document.querySelectorAll("fieldset")) controls.disabled = false;
}

start(await loadData());
