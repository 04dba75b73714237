// Choosing k, and starting the views. The scripts are joined into one module, which ends here.

function firstInView() {
  const covered = document.querySelector(".toolbar").offsetHeight;
  return all("h2, figure").find((part) => part.getBoundingClientRect().bottom > covered);
}

function setUpPicker(store) {
  const picker = byId("k");

  /** Sections above change their length with k, which must not move what the reader is looking at. */
  function showInPlace(k, anchor = firstInView()) {
    const before = anchor?.getBoundingClientRect().top;
    store.update({ k: Number(k) });
    markWhatScrolls();
    if (anchor && scrollY > 0) scrollBy(0, anchor.getBoundingClientRect().top - before);
  }

  const step = (by) => showInPlace(picker.options[picker.selectedIndex + by].value);
  picker.addEventListener("change", () => showInPlace(picker.value));
  onPress("fewer", () => step(-1));
  onPress("more", () => step(1));
  for (const button of all("[data-pick]")) {
    const anchor = button.closest("figure, section");
    button.addEventListener("click", () => showInPlace(button.dataset.pick, anchor));
  }
  store.watch(["k"], () => {
    const k = (picker.value = String(store.cut.k));
    setAvailable(byId("fewer"), picker.selectedIndex > 0);
    setAvailable(byId("more"), picker.selectedIndex < picker.length - 1);
    for (const part of all("[data-k]")) part.hidden = part.dataset.k !== k;
    for (const bar of all(".k-chart button"))
      bar.setAttribute("aria-pressed", bar.dataset.pick === k);
  });
}

/** Phones hide their scroll bars, so what is too wide says so, and fades out where it goes on. */
function markWhatScrolls() {
  for (const box of all(".scrolls, nav")) {
    box.classList.toggle("too-wide", box.scrollWidth > box.clientWidth + 1);
    box.classList.toggle("goes-on", box.scrollWidth > box.clientWidth + box.scrollLeft + 1);
  }
}

function setUpScrollHints() {
  const observer = new ResizeObserver(() => requestAnimationFrame(markWhatScrolls));
  for (const box of all(".scrolls")) {
    box.before(byId("scroll-hint").content.cloneNode(true));
    observer.observe(box.firstElementChild);
  }
  for (const box of all(".scrolls, nav")) box.addEventListener("scroll", markWhatScrolls);
  onNewWidth(markWhatScrolls);
  markWhatScrolls();
}

const store = new Store(await loadData(), Number(byId("k").value));
setUpPicker(store);
setUpCards(store);
setUpHeatmap(store);
setUpFinder(store);
new TreeView(store);
new Scatter(store);
new RowTable(store);
setUpScrollHints();
setUpPrinting();
onPress("download", () => downloadLabels(store));
for (const controls of all("fieldset")) controls.disabled = false;
