"""Yes/no rows that are already packed into bits."""

from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._table import Table
from dendria._types import Array, Ids


class PackedBits:
    """Fingerprints with eight yes/no columns to a byte, for the yes/no measures.

    Parameters
    ----------
    packed : array of unsigned integers
        One row for each fingerprint, as from `numpy.packbits`. The order of the bits does not
        matter as long as it is the same in every row.
    n_bits : int, optional
        The number of columns, if the last byte or word is not full. Its spare bits must be 0.
    ids : sequence, optional
        The row names.

    Examples
    --------
    >>> import numpy as np
    >>> import dendria as dn
    >>> packed = np.packbits([[1, 0, 0, 1, 1], [1, 1, 0, 1, 0]], axis=1)
    >>> dn.distances(dn.PackedBits(packed, 5), metric="hamming").condensed
    array([0.4])
    """

    def __init__(self, packed: Any, n_bits: int | None = None, *, ids: Ids | None = None) -> None:
        words = np.asarray(packed)
        if words.ndim != 2 or words.dtype.kind != "u":
            raise InputError(
                "bad_packed_bits",
                "Packed bits must be a two-dimensional array of unsigned integers, such as "
                "numpy.packbits(rows, axis=1), not {ndim}-dimensional {dtype}.",
                ndim=words.ndim,
                dtype=str(words.dtype),
            )
        self.ids = Table(words, ids=ids).ids
        self.packed: Array = np.ascontiguousarray(words).view(np.uint8)
        capacity = 8 * self.packed.shape[1]
        self.n_bits = capacity if n_bits is None else n_bits
        if not isinstance(self.n_bits, int | np.integer) or not 0 < self.n_bits <= capacity:
            raise InputError(
                "bad_n_bits",
                "n_bits must be a whole number from 1 to {most}, not {given!r}.",
                most=capacity,
                given=n_bits,
            )
        used = int(np.bitwise_count(np.bitwise_or.reduce(self.packed, axis=0)).sum())
        if used > self.n_bits:
            raise InputError(
                "spare_bits_set",
                "The rows use {used} different bits, but n_bits is {given}. "
                "Raise it, or set the spare bits to 0.",
                used=used,
                given=n_bits,
            )

    def __repr__(self) -> str:
        return f"<PackedBits of {len(self.packed)} rows and {self.n_bits} bits>"
