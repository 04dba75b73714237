"""Every public name of `scipy.cluster.hierarchy` and `scipy.spatial.distance`, in one import.

dendria computes the functions that this file names. Any other is SciPy's own, and needs SciPy.

Examples
--------
>>> from dendria.compat.scipy import linkage, pdist
>>> linkage(pdist([[0], [2], [7]]), "average")
array([[0., 1., 2., 2.],
       [2., 3., 6., 3.]])
"""

from typing import Any

from dendria.compat._distance import cdist as cdist
from dendria.compat._distance import pdist as pdist
from dendria.compat._fallback import scipy_modules, scipys_own
from dendria.compat._hierarchy import average as average
from dendria.compat._hierarchy import centroid as centroid
from dendria.compat._hierarchy import complete as complete
from dendria.compat._hierarchy import cophenet as cophenet
from dendria.compat._hierarchy import cut_tree as cut_tree
from dendria.compat._hierarchy import fclusterdata as fclusterdata
from dendria.compat._hierarchy import linkage as linkage
from dendria.compat._hierarchy import median as median
from dendria.compat._hierarchy import optimal_leaf_ordering as optimal_leaf_ordering
from dendria.compat._hierarchy import single as single
from dendria.compat._hierarchy import ward as ward
from dendria.compat._hierarchy import weighted as weighted

_OWN = (
    *(pdist, cdist, linkage, cophenet, optimal_leaf_ordering, fclusterdata, cut_tree),
    *(single, complete, average, weighted, centroid, median, ward),
)


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name.startswith("_"):
        raise AttributeError(name)
    return scipys_own(name)


def __dir__() -> list[str]:
    theirs = [name for module in scipy_modules() for name in module.__all__]
    return sorted({*theirs, *(function.__name__ for function in _OWN)})
