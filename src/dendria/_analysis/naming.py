"""The names that users give their clusters."""

from collections.abc import Iterable, Sequence
from typing import Any

from dendria._errors import InputError
from dendria._messages import Argument

_NAMES = Argument("names")


def checked_names(given: Any) -> tuple[str, ...] | None:
    """Refuse anything but a list of different texts, before any work is done."""
    if given is None:
        return None
    is_list = isinstance(given, Iterable) and not isinstance(given, str | set | dict)
    names = tuple(given) if is_list else ()
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError(
            "names_not_texts",
            "names must list one text for each cluster, in order, such as ['Loyal', 'New'].",
            shell="--names takes one name for each cluster, in order, such as --names Loyal,New.",
        )
    if len(set(names)) < len(names):
        raise InputError(
            "name_repeated",
            "Two clusters are named {name!r}. Give each a name of its own.",
            name=next(name for name in names if names.count(name) > 1),
        )
    return tuple(map(str, names))


def require_name_for_each(names: Sequence[str] | None, k: int) -> None:
    """Refuse too many names, or too few."""
    if names is not None and len(names) != k:
        raise InputError(
            "wrong_number_of_cluster_names",
            "The number of names, {n_names:,}, is not that of the clusters, {k:,}. Give one for "
            "each ({option}), or cut the tree elsewhere ({other_k}).",
            n_names=len(names),
            k=k,
            option=_NAMES,
            other_k=Argument("k", len(names)),
        )
