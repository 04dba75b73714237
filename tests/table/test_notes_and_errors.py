"""What the reader says is records: notes that can be saved, and errors that know their place."""

import subprocess
import sys

import pytest

import dendria as dn
from dendria._messages import LASTING, Wording
from dendria._table import notes


def test_importing_the_package_registers_every_note():
    script = "import dendria._table, dendria._messages as m; print(*m.LASTING)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    codes = {value.code for value in vars(notes).values() if isinstance(value, Wording)}
    assert codes
    assert codes <= set(run.stdout.split())


def test_notes_are_lasting_messages(read):
    table = read("Survey\n\nid;x;note\na;1,5;p\nb;N/A;q\n;;\nc;?;r\nTotal;1,5;\n")
    assert [note.code for note in table.notes] == [
        "titles_left_out",
        "empty_rows_left_out",
        "totals_left_out",
        "column_names_rows",
        "free_text_left_out",
        "how_to_measure_column",
        "comma_is_decimal",
        "read_as_missing",
    ]
    assert all(LASTING[note.code](**note.values) == note for note in table.notes)
    assert table.notes[-1] == "In 'x', '?', 'N/A' are read as missing."


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["1", "2", "oops", "4"], "not_a_quantity"),
        (["1 kg", "2 kg", "3 g", "4 kg"], "mixed_units"),
        (["1", "2", "inf", "4"], "infinite_text"),
        (["01/01/2024", "02/02/2024", "03/04/2024"], "ambiguous_date"),
    ],
)
def test_an_error_about_a_cell_has_its_place(read_column, cells, code):
    with pytest.raises(dn.InputError) as caught:
        read_column(cells)
    assert (caught.value.code, caught.value.row, caught.value.column) == (code, 4, "x")


def test_the_place_survives_an_error_that_quotes_another(read):
    known, new = read("x,y\n1,2\n3,5\n"), read("x,z\n1,2\n3,5\n")
    with pytest.raises(dn.InputError) as caught:
        dn.cross_distances(new, known)
    assert (caught.value.code, caught.value.column) == ("new_rows_lack_column", "y")


def test_a_faulty_distance_is_placed_by_its_names(read):
    with pytest.raises(dn.InputError, match="is 2 one way and 3 the other") as caught:
        read(",a,b,c\na,0,2,7\nb,3,0,5\nc,7,5,0\n")
    assert (caught.value.row, caught.value.column) == ("a", "b")


def test_each_reader_is_told_only_its_own_options(read_column):
    with pytest.raises(dn.InputError) as caught:
        read_column(["1", "2", "oops", "4"])
    in_python, in_shell = str(caught.value), caught.value.args[0].words("shell")
    assert "(missing_marks=)" in in_python
    assert "--" not in in_python
    assert "(--missing-mark)" in in_shell
    assert "=" not in in_shell
