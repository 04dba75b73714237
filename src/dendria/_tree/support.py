"""The values that may label a tree's branches."""

import warnings
from typing import Any

import numpy as np

from dendria._errors import DendriaWarning, InputError
from dendria._measures.cells import as_numbers
from dendria._tree.walks import SIZE
from dendria._types import Floats


class NoSupport(np.ndarray[Any, Any]):
    """An array like any other, of shares that must not pass for bootstrap values."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        # A mean is a plain number, and a comparison is plain flags.
        if return_scalar or array.dtype.kind != "f":
            return np.asarray(array)[()]
        return array.view(NoSupport)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def support_values(support: Any, linkage: Floats) -> Floats | None:
    """A number for each merge, or None if no branch is to be labelled. A `Bootstrap` gives AU."""
    if support is None:
        return None
    if isinstance(getattr(support, "support", support), NoSupport):
        warning = DendriaWarning(
            "stability_is_no_support",
            "The branches are left unlabelled. Readers take such labels for bootstrap values, and "
            "the shares from dn.stability are not: they can be 100% on noise. Pass the result of "
            "dn.bootstrap, or leave out support=.",
        )
        warnings.warn(warning, stacklevel=3)
        return None
    n_merges = len(linkage)
    values = as_numbers(getattr(support, "au", support), "support")
    if values.shape != (n_merges,):
        raise InputError(
            "support_count",
            "support needs one number for each of {count:,} merges, "
            "in the order of the linkage matrix.",
            count=n_merges,
        )
    if not np.array_equal(getattr(support, "sizes", linkage[:, SIZE]), linkage[:, SIZE]):
        raise InputError(
            "support_of_other_tree",
            "These bootstrap values belong to another tree. Run bootstrap on this one.",
        )
    return values
