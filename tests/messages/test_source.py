"""Every message in the source can be extracted and filled in, and has its Chinese."""

import ast
import io
import re
import string
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import jinja2
import pytest
from babel.messages.pofile import read_po

import dendria as dn

PACKAGE = Path(dn.__file__).parent
RAISED = {"DendriaError", "InputError", "ResourceError", "DendriaWarning", "_NewerFormatError"}
DECLARING = {"Wording", "lasting"}
# These only pass on what they were given.
FORWARDING = {
    ("_errors.py", "__init__"),
    ("_messages/records.py", "message"),
    ("_messages/records.py", "lasting"),
}
# Text that is read only in the shell may name flags, as `shell=` may anywhere.
SHELL_ONLY = "_cli/"
FLAG = re.compile(r"(?<![\w-])--[a-z]")
FLAGS = re.compile(r"--[a-z][a-z0-9-]*")


class Use(NamedTuple):
    """A call that gives a code and a wording. Whatever is not a literal is None."""

    place: str
    code: str | None
    wordings: dict[str, str | None]
    values: set[str] | None
    """The names of the values; None for a declaration, or where they cannot be seen."""


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def literal(node):
    value = node.value if isinstance(node, ast.Constant | jinja2.nodes.Const) else None
    return value if isinstance(value, str) else None


def use_of(place, arguments, keywords, is_filled):
    code, text = [*map(literal, arguments), None, None][:2]
    variants = {
        name: literal(keywords.pop(name)) for name in ("plural", "shell") if name in keywords
    }
    values = set(keywords) if is_filled and None not in keywords else None
    return Use(place, code, {"text": text} | variants, values)


def calls_in(source, file):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and (file, node.name) in FORWARDING:
            node.body = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield f"{file}:{node.lineno}", node


def uses_in(calls):
    for place, call in calls:
        name = name_of(call.func)
        if name == "message" or name in DECLARING or (name in RAISED and len(call.args) != 1):
            keywords = {keyword.arg: keyword.value for keyword in call.keywords}
            yield use_of(place, call.args, keywords, name not in DECLARING)


def uses_in_template(source, file):
    for call in jinja2.Environment().parse(source).find_all(jinja2.nodes.Call):
        if getattr(call.node, "name", None) == "message":
            keywords = {keyword.key: keyword.value for keyword in call.kwargs}
            yield use_of(f"{file}:{call.lineno}", call.args, keywords, True)


def is_text(node):
    """Whether this is plainly a string that is no record."""
    match node:
        case ast.Constant() | ast.JoinedStr() | ast.BinOp():
            return True
        case ast.IfExp():
            return is_text(node.body) or is_text(node.orelse)
        case ast.Call():
            return name_of(node.func) in ("str", "repr", "join", "format", "replace")
    return False


def without_a_code(calls):
    for place, call in calls:
        name = name_of(call.func)
        if name in RAISED and len(call.args) == 1 and is_text(call.args[0]):
            yield place
        if name == "warn" and call.args and is_text(call.args[0]):
            yield place


def not_literal(uses):
    return [use.place for use in uses if use.code is None or None in use.wordings.values()]


def repeated_codes(uses):
    places = defaultdict(list)
    for use in uses:
        places[use.code].append(use.place)
    return {code: found for code, found in places.items() if code and len(found) > 1}


def fields_of(use):
    """A plural is chosen by `count`, whether or not that is printed."""
    fields = {"count"} if "plural" in use.wordings else set()
    for text in filter(None, use.wordings.values()):
        named = (field for _, field, _, _ in string.Formatter().parse(text) if field is not None)
        fields |= {re.split(r"[.\[]", field)[0] for field in named}
    return fields


def wrongly_filled(uses):
    filled = (use for use in uses if use.values is not None)
    return {
        use.place: use.values ^ fields_of(use) for use in filled if use.values != fields_of(use)
    }


def flags_for_python(uses):
    return [
        use.place
        for use in uses
        if not use.place.startswith(SHELL_ONLY)
        and any(FLAG.search(use.wordings.get(form) or "") for form in ("text", "plural"))
    ]


def wanted_entries(uses):
    """The context and the id of each entry that a catalogue must have."""
    for use in uses:
        text, plural, shell = map(use.wordings.get, ("text", "plural", "shell"))
        yield use.code, text if plural is None else (text, plural)
        if shell is not None:
            yield use.code, shell


def placeholders(text):
    """Each field with its format and its conversion."""
    return {field for _, *parts in string.Formatter().parse(text) if (field := tuple(parts))[0]}


