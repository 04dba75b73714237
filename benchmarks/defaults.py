"""How well the defaults of `analyze` recover known groups, beside the alternatives.

Prints the adjusted Rand index, given the true number of groups unless a column says otherwise.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.cluster import AgglomerativeClustering
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score

import dendria as dn

SEEDS = range(10)
FLEXIBLE = dn.Flexible(-0.25, by_size=True)


def planted(seed, *, categories, outliers, missing, n=600, k=4):
    """Groups of unequal size, in columns of very different units. Outliers have the label -1."""
    rng = np.random.default_rng(seed)
    groups = rng.choice(k, n, p=rng.dirichlet(np.full(k, 8)))
    numbers = rng.normal(scale=2.5, size=(k, 5))[groups] + rng.normal(size=(n, 5))
    wild = rng.random(n) < outliers
    numbers[wild] += rng.normal(scale=12, size=(wild.sum(), 5))
    frame = pd.DataFrame(numbers * 10.0 ** rng.integers(-1, 4, 5)).add_prefix("amount ")
    for number in range(categories):
        levels = np.array(["no", "yes"] if number % 2 else ["north", "south", "east", "west"])
        usual = rng.integers(len(levels), size=k)[groups]
        strays = rng.random(n) < 0.2
        frame[f"kind {number}"] = levels[np.where(strays, rng.integers(len(levels), size=n), usual)]
    return with_gaps(frame, missing, seed), np.where(wild, -1, groups)


def with_gaps(frame, share, seed=0):
    gaps = np.random.default_rng(seed).random(frame.shape) < share
    gaps[:, 0] = False  # so that every two rows have a column in common
    return frame.mask(gaps)


def with_categories(frame):
    """Every third column cut into three named categories."""
    names = ["low", "middle", "high"]
    cut = {name: pd.cut(frame[name], 3, labels=names).astype(str) for name in frame.columns[::3]}
    return frame.assign(**cut)


def with_typos(frame):
    """One cell a hundred times too large in each of three columns."""
    frame = frame.copy()
    for place in range(3):
        frame.iloc[place, frame.shape[1] // 2 - place] = (
            100 * frame.iloc[:, frame.shape[1] // 2 - place].max()
        )
    return frame


def cases():
    public = {}
    for name in ("iris", "wine", "breast_cancer", "digits"):
        rows, groups = getattr(datasets, f"load_{name}")(return_X_y=True)
        public[name] = pd.DataFrame(rows).add_prefix("x"), groups
        yield name.replace("_", " "), [public[name]]
    for name, change in [
        ("three typos", with_typos),
        ("5% missing", lambda frame: with_gaps(frame, 0.05)),
        ("a third as categories", with_categories),
    ]:
        yield f"those four, {name}", [(change(frame), groups) for frame, groups in public.values()]
    for name, categories, outliers, missing in [
        ("numeric, 2% outliers", 0, 0.02, 0),
        ("numeric, 2% outliers, 5% missing", 0, 0.02, 0.05),
        ("mixed", 4, 0, 0),
        ("mixed, 2% outliers, 5% missing", 4, 0.02, 0.05),
    ]:
        options = {"categories": categories, "outliers": outliers, "missing": missing}
        yield f"planted {name}", [planted(seed, **options) for seed in SEEDS]


def scikit_learn(frame, k):
    """Its default, unscaled Ward, after the least that makes the table acceptable to it."""
    numbers = SimpleImputer().fit_transform(pd.get_dummies(frame).astype(float))
    return AgglomerativeClustering(k).fit_predict(numbers)


def analysis(**options):
    def labels(frame, k):
        least = dn.analyze(frame, k=k).choices["min_size"]
        try:
            return dn.analyze(frame, **{"k": k, "min_size": least, **options}).clusters.labels
        except dn.InputError:  # the option does not apply to this table
            return None

    return labels


METHODS = {
    "Default": analysis(),
    "Default, own k": lambda frame, _: dn.analyze(frame).clusters.labels,
    "scikit-learn": scikit_learn,
    "z-scores": analysis(scale="zscore"),
    "Robust scale": analysis(scale="robust"),
    "Average": analysis(linkage="average"),
    "Complete": analysis(linkage="complete"),
    "Flexible -0.25": analysis(linkage=FLEXIBLE),
    "DIANA": analysis(method="diana"),
    "`min_size=1`": analysis(min_size=1),
}


def score(method, tables):
    scores = []
    for frame, groups in tables:
        if (labels := method(frame, groups.max() + 1)) is None:
            return "-"
        scores.append(adjusted_rand_score(groups[groups >= 0], labels[groups >= 0]))
    return f"{np.mean(scores):.2f}"


def main():
    warnings.simplefilter("ignore", dn.DendriaWarning)  # some of the digits' pixels are constant
    print(f"| Data | {' | '.join(METHODS)} |\n" + "|---" * (len(METHODS) + 1) + "|")
    for name, tables in cases():
        print(f"| {name} | {' | '.join(score(method, tables) for method in METHODS.values())} |")


if __name__ == "__main__":
    main()
