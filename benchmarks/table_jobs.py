"""A course's tables, from rows in memory to a finished workbook."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import dendria as dn

from . import datasets
from .job import Contender, Job, Target

_KS = range(2, 6)
_MOST_COMPARED = 500


def _frame(n):
    return pd.DataFrame(datasets.blobs(n, 8), [f"row {row}" for row in range(n)], list("abcdefgh"))


def _by_dendria(frame):
    analysis = dn.analyze(frame, k=_KS, metric="sqeuclidean", scale="zscore", linkage="ward")
    with tempfile.TemporaryDirectory() as folder:
        dn.write_tables(analysis, Path(folder, "tables.xlsx"))
    return analysis.tree.linkage_matrix[:, 2]


def _by_scipy_and_pandas(frame):
    """The same sheets, but with no choice among the ks and no chart."""
    scaled = stats.zscore(frame.to_numpy(), ddof=1)
    linkage = hierarchy.ward(scaled)
    schedule = pd.DataFrame(linkage, columns=["first", "second", "height", "size"])
    schedule["step"], schedule["k"] = schedule.index + 1, len(linkage) - schedule.index
    schedule["coefficient"] = (schedule["height"] ** 2 / 2).cumsum()
    next_steps = {}
    for part in ("first", "second"):
        schedule[f"{part} step"] = (schedule[part] - len(linkage)).clip(lower=0)
        next_steps |= dict(zip(schedule[f"{part} step"], schedule["step"], strict=True))
    schedule["next step"] = schedule["step"].map(next_steps)
    cuts = {k: hierarchy.fcluster(linkage, k, "maxclust") for k in _KS}
    sheets = {"Schedule": schedule, "Membership": pd.DataFrame(cuts, frame.index)}
    for k, labels in cuts.items():
        groups = frame.groupby(labels)
        sheets[f"Members {k}"] = frame.index.to_series().groupby(labels).agg(" ".join).str[:32_000]
        sheets[f"Profiles {k}"] = groups.agg(["count", "mean", "std"]).T
        sheets[f"Effects {k}"] = groups.transform("mean").var() / frame.var()
    if len(frame) <= _MOST_COMPARED:
        square = squareform(pdist(scaled, "sqeuclidean"))
        sheets["Proximity"] = pd.DataFrame(square, frame.index, frame.index)
    with (
        tempfile.TemporaryDirectory() as folder,
        pd.ExcelWriter(Path(folder, "tables.xlsx"), engine="xlsxwriter") as book,
    ):
        for name, sheet in sheets.items():
            sheet.to_excel(book, sheet_name=name)
    return linkage[:, 2]


def jobs():
    ours = Contender("dendria", _by_dendria, np.sort)
    peer = Contender("SciPy and pandas", _by_scipy_and_pandas, np.sort)
    for n in (300, 10_000):
        yield Job(f"course-tables/{n}", n, _frame, ours, (peer,), Target(2))
