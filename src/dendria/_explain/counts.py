"""Two yes/no rows: the a/b/c/d table, and the catalogue's formulas filled in from it."""

import ast
import operator
import re
from collections.abc import Mapping

from dendria._explain.pair import Pair
from dendria._explain.subject import DISTANCE, MEASURE, MOST_COLUMNS, titled
from dendria._measures.catalogue import CATALOGUE
from dendria._measures.families.yes_no import ZERO_OVER_ZERO
from dendria._measures.measure import Measure
from dendria._messages import Wording, message
from dendria._text.display import Block, Grid

_LETTERS = {(1, 1): "a", (1, 0): "b", (0, 1): "c", (0, 0): "d"}
_IMPLIED_PRODUCT = re.compile(r"(?<=[a-dT\d)])(?=[a-dT(])")
_OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_USES = {
    "mismatches": message("use_mismatches", "counts the disagreements"),
    "simple_matching": message("use_simple_matching", "symmetric (对称): 0 and 1 rank alike"),
    "jaccard": message("use_jaccard", "asymmetric (非对称): 0-0 says nothing"),
    "russell_rao": message("use_russell_rao", "only shared presence counts"),
    "sokal_sneath": message("use_sokal_sneath", "matches count double"),
    "rogers_tanimoto": message("use_rogers_tanimoto", "mismatches count double"),
}
_HEADINGS = (
    MEASURE,
    message("explain_similarity", "similarity"),
    DISTANCE,
    message("explain_use", "use"),
)
_HAS = Wording("explain_has", "{name} has {cell}")


def work_counts(pair: Pair) -> list[Block]:
    """Count the four kinds of column, fill in the formula, and compare the usual coefficients."""
    subject = pair.subject
    first, second = pair.names
    measure = subject.measure
    assert measure is not None
    letters = [_LETTERS[int(x), int(y)] for x, y in pair.cells.T]
    counts = {letter: letters.count(letter) for letter in "abcd"} | {"T": len(letters)}
    a, b, c, d, total = (f"{letter} = {count}" for letter, count in counts.items())
    blocks: list[Block] = []
    if len(letters) <= MOST_COLUMNS:
        blocks.append(pair.grid({message("explain_counts_as", "counts as"): letters}))
    blocks.append(
        Grid(
            [total, _HAS(name=second, cell=1), _HAS(name=second, cell=0)],
            [[_HAS(name=first, cell=1), a, b], [_HAS(name=first, cell=0), c, d]],
        )
    )
    if measure.formula.startswith("1 - "):
        assert measure.similarity is not None
        similarity = subject.number(subject.distance(pair.rows, similarity=True))
        steps = [measure.similarity, *_filled_in(measure.similarity, counts), similarity]
        blocks.append(pair.from_similarity(dict.fromkeys(steps)))
    else:
        steps = _filled_in(measure.formula, counts)
        if measure.similarity is None:
            steps = [pair.scaled_up(steps[0])]
        blocks.append(pair.result(" = ".join([measure.formula, *steps])))
    may_divide_by_zero = 0 in (counts["a"], counts["d"])
    if may_divide_by_zero and measure.note is ZERO_OVER_ZERO:
        blocks.append(measure.note)
    others = [_comparison(pair, CATALOGUE[name], counts) for name in _USES]
    return [
        *blocks,
        message(
            "explain_coefficients",
            "The usual coefficients weigh the same four counts in different ways:",
        ),
        Grid(_HEADINGS, others),
    ]


def _comparison(pair: Pair, measure: Measure, counts: Mapping[str, int]) -> list[object]:
    similarity = measure.similarity and _filled_in(measure.similarity, counts)[-1]
    distance = pair.subject.distance(pair.rows, metric=measure.name)
    return [titled(measure), similarity, distance, _USES[measure.name]]


def _filled_in(formula: str, counts: Mapping[str, int]) -> list[str]:
    """A formula with numbers for letters; and then, if it is a plain ratio, as a fraction."""
    filled = _IMPLIED_PRODUCT.sub("×", formula)
    filled = filled.translate({ord(letter): str(count) for letter, count in counts.items()})
    if filled.count("/") != 1 or "√" in filled:
        return [filled]
    sides = (ast.parse(side, mode="eval").body for side in filled.replace("×", "*").split("/"))
    return [filled, "/".join(str(_whole_number(side)) for side in sides)]


def _whole_number(node: ast.expr) -> int:
    if isinstance(node, ast.BinOp):
        return int(_OPERATIONS[type(node.op)](_whole_number(node.left), _whole_number(node.right)))
    return int(ast.literal_eval(node))
