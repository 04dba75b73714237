import pytest

from dendria import InputError

SQUARE = [[0, 2, 7, 4], [2, 0, 5, 3], [7, 5, 0, 9], [4, 3, 9, 0]]
FULL = ",A,B,C,D\nA,0,2,7,4\nB,2,0,5,3\nC,7,5,0,9\nD,4,3,9,0\n"


@pytest.mark.parametrize(
    "text",
    [
        FULL,
        "Road distances\n\ncity" + FULL,
        FULL.removeprefix(","),
        FULL.replace(",0", ",-"),
        ",B,A,C,D\nA,2,0,7,4\nB,0,2,5,3\nC,5,7,0,9\nD,3,4,9,0\n",
        "A,B,C,D\n0,2,7,4\n2,0,5,3\n7,5,0,9\n4,3,9,0\n",
        "A,0,2,7,4\nB,2,0,5,3\nC,7,5,0,9\nD,4,3,9,0\n",
        ",A,B,C,D\nA,0,,,\nB,2,0,,\nC,7,5,0,\nD,4,3,9,0\n",
        ",A,B,C,D\nA,0\nB,2,0\nC,7,5,0\nD,4,3,9,0\n",
        ",A,B,C,D\nA,,,,\nB,2,,,\nC,7,5,,\nD,4,3,9,\n",
        ",A,B,C,D\nA,0,2,7,4\nB,,0,5,3\nC,,,0,9\nD,,,,0\n",
        ",A,B,C,D\nA,,2,7,4\nB,,,5,3\nC,,,,9\nD,,,,\n",
        ",A,B,C,D\nA,0,0,0,0\nB,2,0,0,0\nC,7,5,0,0\nD,4,3,9,0\n",
        ",A,B,C\nB,2,,\nC,7,5,\nD,4,3,9\n",
        ",B,C,D\nA,2,7,4\nB,,5,3\nC,,,9\n",
        "A\nB,2\nC,7,5\nD,4,3,9\n",
        ";A;B;C;D\nA;0\nB;2,0;0\nC;7,0;5,0;0\nD;4,0;3,0;9,0;0\n",
    ],
)
def test_squares_and_triangles_with_names(read, text):
    table = read(text)
    assert table.holds_distances
    assert (table.ids, table.values.tolist()) == (("A", "B", "C", "D"), SQUARE)
    assert "holds the distances" in table.notes[-1]


@pytest.mark.parametrize(
    "text",
    [
        "0,2,7,4\n2,0,5,3\n7,5,0,9\n4,3,9,0\n",
        "0\n2,0\n7,5,0\n4,3,9,0\n",
        "2\n7,5\n4,3,9\n",
        "2,7,4\n5,3\n9\n",
        ",0,1,2,3\n0,0,2,7,4\n1,2,0,5,3\n2,7,5,0,9\n3,4,3,9,0\n",
        "0,1,2,3\n0,2,7,4\n2,0,5,3\n7,5,0,9\n4,3,9,0\n",
    ],
)
def test_squares_and_triangles_with_numbers_for_names(read, text):
    table = read(text)
    assert table.holds_distances
    assert ([*map(int, table.ids)], table.values.tolist()) == ([0, 1, 2, 3], SQUARE)


@pytest.mark.parametrize(
    "text",
    [
        "id,x,y,z\na,1,2,3\nb,4,5,6\nc,7,8,9\n",
        "id,x,y,z\na,1,,\nb,4,5,\nc,7,8,9\n",
        ",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n",
        "x,y\n1,2\n3,4\n",
    ],
)
def test_ordinary_tables_stay_rows(read, text):
    assert not read(text).holds_distances


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FULL.replace("B,2,", "B,3,"), "'A' to 'B' is 2 one way and 3 the other"),
        (FULL.replace(",0", ",1"), "similarities"),
        (FULL.replace(",9", ",-9"), "'C' to 'D' is negative"),
        (FULL.replace(",9", ","), "missing"),
    ],
)
def test_faulty_distances_are_not_taken_for_rows(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_option_overrides(read):
    assert read(FULL, distances=False).names == ("A", "B", "C", "D")
    assert not read(FULL, distances=False).holds_distances
    assert read("0,1,1\n1,0,1\n1,1,0\n", distances=True).holds_distances
    with pytest.raises(InputError, match="square or triangular"):
        read("x,y\n1,2\n3,4\n5,6\n", distances=True)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            "0 2 7 4\n2 0 5 3\n7 5 0 9\n4 8 9 0\n",
            "in row 2, column 4 of the numbers is 3 one way and 8",
        ),
        ("A,B,C,D\n0,2,7,4\n2,0,5,3\n7,5,0,9\n4,8,9,0\n", "from 'B' to 'D' is 3 one way and 8"),
        ("A,0,2,7,4\nB,2,0,5,3\nC,7,5,0,9\nD,4,-3,9,0\n", "from 'D' to 'B' is negative"),
    ],
)
def test_a_slip_is_caught_without_names_on_both_sides(read, text, fault):
    with pytest.raises(InputError, match=fault):
        read(text)
    assert len(read(text, distances=False)) == 4


def test_a_square_that_agrees_mostly_in_its_zeros_is_rows(read):
    assert not read("0 0 0 4\n0 0 5 0\n0 0 0 0\n4 0 0 0\n").holds_distances
