"""The method in a paragraph that could stand in a paper.

The catalogues say what a paper calls each measure, scale and linkage.
"""

from collections.abc import Iterator

from dendria._analysis.choices import shown
from dendria._analysis.result import Analysis
from dendria._distances.datasets import dataset_of
from dendria._measures.catalogue import Metric, measure_of
from dendria._measures.families.balanced import Balanced, count_axes
from dendria._measures.scaling import find_scale
from dendria._messages import Message, Wording, message, sentences
from dendria._quality.choosing.k_rule import rule_for_k
from dendria._report.cuts import Cut
from dendria._report.wording import figure
from dendria._text.remarks import cluster_count, sample_remark
from dendria._tree.linkages import entry_of
from dendria._tree.recipe import Recipe

_CLUSTERED_DISTANCES = Wording(
    "paper_distances", "We clustered {observations} from their precomputed pairwise distances."
)
_CLUSTERED_ROWS = Wording(
    "paper_rows",
    "We clustered {observations} on {count:,} variable.",
    plural="We clustered {observations} on {count:,} variables.",
)
_CLUSTERED_COLUMNS = Wording(
    "paper_columns", "We clustered {n_variables:,} variables over {observations}."
)
_SET_ASIDE = Wording("paper_set_aside", "{observations} could not be measured, and took no part.")
_COMPARED = Wording("paper_compared", "Pairs of observations were compared by {measure}.")
_COMPARED_COLUMNS = Wording(
    "paper_compared_columns", "Pairs of variables were compared by {measure}."
)
_COMPARED_PAIRWISE = Wording(
    "paper_compared_pairwise",
    "Pairs of observations were compared by {measure}, over the variables that both have.",
)

_LOGS = Wording("paper_logs", "Shifted logarithms were taken of {names}.")
_BALANCED = Wording(
    "paper_balanced",
    "Numeric variables were divided by their range and categories were coded as dummies, with a "
    "mismatch counting a third of a range. Any missing values were imputed from the five nearest "
    "observations.",
)
_WEIGHTED = Wording("paper_weighted", "The variables were weighted as listed below.")
_AXES = Wording(
    "paper_axes",
    "{count:,} linear discriminant of a preliminary clustering served as a further variable, "
    "which raises the scores of the clusters.",
    plural="{count:,} linear discriminants of a preliminary clustering served as further "
    "variables, which raises the scores of the clusters.",
)

_MERGED = Wording(
    "paper_agglomerative", "A tree was built by agglomerative hierarchical clustering with {rule}."
)
_SPLIT = Wording(
    "paper_divisive", "A tree was built by divisive hierarchical clustering with {rule}."
)

_CUT = Wording("paper_cut", "It was cut into {clusters}.")
_CUT_AT_HEIGHT = Wording(
    "paper_cut_at_height", "It was cut at a height of {height:g}, which gave {clusters}."
)
_DYNAMIC_CUT = Wording(
    "paper_dynamic_cut",
    "It was cut by the dynamic hybrid method (Langfelder, Zhang and Horvath, 2008) at a depth of "
    "{depth}, which gave {clusters}.",
)
_OUTLIERS = Wording(
    "paper_outliers",
    "Groups of fewer than {min_size:,} observations were treated as outliers, which left "
    "{count:,} unassigned.",
)
_NO_OUTLIERS = Wording(
    "paper_no_outliers",
    "Groups of fewer than {min_size:,} observations were treated as outliers, which left none "
    "unassigned.",
)
_NO_STRUCTURE = Wording(
    "paper_no_structure", "The data was no more clustered than reference data without clusters."
)

_SCORES = Wording(
    "paper_scores",
    "The mean silhouette width (Rousseeuw, 1987) was {silhouette:.2f} and the Calinski–Harabasz "
    "index {index}.",
)
_SCORES_OF_ASSIGNED = Wording(
    "paper_scores_of_assigned",
    "The mean silhouette width (Rousseeuw, 1987) of the assigned observations was "
    "{silhouette:.2f} and the Calinski–Harabasz index {index}.",
)


def method_paragraph(analysis: Analysis, cut: Cut, version: str) -> Message:
    """How this cut was reached, from the data to its score."""
    return sentences(
        *_measuring(analysis),
        _building(analysis.tree.recipe),
        *_cutting(analysis, cut),
        _scoring(cut),
        message("paper_software", "Computations used dendria {version}.", version=version),
    )


