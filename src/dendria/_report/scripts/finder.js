// The bar above the linked views: the search, the choice of a cluster, and what is selected.

const OTHER_SCOPE = "other";

function scopeName(store) {
  const { scope } = store.state;
  const { branch, ofOtherCut } = store.data.words;
  if (!("label" in scope)) return inWords(branch, { height: formatHeight(scope.height) });
  const cluster = store.title(scope.label, scope.k);
  return scope.k === store.cut.k ? cluster : inWords(ofOtherCut, { cluster, k: scope.k });
}

function rowName(store, row) {
  const cluster = store.title(store.cut.labelOfRow[row]);
  return inWords(store.data.words.rowInCluster, { name: store.data.names[row], cluster });
}

function selectionInWords(store) {
  const { data, selection, markedRow } = store;
  const [scope, query] = [store.state.scope, store.state.query.trim()];
  const counts = {
    some: formatCount(selection.rows.length),
    total: formatCount(data.names.length),
  };
  const parts = [
    markedRow !== null && rowName(store, markedRow),
    scope && scopeName(store),
    query && inWords(data.words.matching, { query }),
    selection.isActive && inWords(data.words.selected, counts),
  ];
  return parts.filter(Boolean).join(" · ");
}

function listScopes(store) {
  const { cut, state, chosenLabel } = store;
  const options = cut.shown.map((label) => new Option(store.title(label), label));
  const isOther = state.scope !== null && !cut.shown.includes(chosenLabel);
  if (isOther) options.unshift(new Option(scopeName(store), OTHER_SCOPE));
  byId("only").replaceChildren(new Option(store.data.words.allClusters, ""), ...options);
  byId("only").value = isOther ? OTHER_SCOPE : (chosenLabel ?? "");
}

function setUpFinder(store) {
  const [search, only] = [byId("search"), byId("only")];
  search.addEventListener("input", () => store.update({ query: search.value, row: null }));
  only.addEventListener("change", () => {
    if (only.value === OTHER_SCOPE) return;
    const scope = only.value === "" ? null : { k: store.cut.k, label: Number(only.value) };
    store.update({ scope, row: null });
  });
  onPress("clear", () => store.choose(null));

  store.watch(["k", "scope", "names"], () => listScopes(store));
  store.watch(["k", "scope", "query", "row", "names"], () => {
    // Setting the same text would break off the composing of a Chinese character.
    if (search.value !== store.state.query) search.value = store.state.query;
    const said = selectionInWords(store);
    byId("selection").textContent = byId("selection").title = said || store.data.words.noSelection;
    byId("selection").classList.toggle("active", said !== "");
    for (const line of all(".printed-selection")) line.textContent = said;
    setAvailable(byId("clear"), said !== "");
  });
}
