"""Scores, projections and Newick text against R's."""

import io

import numpy as np
import pytest
from Bio import Phylo
from judges import reference
from judges.calls import build_tree, data_and_measure
from numpy.testing import assert_allclose, assert_array_equal

import dendria as dn


def zero_for_null(values):
    return [value or 0 for value in values]


@pytest.mark.parametrize(("name", "key"), reference.entries("quality"))
def test_scores(name, key):
    stored = reference.expected(name)["quality"][key]
    data, measure = data_and_measure(name, stored["params"]["distance"])
    quality = dn.evaluate(data, stored["labels"], **measure)
    assert_array_equal(quality.sizes, stored["size"])
    assert_allclose(quality.silhouette, stored["silhouette"], rtol=1e-9, atol=1e-14)
    for field in ("diameter", "average_distance", "separation"):
        assert_allclose(getattr(quality, field), zero_for_null(stored[field]), rtol=1e-9)
    pairs = np.outer(quality.sizes, quality.sizes) * (1 - np.eye(len(quality.sizes)))
    assert_allclose(
        [
            quality.mean_silhouette,
            quality.calinski_harabasz,
            quality.dunn,
            quality.ess.sum(),
            np.average(quality.between("average").values, weights=pairs),
        ],
        [
            stored[f]
            for f in ("silhouette_mean", "ch", "dunn", "within_cluster_ss", "average_between")
        ],
        rtol=1e-9,
    )


@pytest.mark.parametrize(("name", "key"), reference.entries("projections"))
def test_projections(name, key):
    stored = reference.expected(name)["projections"][key]
    if key == "cmdscale":
        data, measure = data_and_measure(name, stored["params"]["distance"])
        found = dn.project(data, method="mds", **measure)
    else:
        found = dn.project(
            reference.frame(name), scale="zscore" if stored["params"]["scale"] else None
        )
    points = np.array(stored["points"])
    signs = np.sign((found.points * points).sum(axis=0))
    assert_allclose(found.points * signs, points, atol=1e-9 * np.abs(points).max())
    assert_allclose(found.eigenvalues, stored["eigenvalues"], rtol=1e-9)
    if key != "cmdscale":
        assert_allclose(found.loadings * signs, stored["loadings"], atol=1e-9)
        assert_allclose(found.explained, found.eigenvalues[:2] / sum(stored["eigenvalues"]))


@pytest.mark.parametrize("name", reference.DATA_SETS)
def test_cophenetic_correlation(name):
    checked = 0
    for key, stored in reference.expected(name)["trees"].items():
        distance, method = key.split("/")
        if stored["robust"] and method not in ("flexible", "gaverage"):
            data, measure = data_and_measure(name, distance)
            tree = build_tree(data, method.replace("diana", "splinter"), **measure)
            found = dn.cophenetic_correlation(tree, data)
            assert_allclose(found, stored["cophenetic_correlation"], rtol=1e-9)
            checked += 1
    assert checked


def path_lengths(text, names):
    tree = Phylo.read(io.StringIO(text), "newick")
    return [[tree.distance({"name": a}, {"name": b}) for b in names] for a in names]


def test_newick():
    frame = reference.frame("agriculture")
    theirs = reference.expected("agriculture")["newick"]["average"]["text"]
    ours = dn.agnes(frame).to_newick()
    assert_allclose(path_lengths(ours, frame.index), path_lengths(theirs, frame.index), rtol=1e-9)