def catalogue_faults(uses, catalogues):
    entries = [entry for catalogue in catalogues for entry in catalogue if entry.id]
    found = Counter((entry.context, entry.id) for entry in entries)
    wanted = set(wanted_entries(uses))
    yield from (("missing", key) for key in wanted - set(found))
    yield from (("stale", key) for key in set(found) - wanted)
    yield from (("repeated", key) for key, count in found.items() if count > 1)
    for entry in entries:
        # Chinese has one form, which stands for the English plural.
        english, chinese = (
            (entry.id[1], *entry.string) if entry.pluralizable else (entry.id, entry.string)
        )
        if not chinese or entry.fuzzy:
            yield "untranslated", entry.context
        elif placeholders(chinese) != placeholders(english):
            yield "placeholders", entry.context
        elif set(FLAGS.findall(chinese)) != set(FLAGS.findall(english)):
            yield "flags", entry.context


def sources(pattern):
    for path in sorted(PACKAGE.rglob(pattern)):
        yield path.read_text("utf-8"), path.relative_to(PACKAGE).as_posix()


@pytest.fixture(scope="module")
def calls():
    return [call for source in sources("*.py") for call in calls_in(*source)]


@pytest.fixture(scope="module")
def uses(calls):
    in_templates = [use for source in sources("*.jinja") for use in uses_in_template(*source)]
    assert calls
    assert in_templates
    return [*uses_in(calls), *in_templates]


def test_every_error_and_warning_has_a_code(calls):
    assert list(without_a_code(calls)) == []


def test_codes_and_wordings_are_literals(uses):
    assert not_literal(uses) == []


def test_codes_are_unique(uses):
    assert repeated_codes(uses) == {}


def test_each_call_gives_exactly_the_fields_of_its_wordings(uses):
    assert wrongly_filled(uses) == {}


def test_python_users_are_told_no_flags(uses):
    assert flags_for_python(uses) == []


@pytest.mark.parametrize(
    "source",
    [
        'InputError("Bare text.")',
        'dn.InputError(f"{x} is wrong.")',
        'ResourceError("Too " + size)',
        "InputError(str(error))",
        'warnings.warn("Look.", DendriaWarning)',
        'InputError("code", f"{x} is wrong.")',
        'message(code, "Text.")',
        'Wording("code", "One.", plural="Many" + ".")',
        'message("code", "One."), lasting("code", "Another.")',
        'message("code", "{x}")',
        'message("code", "Text.", x=1)',
        'message("code", "One.", plural="Many.")',
        'message("code", "Text.", shell="{x}")',
        'InputError("code", "Pass --metric gower.")',
    ],
)
def test_the_checks_find_each_kind_of_fault(source):
    calls = list(calls_in(source, "module.py"))
    uses = list(uses_in(calls))
    checks = (not_literal, repeated_codes, wrongly_filled, flags_for_python)
    assert list(without_a_code(calls)) or any(check(uses) for check in checks)


def catalogue_of(text):
    return read_po(io.StringIO(text), locale="zh_CN", abort_invalid=True)


def test_every_message_is_in_chinese_with_its_placeholders(uses):
    catalogues = [catalogue_of(text) for text, _ in sources("*.po")]
    assert list(catalogue_faults(uses, catalogues)) == []


def entry(chinese, english="Cut {n:,} by --k.", code="cut"):
    return f'msgctxt "{code}"\nmsgid "{english}"\nmsgstr "{chinese}"\n'


RIGHT = "按 --k 切分 {n:,}。"


@pytest.mark.parametrize(
    ("files", "faults"),
    [
        ([entry(RIGHT)], set()),
        ([], {"missing"}),
        ([entry("")], {"untranslated"}),
        (["#, fuzzy\n" + entry(RIGHT)], {"untranslated"}),
        ([entry("按 --k 切分。")], {"placeholders"}),
        ([entry("按 --k 切分 {n}。")], {"placeholders"}),
        ([entry(RIGHT + "{m}")], {"placeholders"}),
        ([entry("按 --n 切分 {n:,}。")], {"flags"}),
        ([entry(RIGHT), entry(RIGHT)], {"repeated"}),
        ([entry(RIGHT), entry(RIGHT, code="gone")], {"stale"}),
        ([entry(RIGHT, english="Part {n:,} by --k.")], {"missing", "stale"}),
    ],
)
def test_the_checks_find_each_fault_of_a_catalogue(files, faults):
    uses = uses_in(calls_in('message("cut", "Cut {n:,} by --k.", n=1)', "module.py"))
    assert {kind for kind, _ in catalogue_faults(uses, map(catalogue_of, files))} == faults
