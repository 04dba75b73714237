"""Which level of a two-level column is yes, and which columns are left out."""

import pytest

import dendria as dn
from dendria._table import aligned_values


@pytest.mark.parametrize("declared", [None, "symmetric_binary", "asymmetric_binary"])
@pytest.mark.parametrize(
    ("no", "yes"),
    [
        ("阴性", "阳性"),
        ("阴", "阳"),
        ("N", "P"),
        ("-", "+"),
        ("Negative", "positive"),
        ("absent", "Present"),
    ],
)
def test_test_results_say_which_is_yes(read_column, no, yes, declared):
    types = declared and {"x": declared}
    table = read_column([yes, no, yes.upper(), no], types=types)
    assert table.kinds == (declared or "symmetric_binary",)
    assert table.values.ravel().tolist() == [1, 0, 1, 0]
    assert read_column([yes, yes], types=types).values.ravel().tolist() == [1, 1]


def test_such_a_letter_is_a_category_among_others(read_column):
    assert read_column(["P", "T", "P"]).columns[0][1:3] == ("nominal", ("P", "T"))


def test_which_level_is_rare_is_never_guessed(read_column):
    with pytest.raises(dn.InputError, match="asymmetric_binary:患病 or asymmetric_binary:未患病"):
        read_column(["患病", "未患病"], types={"x": "asymmetric_binary"})
    with pytest.raises(dn.InputError, match="Say which of them counts as yes"):
        read_column(["ill", "well"], types={"x": "asymmetric_binary:sick"})


@pytest.mark.parametrize(
    ("cells", "yes"), [(["ill", "well"], "Ill"), (["well", "ill"], "well"), (["no", "yes"], "no")]
)
def test_the_level_that_is_yes_can_be_named(read_column, cells, yes):
    table = read_column(cells, types={"x": f"asymmetric_binary:{yes}"})
    for same in (table, dn.Table(table)):
        assert (same.kinds, same.values.ravel().tolist()) == (("asymmetric_binary",), [1, 0])
    assert aligned_values(table, table.columns, True).ravel().tolist() == [1, 0]


@pytest.mark.parametrize("options", [{"types": {"B": "ignore"}}, {"columns": ["a", "c"]}])
def test_a_column_that_is_left_out_stays_out_until_it_is_declared(read, options):
    table = read("a,b,c\n5,x,3\n4,y,6\n2,x,1\n", **options)
    assert table.names == dn.Table(table, types={"c": "nominal"}).names == ("a", "c")
    assert dn.Table(table, types={"b": "nominal"}).names == ("a", "b", "c")


def test_many_names_are_not_measured_although_some_repeat(read):
    def names(n_different):
        rows = [f"{n % 7},Ann {n % n_different}" for n in range(600)]
        return read("\n".join(["age,Name", *rows])).names

    assert (names(150), names(3)) == (("age",), ("age", "Name"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c\na,0,2,7\nb,2,0,5\nc,7,5,0\n", "holds distances"),
        ("a\n3\n5\n", "No column is left"),
    ],
)
def test_a_column_that_cannot_be_left_out(read, text, message):
    with pytest.raises(dn.InputError, match=message):
        read(text, types={"a": "ignore"})
