"""What a reader of Chinese sees, and what stays the same for programs."""

import json
import pickle
import re
import zipfile

import openpyxl
import pytest
from rich.cells import cell_len
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app
from dendria._messages import language, languages

TABLE = """城市,收入,沿海,类型
北京,90,0,甲
上海,95,1,甲
深圳,NA,1,甲
广州,88,1,甲
乌鲁木齐,30,0,乙
兰州,28,0,乙
西宁,25,0,乙
银川,31,0,乙
合计,387,3,
"""
ROWS = [[10, 5], [20, 20], [30, 10], [30, 15], [5, 10]]
VARIABLES = ("DENDRIA_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), TABLE, catch_exceptions=False)


def english(text):
    """Two words in a row, which no typed name is."""
    return re.findall(r"(?<![\w-])[A-Za-z]{2,} [a-z]{2,}", text)


@pytest.mark.parametrize(
    ("variables", "system", "expected"),
    [
        ({}, "C", "en"),
        ({}, "Chinese (Simplified)_China.936", "zh"),
        ({"LANG": "zh_CN.UTF-8"}, "C", "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "C", "en"),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "zh_SG"}, "C", "zh"),
        ({"LANG": "de_DE.UTF-8", "LC_ALL": ""}, "C", "en"),
        ({"LANG": "en_US", "LANGUAGE": "fr:zh_CN:en"}, "C", "zh"),
        ({"LANG": "zh_CN", "LANGUAGE": "en:zh"}, "C", "en"),
        ({"LANGUAGE": "zh", "DENDRIA_LANG": "en"}, "C", "en"),
        ({"LC_ALL": "C", "DENDRIA_LANG": "zh-Hans"}, "C", "zh"),
    ],
)
def test_the_default_is_the_systems_language(variables, system, expected, monkeypatch):
    for name in VARIABLES:
        monkeypatch.setenv(name, variables.get(name, ""))
    monkeypatch.setattr("locale.setlocale", lambda category: system)
    assert languages.system_language.__wrapped__() == expected


@pytest.mark.parametrize("given", ["fr", "", 1])
def test_an_unknown_language_is_refused(given):
    with pytest.raises(dn.InputError, match="Choose from en, zh"):
        dn.set_language(given)
    assert language() == "en"


def test_english_loads_no_catalogue(run_python):
    program = "import sys, dendria._cli; print('babel' in sys.modules)"
    assert run_python(program) == ["False"]
    assert run_python(program, DENDRIA_LANG="zh") == ["True"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("--lang", "zh", "cluster", "--help"),
        ("cluster", "--help", "--lang=zh"),
        ("cluster", "--lang", "zh_CN", "--help"),
    ],
)
def test_the_flag_holds_anywhere_and_only_for_that_command(arguments):
    assert "用法：" in run(*arguments).output
    assert "Usage:" in run("cluster", "--help").output


@pytest.mark.parametrize(
    "command", ["", "cluster", "assign", "compare", "distances", "explain", "measures"]
)
def test_help_is_in_chinese_and_whole(command):
    page = run("--lang", "zh", *command.split(), "--help").output
    assert english(re.sub(r"(dendria|root)\s+\w+|<.*?>", "", page)) == []
    assert "…" not in page
    assert len({cell_len(line) for line in page.splitlines() if line.startswith("│")}) == 1


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", "缺少命令。"),
        ("clustr", "没有 'clustr' 这个命令。是否想输入 'cluster'？"),
        ("compare", "缺少参数"),
        ("cluster a b", "有多余的参数：b。"),
        ("cluster --jsn", "没有 --jsn 这个选项。是否想输入 --json"),
        ("cluster --k", "'--k' 后面需要一个值。"),
        ("explain --pair 1", "'--pair' 后面需要 2 个值。"),
        ("cluster --json=1", "'--json' 不接受值。"),
        ("cluster --method x", "可选的有：'agnes', 'diana'。"),
        ("cluster --seed -1", "不能小于 0。"),
        ("cluster --seed x", "请给出整数。"),
        ("cluster --height x", "请给出数值。"),
        ("cluster absent.csv", "错误：absent.csv：没有这个文件或文件夹。"),
        ("cluster - --metric cosin", "错误：没有名为 'cosin' 的距离度量。是否想输入 'cosine'？"),
    ],
)
def test_mistakes_are_told_in_chinese(arguments, expected):
    result = run("--lang", "zh", *arguments.split())
    assert result.exit_code == 2
    assert expected in result.stderr


