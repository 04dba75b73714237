"""The words of agreement scales, which have an order that their spelling does not show."""

import re
from collections.abc import Sequence

from dendria._table.cells import loosely

# From low to high. Each step lists its wordings, the usual one first.
_AGREEMENT = (
    "Strongly disagree|completely disagree|totally disagree|disagree strongly",
    "Disagree",
    "Somewhat disagree|slightly disagree|tend to disagree|disagree somewhat",
    "Neutral|neither agree nor disagree|neither disagree nor agree|neither|undecided",
    "Somewhat agree|slightly agree|tend to agree|agree somewhat",
    "Agree",
    "Strongly agree|completely agree|totally agree|agree strongly",
)
_SATISFACTION = (
    "Very dissatisfied|extremely dissatisfied|very unsatisfied",
    "Dissatisfied|unsatisfied",
    "Somewhat dissatisfied|slightly dissatisfied",
    "Neutral|neither satisfied nor dissatisfied|neither",
    "Somewhat satisfied|slightly satisfied",
    "Satisfied",
    "Very satisfied|extremely satisfied",
)
_FREQUENCY = ("Never", "Rarely|seldom", "", "Sometimes|occasionally", "", "Often|usually", "Always")
_CHINESE = (
    "非常不{0}|完全不{0}|很不{0}|极不{0}|十分不{0}",
    "不{0}|比较不{0}|较不{0}",
    "不太{0}|有点不{0}|有些不{0}",
    "一般|中立|不确定|不一定|说不清|无所谓",
    "比较{0}|有点{0}|有些{0}|基本{0}|较{0}",
    "{0}",
    "非常{0}|完全{0}|很{0}|十分{0}",
)
_SCALES = [
    _AGREEMENT,
    _SATISFACTION,
    _FREQUENCY,
    ("从不|从来不", "很少|偶尔", "", "有时", "", "经常", "总是"),
    *(
        tuple(step.format(word) for step in _CHINESE)
        for word in ("同意", "满意", "符合", "赞同", "重要")
    ),
]
_STEPS = [
    {loosely(word): step for step, words in enumerate(scale) for word in words.split("|") if word}
    for scale in _SCALES
]
_MILD = {1: 2, 5: 4}  # a scale of five steps may have these in place of those


def _words(level: str) -> str:
    """An answer without a number before or after it, as in "4 - Agree" and "Agree (4)"."""
    return re.sub(r"^\(?\d\)?[-–.:=、 ]*| ?\(\d\)$", "", loosely(level))


def scale_of(levels: Sequence[str]) -> tuple[str, ...] | None:
    """The whole scale that some answers come from, with any steps that nobody chose."""
    if not 1 < len(levels) <= len(_AGREEMENT):
        return None
    for scale, step_of in zip(_SCALES, _STEPS, strict=True):
        if not all(_words(level) in step_of for level in levels):
            continue
        given = {step_of[_words(level)]: level for level in levels}
        if len(given) < len(levels):
            return None
        for step in (0, 1, 3, 5, 6):
            if _MILD.get(step) not in given:
                given.setdefault(step, scale[step].partition("|")[0])
        return tuple(given[step] for step in sorted(given))
    return None
