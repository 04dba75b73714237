"""The method in a paragraph that could stand in a paper."""

from collections.abc import Iterator

from dendria._analysis.choices import Choices, shown
from dendria._analysis.result import Analysis
from dendria._measures.families.balanced import Balanced, count_axes
from dendria._quality.choosing.k_rule import BASES
from dendria._report.columns import column_count
from dendria._report.cuts import Cut
from dendria._report.wording import figure
from dendria._text.display import counted
from dendria._tree.linkages import entry_of
from dendria._tree.recipe import Recipe

_SCALES = {
    "zscore": "standardised to mean 0 and standard deviation 1",
    "mean_deviation": "centred on its mean and divided by its mean absolute deviation",
    "robust": "centred on its median and divided by its interquartile range",
    "range": "rescaled to the range 0 to 1",
    "trimmed_range": (
        "divided by its range, taken without any values that lay farther from the central 95% "
        "than twice its width"
    ),
}
# Any other measure is named after a person, and is written as a name.
_MEASURES = {
    "sqeuclidean": "squared Euclidean distance",
    "gower": "Gower's distance (Gower, 1971)",
    "cosine": "cosine distance",
    "chord": "chord distance",
    "correlation": "correlation distance",
    "quadratic": "a quadratic-form distance",
    "mismatches": "the number of mismatches",
    "simple_matching": "the simple matching distance",
    "phi": "the phi coefficient's distance",
    "kulczynski2": "Kulczynski's second distance",
}


def method_paragraph(analysis: Analysis, cut: Cut, version: str) -> str:
    """How this cut was reached, from the data to its score."""
    sentences = [
        *_measuring(analysis),
        _building(analysis.tree.recipe),
        *_cutting(analysis, cut),
        *_scoring(cut),
        f"Computations used dendria {version}.",
    ]
    return " ".join(sentences)


def _measuring(analysis: Analysis) -> Iterator[str]:
    choices, rows = analysis.choices, counted(len(analysis.tree), "observation")
    if "metric" not in choices:
        yield f"We clustered {rows} from their precomputed pairwise distances."
        return
    n_columns = column_count(analysis.data) - len(analysis.tree.recipe.unmeasured)
    yield f"We clustered {rows} on {counted(n_columns, 'variable')}."
    if n_set_aside := len(analysis.tree.recipe.set_aside):
        yield f"{counted(n_set_aside, 'observation')} could not be measured, and took no part."
    if analysis.tree.recipe.measure == "balanced":
        yield from _balancing(choices["metric"])
        return
    if choices.get("scale") is not None:
        yield f"Each variable was {_SCALES[choices['scale']]}."
    pairwise = ", over the variables that both have" * (choices.get("missing") == "pairwise")
    measure = _measure(choices, analysis.tree.recipe.measure)
    yield f"Pairs of observations were compared by {measure}{pairwise}."


def _balancing(metric: object) -> Iterator[str]:
    metric = metric if isinstance(metric, Balanced) else Balanced()
    if metric.logs:
        yield f"Shifted logarithms were taken of {shown(tuple(metric.logs))}."
    yield (
        "Numeric variables were divided by their range and categories were coded as dummies, with "
        "a mismatch counting a third of a range. Any missing values were imputed from the five "
        "nearest observations."
    )
    if metric.weights is not None:
        yield "The variables were weighted as listed below."
    if n_axes := count_axes(metric):
        yield (
            f"{counted(n_axes, 'linear discriminant')} of a preliminary clustering served as "
            "further variables, which raises the scores of the clusters."
        )
    yield "Pairs of observations were compared by Euclidean distance."


def _measure(choices: Choices, name: str) -> str:
    metric = choices["metric"]
    if callable(metric):
        return f"a custom function ({shown(metric)})"
    words = _MEASURES.get(name, f"{name.replace('_', '–').title()} distance")
    if isinstance(metric, str):
        return words
    given = [
        f"p = {value:g}" if parameter == "p" else f"user-supplied {parameter}"
        for parameter, value in vars(metric).items()
        if value is not None
    ]
    return f"{words} with {' and '.join(given)}" if given else words


def _building(recipe: Recipe) -> str:
    rule = entry_of(recipe.rule).cited
    direction = "divisive" if recipe.is_divisive else "agglomerative"
    return f"A tree was built by {direction} hierarchical clustering with {rule}."


def _cutting(analysis: Analysis, cut: Cut) -> Iterator[str]:
    clusters, k_choice = counted(cut.k, "cluster"), analysis.k_choice
    if "height" in cut.choices:
        yield f"It was cut at a height of {cut.choices['height']:g}, which gave {clusters}."
    elif cut.k == k_choice.k and len(k_choice.ks) > 1:
        yield f"It was cut into {clusters}, {BASES[k_choice.basis]}."
    else:
        yield f"It was cut into {clusters}."
    if cut.choices["min_size"] > 1:
        n_outliers = cut.n_outliers - len(analysis.tree.recipe.set_aside)
        left = f"{n_outliers:,}" if n_outliers else "none"
        yield (
            f"Groups of fewer than {cut.choices['min_size']:,} observations were treated as "
            f"outliers, which left {left} unassigned."
        )
    if not cut.clusters.unique:
        yield "A tie in height decided the cut, so another partition is equally valid."
    if len(k_choice.ks) and not k_choice.has_structure:
        yield "The data was no more clustered than reference data without clusters."


def _scoring(cut: Cut) -> Iterator[str]:
    if cut.assessment is None:
        return
    n_scored, silhouette, calinski_harabasz, *_ = cut.assessment
    sample = f", estimated on a systematic sample of {n_scored:,}" * (n_scored < len(cut.clusters))
    scope = " of the assigned observations" * (cut.n_outliers > 0)
    yield (
        f"The mean silhouette width (Rousseeuw, 1987){scope} was "
        f"{silhouette:.2f} and the Calinski–Harabasz index "
        f"{figure(calinski_harabasz)}{sample}."
    )
