"""Type aliases shared by every layer."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

Ids: TypeAlias = Sequence[Hashable]
"""Row names: a tuple, or a `range` where the rows have none."""

Data: TypeAlias = Any
"""Rows or distances in any form that a user may give. Inner code takes a `Dataset`."""

Sparse: TypeAlias = Any
"""A SciPy sparse matrix. SciPy is optional, so its types cannot be named."""

FilePath: TypeAlias = str | os.PathLike[str]
