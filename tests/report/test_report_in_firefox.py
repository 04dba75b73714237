"""One reader's whole visit in Firefox. The details are tested in Chromium."""

from firefox import waited_for

import dendria as dn
from dendria.examples import example_path

ENTER, LEFT = "\ue007", "\ue012"  # as WebDriver spells them


def test_a_visit(firefox, tmp_path):
    analysis = dn.analyze(example_path("usarrests"), k=4)
    labels = dn.analyze(analysis.data, k=5).clusters.labels.tolist()
    rows = list(zip(analysis.tree.ids, labels, strict=True))
    analysis.report(tmp_path / "report.html")
    firefox.send("Navigate", url=(tmp_path / "report.html").as_uri())
    firefox.click("#more:enabled")

    card = "[data-k='5'] [data-cluster='1']"
    firefox.click(f"{card} .rename")
    firefox.type(f"{card} input", f"=西部 <b>{ENTER}")
    firefox.click(f"{card} .open")
    members = [name for name, label in rows if label == 1]
    assert firefox.texts("#row-table tbody th") == members
    assert sorted(firefox.texts(".name:not(.dimmed)")) == members
    assert firefox.texts("#map-labels [aria-pressed=true]") == ["=西部 <b>"]
    assert len(firefox.texts("#means tbody td")) == 4 * (5 + 1)

    firefox.type("#dendrogram", LEFT)
    part = firefox.texts("#row-table tbody th")
    assert set() < set(part) < set(members)
    firefox.send("Refresh")
    firefox.click("#download:enabled")
    assert firefox.texts("#row-table tbody th") == part

    firefox.click("#clear")
    firefox.type("#search", "TÉXAS")
    assert firefox.texts(".name.lit") == ["Texas"]
    assert firefox.texts("#pointed")[0].endswith("Texas")
    assert firefox.evaluate("document.documentElement.scrollLeftMax") == 0

    saved = tmp_path / "clusters-k5.csv"
    lines = waited_for(lambda: saved.exists() and saved.read_text("utf-8-sig")).splitlines()
    names = ["'=西部 <b>" if label == 1 else f"Cluster {label}" for label in range(5)]
    assert lines[1:] == [f'"{name}",{label},"{names[label]}"' for name, label in rows]
