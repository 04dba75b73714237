"""The options that say how to measure and link. Those left out are for `analyze` to choose."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import typer

import dendria as dn
from dendria._errors import InputError

_USUAL_BETA = -0.25


@dataclass(frozen=True)
class Measuring:
    """How far apart two rows are."""

    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Any that 'dendria measures' lists, or minkowski."),
    ] = None
    p: Annotated[float | None, typer.Option("--p", "-p", help="The power of minkowski.")] = None
    scale: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="zscore, mean_deviation, robust, range, trimmed_range or none."
        ),
    ] = None
    missing: Annotated[
        Literal["raise", "pairwise"] | None,
        typer.Option(help="Refuse missing cells, or compare rows on the columns that both have."),
    ] = None

    def arguments(self) -> dict[str, Any]:
        """The library's `metric`, `scale` and `missing`, where they were given."""
        given = _given(metric=self.metric, scale=self.scale, missing=self.missing)
        if (given.get("metric") == "minkowski") != (self.p is not None):
            raise InputError("--metric minkowski and --p go together, as in --p 3.")
        if self.p is not None:
            given["metric"] = dn.Minkowski(self.p)
        if given.get("scale") == "none":
            given["scale"] = None
        return given


@dataclass(frozen=True)
class Linking:
    """How the tree is built."""

    method: Annotated[
        Literal["agnes", "diana"] | None,
        typer.Option(help="Merge from the rows up, or split from the top."),
    ] = None
    linkage: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="For agnes: single, complete, average, weighted, centroid, median, ward, "
            "flexible or genie.",
        ),
    ] = None
    beta: Annotated[
        float | None, typer.Option(help=f"For flexible linkage; by default {_USUAL_BETA}.")
    ] = None
    by_size: Annotated[
        bool, typer.Option("--by-size", help="For flexible linkage: weigh clusters by their size.")
    ] = False
    gini: Annotated[
        float | None, typer.Option(help="For genie: its threshold, from 0 to 1; by default 0.3.")
    ] = None
    split: Annotated[Literal["splinter", "gap"] | None, typer.Option(help="For diana.")] = None

    def arguments(self) -> dict[str, Any]:
        """The library's `method`, `linkage` and `split`, where they were given."""
        given = _given(method=self.method, linkage=self.linkage, split=self.split)
        if (linkage := given.get("linkage")) in ("agnes", "diana"):
            raise InputError(f"{linkage} is a method, not a linkage. Write --method {linkage}.")
        if linkage == "flexible":
            beta = _USUAL_BETA if self.beta is None else self.beta
            given["linkage"] = dn.Flexible(beta, self.by_size)
        elif self.beta is not None or self.by_size:
            raise InputError("--beta and --by-size belong to --linkage flexible.")
        if self.gini is not None:
            if linkage != "genie":
                raise InputError("--gini belongs to --linkage genie.")
            given["linkage"] = dn.Genie(self.gini)
        return given


def _given(**options: str | None) -> dict[str, Any]:
    return {name: value.lower() for name, value in options.items() if value is not None}
