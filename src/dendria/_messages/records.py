"""A message is a code and its values. Its English wording stands beside the code, written once.

A wording is whole sentences with named fields, as for `str.format`, so that a translator can
reorder them. gettext looks it up, with the code as its context. Three field names have a meaning:
`count` chooses the plural, and an error reports its `row` and `column`.
"""

import abc
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from dendria._messages import languages

Surface: TypeAlias = Literal["python", "shell"]
"""Where the reader types, and so whether an option is an argument or a flag."""


class Phrase(abc.ABC):
    """A value whose words depend on the reader."""

    @abc.abstractmethod
    def words(self, surface: Surface = "python") -> str:
        """The text for a reader on this surface."""


def in_words(value: Any, surface: Surface = "python") -> Any:
    """The text of a `Phrase`. Any other value, such as a user's own text, is left as it is."""
    return value.words(surface) if isinstance(value, Phrase) else value


class Wording(NamedTuple):
    """The English for one code. Calling it with values gives a `Message`."""

    code: str
    text: str
    plural: str | None = None
    """The text unless `count` is 1."""
    shell: str | None = None
    """The text for the command, where an `Argument` among the values is not enough."""

    def __call__(self, /, **values: Any) -> "Message":
        """The message with these values."""
        return Message(self, values)

    def filled(self, values: Mapping[str, Any], surface: Surface) -> str:
        """The text in the reader's language, with the values in place."""
        translations = languages.translations()
        if surface == "shell" and self.shell is not None:
            text = translations.pgettext(self.code, self.shell)
        elif self.plural is not None:
            text = translations.npgettext(self.code, self.text, self.plural, values["count"])
        else:
            text = translations.pgettext(self.code, self.text)
        return text.format_map({name: in_words(value, surface) for name, value in values.items()})


class Message(str, Phrase):
    """A code and its values. To a Python program it is also the sentence itself.

    As a string it keeps the language in which it was made. `str`, `repr`, `format` and `words` give
    the language in force, so use one of them before joining or writing a message.
    """

    wording: Wording
    values: Mapping[str, Any]

    def __new__(cls, wording: Wording, values: Mapping[str, Any]) -> Self:
        """Keep the record beside its words for Python."""
        self = super().__new__(cls, wording.filled(values, "python"))
        self.wording, self.values = wording, values
        return self

    def __str__(self) -> str:
        return self.words()

    def __repr__(self) -> str:
        return repr(self.words())

    def __format__(self, spec: str) -> str:
        return format(self.words(), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.wording, self.values)

    @property
    def code(self) -> str:
        """What kind of message this is, in any language."""
        return self.wording.code

    def words(self, surface: Surface = "python") -> str:
        """See `Phrase`."""
        return self.wording.filled(self.values, surface)


def message(
    code: str, text: str, /, *, plural: str | None = None, shell: str | None = None, **values: Any
) -> Message:
    """A message that is worded where it is used.

    Examples
    --------
    >>> note = message("empty", "One row is empty.", plural="{count:,} rows are empty.", count=1200)
    >>> note, note.code, note.values
    ('1,200 rows are empty.', 'empty', {'count': 1200})
    """
    return Message(Wording(code, text, plural, shell), values)


LASTING: dict[str, Wording] = {}
"""The wordings of the codes that saved files hold."""


def lasting(
    code: str, text: str, /, *, plural: str | None = None, shell: str | None = None
) -> Wording:
    """A module's wording for a message that is saved. Its code and its fields can never go."""
    LASTING[code] = Wording(code, text, plural, shell)
    return LASTING[code]


_VERBATIM = lasting("verbatim", "{text}")


def verbatim(text: str) -> Message:
    """Text that comes in words already, as from an early saved file or another library."""
    return _VERBATIM(text=text)
