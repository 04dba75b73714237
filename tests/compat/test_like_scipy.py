"""The SciPy adapters give SciPy's answers, and refuse where SciPy's are no distances."""

import inspect
import subprocess
import sys

import judges
import numpy as np
import pandas as pd
import pytest
import seaborn
from judges import samples
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial import distance

import dendria as dn
from dendria.compat.scipy import cdist, linkage, pdist

NAMES = sorted(distance._METRICS)
YES_NO = ["dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]
WEIGHTED = sorted(set(NAMES) - {"jensenshannon", "mahalanobis", "seuclidean"})
WEIGHTS = [0.5, 2, 0, 1, 3.25, 1, 0.1]
ROWS = samples.scattered(40, 7)


def rows_of(kind, name):
    """Rows on which SciPy's answer is defined: none is constant where the weights are above 0."""
    rng = np.random.default_rng(0)
    rows = {
        "real": ROWS * (rng.random(ROWS.shape) < 0.7),
        "counts": rng.integers(4, size=ROWS.shape).astype(np.uint8),
        "bool": rng.random(ROWS.shape) < 0.4,
        "zero-one": (rng.random(ROWS.shape) < 0.4).astype(np.float32),
    }[kind]
    rows[:, :2] = np.where(rng.random((len(rows), 1)) < 0.5, [0, 1], [1, 0])
    if name == "mahalanobis":
        return rows[:, 1:]
    if name == "dice" and kind in ("real", "counts"):
        return np.abs(rows) / np.abs(rows).max()
    return np.abs(rows) if name == "jensenshannon" else rows


def assert_like_scipy(rows, metric, **keywords):
    for ours, theirs, sets in [
        (pdist, distance.pdist, [rows]),
        (cdist, distance.cdist, [rows[:13], rows[13:]]),
    ]:
        actual = ours(*sets, metric, **keywords)
        assert actual.dtype == np.float64
        assert actual.flags.writeable
        assert actual.flags.owndata
        assert_allclose(actual, theirs(*sets, metric, **keywords), rtol=1e-11, atol=1e-14)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(pdist, distance.pdist), (cdist, distance.cdist), (linkage, hierarchy.linkage)],
)
def test_signatures(ours, theirs):
    def shape(function):
        parameters = inspect.signature(function).parameters.values()
        return [(each.name, each.kind, each.default) for each in parameters]

    assert shape(ours) == shape(theirs)


@pytest.mark.parametrize("kind", ["real", "counts", "bool", "zero-one"])
@pytest.mark.parametrize("name", NAMES)
def test_every_metric(name, kind):
    assert_like_scipy(rows_of(kind, name), name)


@pytest.mark.parametrize("kind", ["real", "counts", "bool"])
@pytest.mark.parametrize("name", WEIGHTED)
def test_every_metric_with_weights(name, kind):
    rows = rows_of(kind, name)
    assert_like_scipy(np.ceil(rows) if name == "dice" else rows, name, w=np.array(WEIGHTS))


@pytest.mark.parametrize("name", NAMES)
def test_every_alias_and_scipys_own_function(name):
    info = distance._METRICS[name]
    for metric in [*info.aka, name.upper(), info.dist_func]:
        assert_like_scipy(rows_of("real", name)[:20], metric)


@pytest.mark.parametrize("w", [None, WEIGHTS])
@pytest.mark.parametrize("p", [0.5, 1, 1.5, 2, 3, np.inf])
def test_powers(p, w):
    assert_like_scipy(ROWS, "minkowski", p=p, w=w)


def test_given_variances_and_inverse_covariance():
    assert_like_scipy(ROWS, "seuclidean", V=np.arange(1, 8))
    inverse = np.linalg.inv(np.cov(samples.scattered(30, 7, seed=1).T))
    assert_like_scipy(ROWS, "mahalanobis", VI=inverse)
    assert_like_scipy(ROWS, "mahalanobis", VI=np.triu(np.ones((7, 7))))
    assert_like_scipy(ROWS[:, :1], "mahalanobis", VI=[[4]])


def test_mahalanobis_on_many_columns():
    rows = np.random.default_rng(0).normal(size=(600, 260))
    inverse = np.linalg.inv(np.cov(rows.T))
    expected = distance.cdist(rows[:1], rows[1:], "mahalanobis", VI=inverse)
    assert_allclose(cdist(rows[:1], rows[1:], "mahalanobis"), expected, rtol=1e-11)
    assert_allclose(cdist(rows[:1], rows[1:], "mahalanobis", VI=inverse), expected, rtol=1e-11)


