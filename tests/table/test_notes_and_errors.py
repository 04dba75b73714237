"""What the reader says is records: notes that can be saved, and errors that know their place."""

import subprocess
import sys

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
