"""The options that say how to measure and link, and the defaults for those left out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypeAlias

import typer

from dendria._errors import InputError

if TYPE_CHECKING:
    from dendria._table import Table


class Choice(NamedTuple):
    """A setting, and why it has this value."""

    value: str | float | None
    reason: str


Choices: TypeAlias = dict[str, Choice]

_USUAL_BETA = -0.25


@dataclass(frozen=True)
class Measuring:
    """How far apart two rows are."""

    metric: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Any that 'dendria measures' lists, or minkowski.",
            show_default="gower for mixed columns or missing cells, else euclidean with zscore",
        ),
    ] = None
    p: Annotated[float | None, typer.Option("--p", "-p", help="The power of minkowski.")] = None
    scale: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="zscore, mean_deviation, robust, range or none."),
    ] = None
    missing: Annotated[
        Literal["raise", "pairwise"] | None,
        typer.Option(help="Refuse missing cells, or compare rows on the columns that both have."),
    ] = None

    def choose(self, table: "Table") -> Choices:
        """Settle the measure for this table."""
        if table.holds_distances:
            if self != Measuring():
                raise InputError(
                    "The file already holds distances, so there is nothing to measure or scale. "
                    "Leave those options out, or add --rows to read it as ordinary rows."
                )
            return {"metric": Choice(None, "the file holds distances")}

        metric = _given(self.metric and self.metric.lower(), _metric_for(table))
        if (metric.value == "minkowski") != (self.p is not None):
            raise InputError("--metric minkowski and --p go together, as in --p 3.")
        scale = Choice(None, "--scale was not given")
        missing = Choice("raise", "a missing cell is an error")
        if metric.value == "gower":
            scale = Choice(None, "Gower divides each column by its range")
            missing = Choice("pairwise", "Gower uses the columns that both rows have")
        elif self.metric is None:
            scale = Choice("zscore", "so that the columns' units do not decide")
        if self.scale is not None:
            scale = _asked(None if self.scale.lower() == "none" else self.scale.lower())
        power = {} if self.p is None else {"p": _asked(self.p)}
        return {"metric": metric, **power, "scale": scale, "missing": _given(self.missing, missing)}


@dataclass(frozen=True)
class Linking:
    """How the tree is built."""

    method: Annotated[
        Literal["agnes", "diana"] | None,
        typer.Option(help="Merge from the rows up, or split from the top.", show_default="agnes"),
    ] = None
    linkage: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="For agnes: single, complete, average, weighted, centroid, median, ward or "
            "flexible.",
            show_default="average",
        ),
    ] = None
    beta: Annotated[
        float | None, typer.Option(help="For flexible linkage.", show_default=str(_USUAL_BETA))
    ] = None
    split: Annotated[
        Literal["splinter", "gap"] | None, typer.Option(help="For diana.", show_default="splinter")
    ] = None

    def choose(self) -> Choices:
        """Settle the method and its rule."""
        method = _given(
            self.method, Choice("agnes", "the usual method: it merges from the rows up")
        )
        linkage = _given(
            self.linkage and self.linkage.lower(), Choice("average", "it is sound for any measure")
        )
        if self.beta is not None and linkage.value != "flexible":
            raise InputError("--beta belongs to --linkage flexible.")
        if method.value == "diana":
            if self.linkage is not None:
                raise InputError("--linkage belongs to --method agnes. For diana, use --split.")
            split = _given(self.split, Choice("splinter", "Kaufman and Rousseeuw's rule"))
            return {"method": method, "split": split}
        if self.split is not None:
            raise InputError("--split belongs to --method diana.")
        choices = {"method": method, "linkage": linkage}
        if linkage.value == "flexible":
            choices["beta"] = _given(self.beta, Choice(_USUAL_BETA, "Lance and Williams's advice"))
        return choices


def measure_arguments(choices: Choices) -> dict[str, Any]:
    """The library's `metric`, `scale` and `missing` for these choices."""
    import dendria as dn

    values: dict[str, Any] = {name: choice.value for name, choice in choices.items()}
    if values["metric"] is None:
        return {}
    metric = dn.Minkowski(values["p"]) if "p" in values else values["metric"]
    return {"metric": metric, "scale": values["scale"], "missing": values["missing"]}


def described(choices: Choices) -> list[str]:
    """One line for each choice."""
    return [
        f"{name}: {'none' if value is None else value} ({reason})"
        for name, (value, reason) in choices.items()
    ]


def _asked(value: str | float | None) -> Choice:
    return Choice(value, "as asked")


def _given(value: str | float | None, default: Choice) -> Choice:
    return default if value is None else _asked(value)


def _metric_for(table: "Table") -> Choice:
    import numpy as np

    for name, kind in zip(table.names, table.kinds, strict=True):
        if kind != "numeric":
            return Choice("gower", f"column {name!r} is not numeric")
    if np.isnan(table.values).any():
        return Choice("gower", "some cells are missing")
    return Choice("euclidean", "every column is numeric and no cell is missing")