@pytest.mark.parametrize("w", [None, [1, 2, 0.5, 4]])
@pytest.mark.parametrize("name", [*YES_NO, "hamming"])
def test_every_pattern_of_counts(name, w):
    rows = np.indices((2,) * 4).reshape(4, -1).T.astype(bool)
    expected = distance.cdist(rows, rows, name, w=w)
    assert not np.isnan(expected.flat[1:]).any()
    assert_allclose(cdist(rows, rows, name, w=w), np.nan_to_num(expected), rtol=1e-14)


def test_one_set_of_rows_decides_the_formula_for_both():
    flags, numbers = rows_of("bool", "hamming"), rows_of("real", "hamming")
    for name in ("hamming", "braycurtis"):
        assert_allclose(cdist(flags, numbers, name), distance.cdist(flags, numbers, name))


def test_a_function_gets_its_keywords_and_may_be_asymmetric():
    def excess(u, v, *, power, w):
        return (w * np.maximum(u - v, 0) ** power).sum()

    assert_like_scipy(ROWS, excess, power=2, w=np.array(WEIGHTS))
    assert_like_scipy(np.abs(ROWS[:16]), distance.jensenshannon, base=2)
    words = np.array([["ab", "c"], ["ab", "d"], ["b", "e"]])
    assert_array_equal(pdist(words, lambda u, v: (u != v).sum()), [1, 2, 2])


@pytest.mark.parametrize("metric", ["cosine", lambda u, v: abs(u - v).max()])
def test_out_is_filled_and_returned(metric):
    out = np.full(780, np.nan)
    assert pdist(ROWS, metric, out=out) is out
    assert_allclose(out, distance.pdist(ROWS, metric))
    out = np.full((5, 35), np.nan)
    assert cdist(ROWS[:5], ROWS[5:], metric, out=out) is out
    assert_allclose(out, distance.cdist(ROWS[:5], ROWS[5:], metric))


@pytest.mark.parametrize(
    "out",
    [np.empty(4), np.empty(3, np.float32), np.empty(6)[::2], np.frombuffer(bytes(24)), [0.0] * 3],
)
def test_an_unfit_out_is_refused(out):
    with pytest.raises(dn.InputError, match="out must"):
        pdist(ROWS[:3], out=out)


def test_too_few_rows_give_no_distances():
    assert pdist(ROWS[:1], "seuclidean").shape == pdist(ROWS[:0]).shape == (0,)
    assert cdist(ROWS[:0], ROWS).shape == (0, 40)
    assert cdist(ROWS, ROWS[:0]).shape == (40, 0)


def test_frames_go_by_position():
    frame = pd.DataFrame({"a": [1.5, 2, 7], "b": [True, False, True], "c": [3, 4, 6]})
    numbers = frame.to_numpy(float)
    assert_allclose(cdist(frame, frame[["c", "b", "a"]]), distance.cdist(numbers, numbers[:, ::-1]))


@pytest.mark.parametrize("name", ["euclidean", "jaccard", "braycurtis"])
def test_sparse_rows(name):
    rows = rows_of("counts", name)
    assert_allclose(pdist(sparse.lil_array(rows), name), distance.pdist(rows, name))


@pytest.mark.parametrize(
    ("rows", "metric", "keywords", "message"),
    [
        ([[1, np.nan], [1, 2]], "euclidean", {}, "Row 0, column 1 is missing"),
        ([[1, np.nan], [1, 2]], "jaccard", {}, "Row 0, column 1 is missing"),
        (np.ma.masked_equal([[1, 9], [1, 2]], 9), "euclidean", {}, "Row 0, column 1 is missing"),
        ([[1, 2], [0, 0]], "cosine", {}, "Row 1 is all zeros"),
        ([[1, 2, 3], [0.1, 0.1, 5]], "correlation", {"w": [1, 2, 0]}, "Row 1 is constant"),
        ([[1, -2], [3, 3], [-1, 2]], "braycurtis", {}, "Rows 0 and 2 .* negative of the other"),
        ([[1, 0, 1], [1, 0, 3]], "dice", {}, "Row 1, column 2 is not between 0 and 1"),
        ([[1, 0.5], [1, 0]], "dice", {"w": [1, 2]}, "only the cells 0 and 1"),
        ([[1, -2], [1, 2]], "jensenshannon", {}, "negative"),
        ([[1, 2], [3, 4]], "minkowski", {"p": -1}, "above 0"),
        ([[1, 2], [3, 4]], "canberra", {"w": [1, -1]}, "Column 1 has the weight"),
        ([[1, 2], [3, 4]], "hamming", {"w": [1]}, "2 columns but 1 weights"),
        ([[1, 2], [3, 4]], "seuclidean", {"V": [1, 0]}, "Column 1 has the variance 0"),
        ([[1, 2], [3, 4]], "mahalanobis", {"VI": [[1, 0], [0, -1]]}, "semi-definite"),
        ([[1, 2], [3, 4]], "euclidian", {}, "Did you mean 'euclidean'"),
        ([["a", "b"], ["a", "c"]], "hamming", {}, "real number"),
        ([1, 2, 3], "euclidean", {}, "rows and columns"),
    ],
)
def test_refusals(rows, metric, keywords, message):
    with pytest.raises(dn.InputError, match=message):
        pdist(rows, metric, **keywords)