def test_the_summary_lines_up():
    result = run("cluster", "-", "--lang", "zh", "--k", 2)
    assert english(result.output) == []
    assert "连接方法 linkage：ward（" in result.stdout
    starts = [
        cell_len(line[: found.start()])
        for line in result.stdout.splitlines()
        if (found := re.search("成员|北京、|乌鲁木齐、", line))
    ]
    assert starts == [starts[0]] * 3


def test_saved_files_and_what_programs_read_are_the_same(tmp_path):
    def results(code):
        saved, out = tmp_path / f"{code}.dendria", tmp_path / f"{code}.csv"
        printed = run("cluster", "-", "--lang", code, "--json", "--save", saved, "--out", out)
        with zipfile.ZipFile(saved) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        found = json.loads(printed.stdout, object_hook=without_sentences)
        return members, out.read_bytes(), found

    def without_sentences(found):
        return found | dict.fromkeys({"reasons", "advice", "notes", "text"} & set(found))

    assert results("zh") == results("en")


def test_the_workbook_has_the_terms_of_spss(tmp_path):
    run("cluster", "-", "--lang", "zh", "--k", 2, "--tables", tmp_path / "tables.xlsx")
    book = openpyxl.load_workbook(tmp_path / "tables.xlsx")
    assert {"集中计划", "聚类成员", "近似值矩阵"} <= set(book.sheetnames)
    assert next(book["集中计划"].values)[:4] == ("阶段", "组合聚类 1", "组合聚类 2", "系数")
    cells = [cell for sheet in book for row in sheet.values for cell in row]
    assert english("\n".join(cell for cell in cells if isinstance(cell, str))) == []


@pytest.mark.parametrize("options", [{}, {"method": "diana", "k": 2}, {"metric": "mahalanobis"}])
@pytest.mark.usefixtures("chinese")
def test_worked_steps_fit_the_page(options):
    steps = str(dn.explain(ROWS, **options))
    assert english(steps) == []
    assert max(map(cell_len, steps.splitlines())) <= 100
    assert "。 " not in steps


def test_results_made_in_english_are_shown_in_chinese(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE, "utf-8")
    analysis = dn.analyze(tmp_path / "table.csv")
    analysis.save(tmp_path / "saved.dendria")
    tree, clusters = analysis.tree, analysis.clusters
    results = [analysis, dn.load(tmp_path / "saved.dendria"), tree, tree.root, tree.schedule()]
    results += [analysis.quality, analysis.k_choice, analysis.data, dn.distances(ROWS)]
    results += [dn.project(ROWS), dn.compare(tree, tree), dn.compare(clusters, clusters)]
    before = list(map(repr, results))
    with languages.speaking("zh"):
        assert english("\n".join(map(repr, results))) == []
        assert english(re.sub("<[^>]*>", "\n", analysis._repr_html_())) == []
    assert list(map(repr, results)) == before


def test_an_error_from_another_process_is_in_the_readers_language():
    with pytest.raises(dn.InputError) as caught:
        dn.Minkowski(-1)
    sent = pickle.dumps(caught.value)
    with languages.speaking("zh"):
        error = pickle.loads(sent)
        assert str(error) == str(caught.value) == "闵可夫斯基距离的 p 必须大于 0，不能是 -1。"
    assert error.code == "bad_minkowski_power"


def test_a_console_without_chinese_is_told_the_remedy(start_python):
    program = "from dendria._cli import app; app(['--lang', 'zh', 'cluster', '--help'])"
    process = start_python(program, PYTHONIOENCODING="latin-1")
    _, errors = process.communicate()
    assert process.returncode == 0
    assert "has no Chinese. Set PYTHONIOENCODING=utf-8." in errors
