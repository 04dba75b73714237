"""However an array lies in memory, the result is the same and the array is left alone."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import dendria as dn

ROWS = np.random.default_rng(0).integers(1, 1000, (60, 4)) / 8
LABELS = np.arange(len(ROWS)) % 3
CONDENSED = np.abs(ROWS[:, 0] - ROWS[:, :1])[np.triu_indices(len(ROWS), 1)]


def read_only(array, _):
    array.flags.writeable = False
    return array


def mapped(array, folder):
    np.save(path := folder / f"{len(list(folder.iterdir()))}.npy", array)
    return np.load(path, mmap_mode="r")


def unaligned(array, _):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "read-only": read_only,
    "strided": lambda array, _: array.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda array, _: np.flip(np.flip(array).copy()),
    "Fortran": lambda array, _: np.asfortranarray(array),
    "big-endian": lambda array, _: array.astype(array.dtype.newbyteorder(">")),
    "mapped": mapped,
    "mapped and strided": lambda array, folder: mapped(array.repeat(2, axis=-1), folder)[..., ::2],
    "unaligned": unaligned,
}


def results(given):
    rows, tree = given(ROWS), dn.agnes(ROWS)
    square = dn.Distances.from_condensed(CONDENSED).square()
    return [
        dn.distances(rows).condensed,
        dn.distances(rows, metric="gower").condensed,
        dn.distances(given(ROWS.astype(int) % 2), metric="jaccard").condensed,
        dn.distances(rows, metric=dn.Minkowski(1, weights=given(ROWS[0]))).condensed,
        dn.distances(rows, metric=dn.Mahalanobis(given(np.diag(ROWS[0])))).condensed,
        dn.cross_distances(rows[:5], rows, scale="range").values,
        np.asarray(dn.standardize(rows)),
        dn.agnes(rows, row_weights=given(ROWS[:, 0])).linkage_matrix,
        dn.diana(rows).linkage_matrix,
        dn.agnes(dn.Distances.from_condensed(given(CONDENSED))).linkage_matrix,
        dn.Distances.from_square(given(square)).condensed,
        dn.evaluate(rows, given(LABELS)).silhouette,
        dn.order_leaves(tree, rows).order,
        dn.project(rows).points,
        dn.analyze(rows, k=3).assign(rows),
    ]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(tmp_path, layout):
    handed_over = []

    def given(array):
        handed_over.append((layout(array.copy(), tmp_path), array))
        return handed_over[-1][0]

    for found, expected in zip(results(given), results(np.copy), strict=True):
        assert_array_equal(found, expected)
    for array, original in handed_over:
        assert_array_equal(array, original)