@pytest.mark.parametrize(("metric", "keyword"), [("euclidean", "p"), ("jensenshannon", "w")])
def test_a_keyword_is_never_ignored(metric, keyword):
    with pytest.raises(TypeError, match=repr(keyword)):
        pdist(np.abs(ROWS), metric, **{keyword: 1})


@pytest.mark.parametrize("method", judges.LINKAGES)
def test_every_linkage(method):
    expected = hierarchy.linkage(ROWS, method)
    condensed = distance.pdist(ROWS)
    for y in (ROWS, condensed, condensed.tolist(), np.repeat(condensed, 2)[::2]):
        merges = linkage(y, method)
        assert_allclose(merges, expected, rtol=1e-11)
        assert merges.flags.writeable
    assert_array_equal(condensed, distance.pdist(ROWS))
    assert condensed.flags.writeable


@pytest.mark.parametrize("method", ["single", "complete", "average", "weighted"])
@pytest.mark.parametrize("name", NAMES)
def test_every_linkage_on_every_metric(name, method):
    rows = rows_of("real", name)
    rows = np.vstack([rows, rows[:3]])
    square = distance.squareform(distance.pdist(rows, name))
    judges.check_merges(linkage(rows, method, name), square, method, atol=1e-14)


def test_linkage_by_a_function():
    def metric(u, v):
        return abs(u - v).sum()

    assert_allclose(linkage(ROWS, "average", metric), hierarchy.linkage(ROWS, "average", metric))


@pytest.mark.parametrize("stored", [False, True])
def test_optimal_ordering(stored):
    def path_length(merges):
        order = hierarchy.leaves_list(merges)
        return np.abs(np.diff(ROWS[order], axis=0)).sum()

    y = distance.pdist(ROWS, "cityblock") if stored else ROWS
    ordered = linkage(y, "average", "cityblock", optimal_ordering=True)
    theirs = hierarchy.linkage(y, "average", "cityblock", optimal_ordering=True)
    assert_allclose(hierarchy.cophenet(ordered), hierarchy.cophenet(theirs))
    assert path_length(ordered) <= path_length(theirs) * (1 + 1e-12)
    assert path_length(ordered) < path_length(linkage(y, "average", "cityblock"))


@pytest.mark.parametrize(
    ("y", "arguments", "message"),
    [
        ([[0, 2, 7], [2, 0, 5], [7, 5, 0]], (), "squareform"),
        ([1.0, -1.0, 2.0], (), "rows 0 and 2 is negative"),
        ([1.0, 2.0, np.nan], (), "rows 1 and 2 is missing"),
        ([1.0, 2.0], (), "not one for each pair"),
        ([], (), "at least two rows"),
        ([[1, 2]], (), "at least two rows"),
        (ROWS, ("ward", "cityblock"), "needs metric='euclidean'"),
        (ROWS, ("gap",), "no method named 'gap'"),
    ],
)
def test_linkage_refusals(y, arguments, message):
    with pytest.raises(dn.InputError, match=message):
        linkage(y, *arguments)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # seaborn's use of Matplotlib
def test_results_feed_scipy_and_seaborn():
    ours, theirs = linkage(ROWS, "ward"), hierarchy.linkage(ROWS, "ward")
    assert hierarchy.is_valid_linkage(ours)
    for threshold, criterion in [(4, "maxclust"), (12, "distance"), (1, "inconsistent")]:
        assert_array_equal(*(hierarchy.fcluster(z, threshold, criterion) for z in (ours, theirs)))
    leaves = hierarchy.dendrogram(ours, no_plot=True)["leaves"]
    assert leaves == hierarchy.dendrogram(theirs, no_plot=True)["leaves"]

    pyplot.switch_backend("agg")
    grid = seaborn.clustermap(ROWS, row_linkage=ours, col_linkage=linkage(pdist(ROWS.T)))
    pyplot.close(grid.figure)
    assert grid.dendrogram_row.reordered_ind == leaves


def test_scipy_is_not_needed():
    script = (
        "import sys; sys.modules['scipy'] = None\n"
        "from dendria.compat.scipy import pdist\n"
        "print(pdist([[0, 0], [3, 4]]))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[5.]\n", done.stderr