def _observations(count: int) -> Message:
    return message(
        "n_observations", "{count:,} observation", plural="{count:,} observations", count=count
    )


def _measuring(analysis: Analysis) -> Iterator[Message]:
    choices, recipe = analysis.choices, analysis.tree.recipe
    observations = _observations(len(analysis.tree))
    if "metric" not in choices:
        yield _CLUSTERED_DISTANCES(observations=observations)
        return
    n_columns = dataset_of(analysis.data).n_columns - len(recipe.unmeasured)
    if "transpose" in choices:
        yield _CLUSTERED_COLUMNS(
            n_variables=len(analysis.tree), observations=_observations(n_columns)
        )
    else:
        yield _CLUSTERED_ROWS(observations=observations, count=n_columns)
    if recipe.set_aside:
        yield _SET_ASIDE(observations=_observations(len(recipe.set_aside)))
    if recipe.measure == "balanced":
        yield from _balancing(choices["metric"])
        return
    if choices.get("scale") is not None:
        yield find_scale(choices["scale"]).cited
    compared = _COMPARED_PAIRWISE if choices.get("missing") == "pairwise" else _COMPARED
    compared = _COMPARED_COLUMNS if "transpose" in choices else compared
    yield compared(measure=_measure(choices["metric"]))


def _balancing(metric: object) -> Iterator[Message]:
    metric = metric if isinstance(metric, Balanced) else Balanced()
    if metric.logs:
        yield _LOGS(names=shown(tuple(metric.logs)))
    yield _BALANCED()
    if metric.weights is not None:
        yield _WEIGHTED()
    if n_axes := count_axes(metric):
        yield _AXES(count=n_axes)
    yield _COMPARED(measure=_measure("euclidean"))


def _measure(metric: Metric) -> str:
    """A measure with its parameters, as a term."""
    measure = measure_of(metric)
    if measure is None:
        return message("paper_function", "a custom function ({name})", name=shown(metric))
    fields = {} if isinstance(metric, str) else vars(metric)
    given = [_parameter(name, value) for name, value in fields.items() if value is not None]
    if not given:
        return measure.cited
    parameters = given[0]
    for other in given[1:]:
        parameters = message("paper_both", "{first} and {second}", first=parameters, second=other)
    return message(
        "paper_measure_with",
        "{measure} with {parameters}",
        measure=measure.cited,
        parameters=parameters,
    )


def _parameter(name: str, value: object) -> str:
    if name == "p":
        return f"p = {value:g}"
    return message("paper_parameter", "user-supplied {name}", name=name)


def _building(recipe: Recipe) -> Message:
    return (_SPLIT if recipe.is_divisive else _MERGED)(rule=entry_of(recipe.rule).cited)


def _cutting(analysis: Analysis, cut: Cut) -> Iterator[Message]:
    k_choice = analysis.k_choice
    if "depth" in cut.choices:
        yield _DYNAMIC_CUT(depth=cut.choices["depth"], clusters=cluster_count(cut.k))
    elif "height" in cut.choices:
        yield _CUT_AT_HEIGHT(height=cut.choices["height"], clusters=cluster_count(cut.k))
    elif cut.k == k_choice.k and len(k_choice.ks) > 1:
        yield rule_for_k(cut.k, k_choice.basis)
    else:
        yield _CUT(clusters=cluster_count(cut.k))
    if (min_size := cut.choices["min_size"]) > 1:
        if n_outliers := cut.n_outliers - len(analysis.tree.recipe.set_aside):
            yield _OUTLIERS(min_size=min_size, count=n_outliers)
        else:
            yield _NO_OUTLIERS(min_size=min_size)
    if cut.tie_remark is not None:
        yield cut.tie_remark
    if len(k_choice.ks) and not k_choice.has_structure:
        yield _NO_STRUCTURE()


def _scoring(cut: Cut) -> Message | None:
    if (scores := cut.assessment) is None:
        return None
    wording = _SCORES_OF_ASSIGNED if cut.n_outliers else _SCORES
    return sentences(
        wording(silhouette=scores.silhouette, index=figure(scores.calinski_harabasz)),
        sample_remark(scores.n_rows, len(cut.clusters)),
    )
