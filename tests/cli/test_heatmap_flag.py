"""The heatmap, from the command."""

from pathlib import Path


def test_the_cells_are_drawn_with_their_names_and_annotations(dendria, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = ["--k", "4", "--describe", "UrbanPop", "--heatmap", "cells.svg"]
    result = dendria("cluster", "--example", "usarrests", *options)
    assert "Wrote cells.svg" in result.stderr
    drawing = Path("cells.svg").read_text("utf-8")
    assert all(words in drawing for words in ("Alabama", "Murder", "UrbanPop", "z-score"))


def test_another_format_is_refused(dendria):
    result = dendria("cluster", "--example", "usarrests", "--heatmap", "cells.jpg", status=2)
    assert "--heatmap needs a name ending in" in result.stderr
