// The clusters' cards: opening a cluster in the tree, and renaming it.

const LONGEST_NAME = 80;

function askForName(store, label, card) {
  const [heading, button] = [card.querySelector("h3"), card.querySelector(".rename")];
  const input = html("input", {
    maxlength: LONGEST_NAME,
    "aria-label": inWords(store.data.words.newName, { cluster: store.title(label) }),
    value: store.givenName(label) ?? "",
    placeholder: store.title(label),
  });
  const isTaken = (name) =>
    store.cut.shown.some((other) => other !== label && store.title(other) === name);

  function close(isKept) {
    input.onblur = null;
    const name = input.value.trim();
    if (isKept && !isTaken(name)) store.rename(label, name);
    input.remove();
    heading.hidden = false;
  }

  input.onblur = () => close(true);
  input.oninput = () => {
    input.setCustomValidity(isTaken(input.value.trim()) ? store.data.words.nameTaken : "");
  };
  input.onkeydown = ({ key, isComposing }) => {
    if (isComposing || !(key === "Escape" || (key === "Enter" && input.reportValidity())))
      return true;
    close(key === "Enter");
    button.focus();
    return false; // or the same Enter would press the button
  };
  heading.hidden = true;
  heading.after(input);
  input.focus();
  input.select();
}

function setUpCards(store) {
  for (const card of all(".card")) {
    const label = Number(card.dataset.cluster);
    card.querySelector(".rename").addEventListener("click", () => askForName(store, label, card));
    card.querySelector(".open").addEventListener("click", () => {
      store.chooseCluster(label);
      byId("tree").scrollIntoView();
      byId("dendrogram").focus({ preventScroll: true });
    });
  }
  store.watch(["k", "names"], () => {
    for (const name of all(`[data-k="${store.cut.k}"] [data-name]`)) {
      name.dataset.first ??= name.textContent;
      name.textContent = store.givenName(name.dataset.name) ?? name.dataset.first;
    }
  });
}
