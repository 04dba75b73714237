"""Slow, plain implementations that the tests hold dendria against.

They share no code with dendria, and are themselves tested against R's values and SciPy.
"""

from .agglomerative import LINKAGES, check_merges, naive_agnes
from .divisive import check_diameters, naive_diana
from .formulas import balanced, condense, cross, gower, square
from .trees import assert_same_tree, check_shape, coefficient, cophenetic, cut, members

__all__ = [
    "LINKAGES",
    "assert_same_tree",
    "balanced",
    "check_diameters",
    "check_merges",
    "check_shape",
    "coefficient",
    "condense",
    "cophenetic",
    "cross",
    "cut",
    "gower",
    "members",
    "naive_agnes",
    "naive_diana",
    "square",
]
