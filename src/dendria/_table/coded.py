"""Text that Arrow has already reduced to its different cells."""

from typing import Any

import numpy as np

from dendria._types import Ints


class CodedTexts(list[str]):
    """The text of each cell, with `Field.distinct` known beforehand."""

    distinct: tuple[list[str], Ints]


def coded_texts(column: Any) -> CodedTexts:
    """The cells of an Arrow column that has no nulls, and is coded in order of appearance."""
    coded = column.combine_chunks()
    texts, which = coded.dictionary.to_pylist(), np.from_dlpack(coded.indices).astype(np.int64)
    cells = CodedTexts(np.array(texts, dtype=object)[which].tolist())
    cells.distinct = texts, which
    return cells
