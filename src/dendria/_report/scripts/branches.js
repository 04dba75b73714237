// Walking the tree, whose merges payload.py lists in preorder.
// A branch is the run of `size` places from `start`. A place is a row's position among the leaves.

function branchAt(data, merge, start, size) {
  return { merge, start, size, height: size > 1 ? data.heights[merge] : 0 };
}

const rootOf = (data) => branchAt(data, 0, 0, data.order.length);

function partsOf(data, { merge, start, size }) {
  if (size === 1) return [];
  const left = data.leftSizes[merge];
  return [
    branchAt(data, merge + 1, start, left),
    branchAt(data, merge + left, start + left, size - left),
  ];
}

/** The smallest branch that holds these places, and the one above it. */
function branchOver(data, [from, to]) {
  const holds = ({ start, size }) => start <= from && to <= start + size;
  let [branch, parent] = [rootOf(data), null];
  for (let part; (part = partsOf(data, branch).find(holds));) [branch, parent] = [part, branch];
  return { branch, parent };
}

/**
 * The tree of the places in view, parents first, with no more detail than pixels can show.
 * Each branch gets the ends of what is seen of it, and its `parent`. Those that end it are `isTip`.
 */
function branchesInView(data, [from, to], { pixel, narrowest }) {
  const seen = ({ start, size }) => Math.min(start + size, to) - Math.max(start, from);
  const found = [];
  const waiting = [[rootOf(data), null]];
  while (waiting.length) {
    let [branch, parent] = waiting.pop();
    // Merges that together add under a pixel are passed over, so a long chain stays quick to draw.
    const least = seen(branch) - Math.min(pixel, seen(branch) / 4);
    const holdsNearlyAll = (part) => seen(part) > least;
    for (let part; (part = partsOf(data, branch).find(holdsNearlyAll));) branch = part;

    const [left, right] = [Math.max(branch.start, from), Math.min(branch.start + branch.size, to)];
    const isTip = branch.size === 1 || branch.size < narrowest;
    const drawn = { ...branch, left, right, middle: (left + right) / 2, parent, isTip };
    found.push(drawn);
    const parts = isTip ? [] : partsOf(data, branch).filter((part) => seen(part) > 0);
    waiting.push(...parts.map((part) => [part, drawn]));
  }
  return found;
}

/** The height to draw up to. Merges that lie mostly outside the view would flatten the others. */
function topOf(branches) {
  const tallest = (some) => Math.max(0, ...some.map((branch) => branch.height));
  const inside = branches.filter(({ left, right, size }) => right - left >= size / 2);
  return tallest(inside) || tallest(branches) || 1;
}
