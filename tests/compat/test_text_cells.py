"""The adapters take text wherever the metric does."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import dendria as dn
from dendria.compat.scipy import linkage, pdist
from dendria.compat.sklearn import AgglomerativeClustering, DivisiveClustering

FRAME = pd.DataFrame({"age": [20, 22, None, 61, 64, 66], "home": 3 * ["rents"] + 3 * ["owns"]})
WORDS = [["ant"], ["bee"], ["elephant"], ["crocodile"]]


def length_apart(x, y):
    return abs(len(x[0]) - len(y[0]))


@pytest.mark.parametrize("metric", ["gower", "balanced", dn.Gower([1, 2])])
@pytest.mark.parametrize("form", [pd.DataFrame, pd.DataFrame.to_numpy, dn.Table])
def test_mixed_columns(metric, form, tmp_path):
    model = AgglomerativeClustering(metric=metric, linkage="average", memory=str(tmp_path))
    assert_array_equal(model.fit_predict(form(FRAME)), [0, 0, 0, 1, 1, 1])
    assert_array_equal(model.distances_, dn.agnes(FRAME, metric=metric).linkage_matrix[:, 2])
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(form(FRAME[4:5])), [1])


def test_columns_keep_their_names():
    model = DivisiveClustering(metric="gower").fit(FRAME.assign(day=pd.Timestamp("2024-01-31")))
    assert list(model.feature_names_in_) == ["age", "home", "day"]
    with pytest.raises(ValueError, match="feature names"):
        model.predict(FRAME)


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_a_function_of_text(form):
    expected = linkage(pdist(WORDS, length_apart), "average")
    assert_array_equal(linkage(form(WORDS), "average", length_apart), expected)
    model = AgglomerativeClustering(metric=length_apart, linkage="average").fit(form(WORDS))
    assert_array_equal(model.distances_, expected[:, 2])
    assert_array_equal(model.predict(form([["alligator"], ["fly"]])), [1, 0])


def test_edit_distances():
    words = [["Marble"], ["marble"], ["window"], ["widow"]]
    model = AgglomerativeClustering(metric="levenshtein", linkage="single").fit(words)
    assert_array_equal(model.distances_, [1, 1, 6])
    assert_array_equal(model.predict([["windows"], ["marbel"]]), [1, 0])
