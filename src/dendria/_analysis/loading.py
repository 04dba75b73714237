"""Opening what was saved."""

from dendria._analysis.placing import WORDS
from dendria._analysis.result import Analysis
from dendria._analysis.storage import restored_choices, restored_data
from dendria._results.archive import FilePath, open_archive, require
from dendria._results.saving import restored_tree
from dendria._results.tree import Tree


def load(path: FilePath) -> Tree | Analysis:
    """Open a file from `Tree.save` or `Analysis.save`. Nothing in it is ever run.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    Tree or Analysis

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import dendria as dn
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "tree.dendria")
    ...     dn.agnes([0, 2, 7]).save(path)
    ...     dn.load(path)
    <Tree: average linkage on euclidean distances, 3 rows, height 6>
    """
    with open_archive(path) as stored:
        tree = Tree(*restored_tree(stored["tree"]))
        if "analysis" not in stored:
            return tree
        parts = stored["analysis"]
        data, reasons = restored_data(parts["data"], tree.ids), tuple(parts.get("set_aside", ()))
        require(len(reasons) == len(tree.recipe.set_aside) and set(reasons) <= WORDS.keys())
        analysis = Analysis(restored_choices(parts["choices"], tree, data), tree, data, reasons)
        require(len(analysis.clusters) == len(tree))
        return analysis
