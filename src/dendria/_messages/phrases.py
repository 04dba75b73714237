"""Values of a message that are themselves put into words: options, lists and further sentences."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from dendria._messages.records import Message, Phrase, Surface, in_words, lasting, message


@dataclasses.dataclass(frozen=True)
class Argument(Phrase):
    """An option as the reader would type it.

    Examples
    --------
    >>> Argument("metric", "gower").words(), Argument("metric", "gower").words("shell")
    ("metric='gower'", '--metric gower')
    >>> Argument("max_height").words(), Argument("max_height").words("shell")
    ('max_height=', '--max-height')
    """

    name: str
    value: Any = None
    flag: str | None = None
    """All that is typed in the shell, if that does not follow from the name and the value."""

    def words(self, surface: Surface = "python") -> str:
        """See `Phrase`."""
        if surface == "python":
            return f"{self.name}=" if self.value is None else f"{self.name}={self.value!r}"
        if self.flag is not None:
            return self.flag
        flag = "--" + self.name.replace("_", "-")
        return flag if self.value is None else f"{flag} {self.value}"


@dataclasses.dataclass(frozen=True)
class Listing(Phrase):
    """Some names, or the start of a longer list of them.

    Examples
    --------
    >>> Listing.of("abcde", most=2, quoted=True).words()
    "'a', 'b' and 3 more"
    """

    items: tuple[Any, ...]
    n_more: int = 0
    quoted: bool = False

    @classmethod
    def of(cls, items: Sequence[Any], most: int | None = None, quoted: bool = False) -> "Listing":
        """The first so many items."""
        shown = tuple(items[:most])
        return cls(shown, len(items) - len(shown), quoted)

    def words(self, surface: Surface = "python") -> str:
        """See `Phrase`."""
        spell = repr if self.quoted else str
        comma = message("list_separator", ", ")
        text = comma.join(spell(in_words(item, surface)) for item in self.items)
        if not self.n_more:
            return text
        return message(
            "list_cut_short", "{items} and {count:,} more", items=text, count=self.n_more
        )


_ONE_THEN_ANOTHER = lasting("sentences", "{first} {second}")


def sentences(first: Message, *others: Message | None) -> Message:
    """Whole sentences, one after the other. Any that is None is left out.

    Examples
    --------
    >>> sentences(message("a", "It is late."), None, message("b", "Go home."))
    'It is late. Go home.'
    """
    for other in others:
        if other is not None:
            first = _ONE_THEN_ANOTHER(first=first, second=other)
    return first
