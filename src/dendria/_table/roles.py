"""Telling the columns that name or comment on rows from those that describe them."""

import dataclasses
import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from dendria._table.cells import tidy, yes_or_no
from dendria._table.kinds import count_categories
from dendria._table.quantities import SAMPLE_ROWS, holds_quantities
from dendria._table.sheet import Field, Sheet


class Role(Enum):
    """What a column is for."""

    FEATURE = auto()
    ID = auto()
    """Its heading says that it identifies something."""
    NAMES = auto()
    """Nearly every row has a short text or a serial number of its own."""
    FREE_TEXT = auto()
    EMPTY = auto()
    LABELS = auto()
    """The clusters of an earlier run, which would otherwise vote for themselves."""


_ID_HEADING = re.compile(
    r"(?i:(.*[^a-z])?(id|uuid)|id[ _].*|identifier|row[ _.]?names?|unnamed: 0|__index_level_0__)"
    r"|.*[a-z](ID|Id)"
    r"|.*(编号|序号|学号|工号|账号|证号|单号|卡号|手机号|编码)"
)
_CODE_HEADING = re.compile(r"(?i)(.*[ _])?code|.+[ _](no|nr)\.?|(tele)?phone|.*(代码|电话)")
_COUNTER_HEADING = re.compile(
    r"(?i)no\.?|nr\.?|#|index|row|number|obs|observation|point|item|case|sample|subject|object"
    r"|点|样本|样品|对象"
)
_NAME_HEADING = re.compile(r"(?i)(.*[ _])?name|.*(姓名|名称|名字)")
_SYMBOL = re.compile(r"[a-z]\d?")  # x = 1, 2, 3, ... is a variable
_LABELS_HEADING = re.compile(r"cluster(_\d+)?(_nearest|_distance|_reason)?")
_REMARK_HEADING = re.compile(r"(?i)(note|comment|remark|description)s?|备注|说明|描述")

_ENOUGH_ROWS = 10  # with fewer, every row may well have a category of its own
_SENTENCE_BYTES = 30
_MANY_NAMES = 100  # people share names, and so a long list has repeats


def is_id_heading(heading: object) -> bool:
    """Whether a column's name says that it holds ids."""
    return bool(_ID_HEADING.fullmatch(tidy(str(heading))))


def may_head_ids(heading: object) -> bool:
    """Whether a column of this name may turn out to hold ids, so that its text matters."""
    patterns = (_ID_HEADING, _CODE_HEADING, _COUNTER_HEADING, _NAME_HEADING)
    text = tidy(str(heading))
    return any(pattern.fullmatch(text) for pattern in patterns)


def role_of(field: Field, sheet: Sheet) -> Role:
    """What a column is for, judged by its heading, its place and its cells."""
    if field.is_index:
        return Role.ID
    if field.declared is not None:
        return Role.FEATURE
    if sheet.untyped and _LABELS_HEADING.fullmatch(str(field.name)):
        return Role.LABELS
    numeric = holds_quantities(field, sheet.conventions)
    if is_id_heading(field.name) and not (numeric and _has_fractions(field)):
        return Role.ID
    if numeric:
        return Role.NAMES if sheet.untyped and _numbers_rows(field, sheet) else Role.FEATURE
    return _role_of_text(field, sheet)


def may_number_rows(field: Field, sheet: Sheet) -> bool:
    """Whether a measured column leads a file and counts its rows, too few to be sure why."""
    leads = sheet.untyped and sheet.has_names and field is sheet.fields[0]
    if not leads or len(sheet.fields) == 1 or not 2 < len(sheet) < _ENOUGH_ROWS:
        return False
    return not _SYMBOL.fullmatch(tidy(str(field.name))) and _counts_up(field)


def best_ids(candidates: Sequence[tuple[Field, Role]]) -> Field | None:
    """The column that names the rows best: one without repeats, and then one headed as an id."""
    naming = [(field, role) for field, role in candidates if role in (Role.ID, Role.NAMES)]
    if len(naming) > 1:
        naming.sort(key=lambda pair: (not _all_differ(pair[0]), pair[1] is not Role.ID))
    return naming[0][0] if naming else None


def _role_of_text(field: Field, sheet: Sheet) -> Role:
    counts = count_categories(field, sheet.conventions)
    if not counts:
        return Role.EMPTY if sheet.untyped else Role.FEATURE
    if len(sheet.fields) == 1 or all(yes_or_no(text) is not None for text in counts):
        return Role.FEATURE
    heading, filled = tidy(str(field.name)), counts.total()
    wordy = sum(len(text.encode()) for text in counts) > _SENTENCE_BYTES * len(counts)
    leads = sheet.untyped and field is sheet.fields[0]
    if _REMARK_HEADING.fullmatch(heading) or (wordy and not leads and 2 * len(counts) > filled):
        return Role.FREE_TEXT
    if len(counts) >= _ENOUGH_ROWS and len(counts) > 0.8 * filled:
        return Role.NAMES if filled > 0.8 * len(sheet) else Role.FREE_TEXT
    is_headed_name = _NAME_HEADING.fullmatch(heading)
    if (is_headed_name and len(counts) >= _MANY_NAMES) or (
        (leads or is_headed_name) and _all_differ(field)
    ):
        return Role.NAMES
    return Role.FEATURE


def _numbers_rows(field: Field, sheet: Sheet) -> bool:
    """Whether a numeric column of a file is a serial number or a code, not an amount."""
    heading, leads = tidy(str(field.name)), field is sheet.fields[0] and sheet.has_names
    coded = _CODE_HEADING.fullmatch(heading) or (leads and not heading)
    counted = _COUNTER_HEADING.fullmatch(heading)
    if len(sheet.fields) == 1 or not (coded or counted or leads) or _has_fractions(field):
        return False
    if coded:
        return _all_differ(field)
    return _counts_up(field) and bool(
        counted or (len(sheet) >= _ENOUGH_ROWS and not _SYMBOL.fullmatch(heading))
    )


def _counts_up(field: Field) -> bool:
    numbers = field.plain
    return numbers is not None and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _has_fractions(field: Field) -> bool:
    numbers = dataclasses.replace(field, cells=field.cells[:SAMPLE_ROWS]).plain
    return numbers is not None and bool((np.modf(numbers)[0] > 0).any())


def _all_differ(field: Field) -> bool:
    return len(set(field.cells)) == len(field.cells)
