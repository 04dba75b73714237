"""dendria's side of the comparisons: the calls that the judges and R's values are held against."""

import dendria as dn

from . import reference
from .agglomerative import LINKAGES, check_merges
from .divisive import check_diameters

FLEXIBLE = (dn.Flexible(-0.25), dn.Flexible(-0.1, by_size=True), dn.Flexible(0.3))
METHODS = (*LINKAGES, *FLEXIBLE, "splinter", "gap")
SCALES = {None: None, "sd": "zscore", "mean_absolute_deviation": "mean_deviation"}


def data_and_measure(data_set, distance):
    """The data and the keyword arguments for one of a data set's stored distances."""
    stored = reference.expected(data_set)
    params, frame = stored["distances"][distance]["params"], reference.frame(data_set)
    match params["metric"]:
        case "precomputed":
            return dn.Distances.from_square(frame.to_numpy(), ids=list(frame.index)), {}
        case "gower":
            types = {
                column["name"]: column["levels"] if kind == "ordinal" else kind
                for column, kind in zip(stored["columns"], params["types"], strict=True)
            }
            return dn.Table(frame, types=types), {"metric": dn.Gower(params.get("weights"))}
        case "minkowski":
            metric = dn.Minkowski(params["p"])
        case "maximum":
            metric = "chebyshev"
        case metric:
            pass
    missing = "pairwise" if frame.isna().any(axis=None) else "raise"
    return frame, {"metric": metric, "scale": SCALES[params.get("scale")], "missing": missing}


def build_tree(data, method, **options):
    """A tree by a linkage, or by DIANA's split rule "splinter" or "gap"."""
    if method in ("splinter", "gap"):
        return dn.diana(data, split=method, **options)
    return dn.agnes(data, linkage=method, **options)


def check_tree(tree, square, method, *, atol=0.0):
    """Assert that `tree` is one that `method` may build from these distances, ties or not."""
    if method == "splinter":
        check_diameters(tree.linkage_matrix, square, atol=atol)
    else:
        check_merges(
            tree.linkage_matrix, square, "single" if method == "gap" else method, atol=atol
        )
