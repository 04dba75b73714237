import numpy as np
import pytest

from dendria import InputError

HEADER, BODY = "name,x,y\n", "a,1,20\nb,2,10\nc,4,35\nd,3,15\n"
VALUES = [[1, 20], [2, 10], [4, 35], [3, 15]]


@pytest.mark.parametrize(
    "text",
    [
        "Sales\n" + HEADER + BODY,
        "Sales, by shop\n\n" + HEADER + BODY,
        "Exported:,2024-01-31,\nRows:,4,\n,,\n" + HEADER + BODY,
        ",Size,Size\n" + HEADER + BODY,
        "name,Size,\n,x,y\n" + BODY,
        HEADER + ",kg,(per day)\n" + BODY,
        HEADER + ",-,-\n" + BODY,
        HEADER + BODY + "Total,10,80\n",
        HEADER + BODY + "合计,,\n平均,2.5,20\n",
        HEADER + BODY + "All shops,10,80\n",
        HEADER + "Total,10,80\n" + BODY,
        HEADER + BODY.replace("c,", "小计,3,30\nc,"),
        HEADER + BODY + "\nSource: our own survey\n",
        HEADER + BODY.replace("c,", HEADER + "c,"),
        HEADER + BODY.replace("\nc", "\n,,\n  \nc") + ",,\n",
        "".join(f",{line},\n" for line in (HEADER + BODY).split()),
        "x,y\n" + BODY,
        "# made by us\n# from sales, costs, stock\n" + HEADER + BODY,
        (HEADER + BODY).replace(",", "  "),
        (HEADER + BODY).replace(",", "|"),
        "sep=|\n" + (HEADER + BODY).replace(",", "|"),
        (HEADER + BODY).replace("\n", "\r"),
        (HEADER + BODY).replace(",20", ',"20"').replace(",", ", "),
        "```csv\n" + HEADER + BODY + "```\n",
    ],
)
def test_the_table_is_found(read, text):
    table = read(text)
    assert (table.ids, table.names) == (("a", "b", "c", "d"), ("x", "y"))
    assert table.values.tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (BODY, VALUES),
        ("Sales\n\n" + BODY, VALUES),
        ("1,2,3\n4,5,6\n7,8,9\n", [[1, 2, 3], [4, 5, 6], [7, 8, 9]]),
        ("0\n2\n7\n", [[0], [2], [7]]),
        ("1,2\n", [[1, 2]]),
        ("yes,no\nno,no\nyes,yes\n", [[1, 0], [0, 0], [1, 1]]),
    ],
)
def test_a_file_without_a_header(read, text, values):
    table = read(text)
    assert not table.has_names
    assert table.values.tolist() == values


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("shop,2023,2024", ("2023", "2024")),
        (",400,450", ("400", "450")),
        ("shop,2023,change", ("2023", "change")),
        ("shop,2024-01-01,2024-02-01", ("2024-01-01", "2024-02-01")),
    ],
)
def test_numbers_as_column_names(read, header, names):
    table = read(f"{header}\n{BODY}")
    assert (table.names, table.values.tolist()) == (names, VALUES)


def test_a_first_row_that_could_be_either_needs_the_option(read):
    text = "400,410,420\n7,1,3\n2,9,4\n"
    with pytest.raises(InputError, match="Row 1 could be column names or data"):
        read(text)
    assert read(text, header_row=1).names == ("400", "410", "420")
    assert len(read(text, header_row=False)) == 3


def test_rows_that_only_resemble_totals_stay(read):
    assert len(read(HEADER + BODY + "Total,10,80\n", keep_totals=True)) == 5
    assert len(read("x,rating\n1,good\n5,poor\n2,good\n7,poor\n3,average\n")) == 5
    assert len(read("x\n1\n2\n3\n6\n")) == 4
    assert np.isnan(read(HEADER + BODY + "e,,\n").values[-1]).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows of data"),
        (HEADER + BODY + "e,1,234,5\n", "Row 6 has 4 cells, but the table has 3"),
        (HEADER + "e,1\n" + BODY, "Row 2 has 2 cells"),
        (HEADER + 'e,"1,2\n' + BODY, "Row 2 cannot be split"),
        (HEADER + "e,oops,2\n" + BODY, "Row 2, column 'x': 'oops'"),
        ("name,x\na,oops\nb,1\nc,2\n", "Row 2, column 'x': 'oops'"),
        ("x\n2,5\n3,1\n", "fewer cells"),
    ],
)
def test_faulty_files_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("separator", ["，", "；"])
def test_separators_of_a_chinese_keyboard(read, separator):
    table = read("姓名,发烧,体重\n张三,是,60\n李四,否,72.5\n".replace(",", separator))
    assert (table.ids, table.values.tolist()) == (("张三", "李四"), [[1, 60], [0, 72.5]])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("name|v\n甲，乙|1\n丙，丁|2\n戊，己|4\n", [[1], [2], [4]]),
        ("name v\n甲，乙 1\n丙，丁 2\n戊，己 4\n", [[1], [2], [4]]),
        ("金额\n1，200\n3，400\n5，600\n", [[1200], [3400], [5600]]),
        ("a；b\n1，5；2\n3，5；4\n4，5；7\n", [[1.5, 2], [3.5, 4], [4.5, 7]]),
    ],
)
def test_a_chinese_comma_within_cells(read, text, values):
    assert read(text).values.tolist() == values


def test_a_title_or_the_heading_of_one_column(read):
    text = "城市\n北京，中国\n上海，中国\n北京，中国\n"
    with pytest.raises(InputError, match="Most rows hold '，', but the first does not"):
        read(text)
    assert len(read(text, separator=",")) == 3


def test_a_chinese_comma_in_some_cells_parts_nothing(read):
    assert read("口味\n甜，辣\n甜\n咸\n甜，辣\n").names == ("口味",)
