"""What dendria says to people, as records that are put into words at the edge."""

from dendria._messages.languages import language
from dendria._messages.phrases import Argument, Listing, sentences
from dendria._messages.records import (
    LASTING,
    Message,
    Phrase,
    Surface,
    Wording,
    in_words,
    lasting,
    message,
    verbatim,
)

__all__ = [
    "LASTING",
    "Argument",
    "Listing",
    "Message",
    "Phrase",
    "Surface",
    "Wording",
    "in_words",
    "language",
    "lasting",
    "message",
    "sentences",
    "verbatim",
]
