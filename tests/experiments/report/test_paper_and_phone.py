"""The report as Chromium prints it, and as it shows it on a phone."""

import io
import re
import unicodedata

import networkx as nx
import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader
from support import CHROMIUM

from adcascade.experiments import Scenario, run
from adcascade.experiments.report import report_files
from adcascade.policies import Policy

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on PATH"),
    pytest.mark.xdist_group("printed report"),
]

LONG = "a_label_that_is_long_and_has_nowhere_to_break_at_all"
PATIENCE = 120_000  # Milliseconds.
PHONE_WIDTH = 360
# A4, the narrower paper, less its margins of 12 mm.
PRINTED_WIDTH = int((210 - 24) / 25.4 * 96)


class Broken(Policy):
    def choose(self, user, epoch):
        raise RuntimeError(f"out of ideas among {LONG * 3}")


class Counting(Policy):
    def choose(self, user, epoch):
        return 0

    def measures(self):
        return {f"{LONG}_{number}": 1234567.0 + number for number in range(6)}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """It has every column that a table can have, long names, and numbers in the millions."""
    published = {"full_regret": 12345678, "influencer_regret": 7654321}
    scenario = Scenario(
        episodes=3,
        epochs=20,
        ads=3,
        policies=["random", {"name": Counting, "label": LONG}, Broken],
        baseline="random",
        network={"graph": nx.relabel_nodes(nx.star_graph(4), {0: LONG})},
        clicks={"seed": 1},
        schedule={"budget": 2},
        published=[{"policy": "random", "at": {"case": LONG}, **published}],
        sweep={"case": [{"label": LONG, "seed": 1}, {"label": "other", "seed": 2}]},
    )
    with pytest.warns(UserWarning, match="out of ideas"):
        results = run(scenario, workers=1)
    results.summary = results.summary.assign(bound=98765432.0, theorem="Theorem 1")
    totals = results.summary.filter(regex="^(full|influencer|clicks|impressions|oracle|spent)")
    results.summary[totals.columns] *= 100_000
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_bytes(dict(report_files(results))["report.html"])
    return path


@pytest.fixture
def page(report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": PHONE_WIDTH, "height": 700})
        page.set_default_timeout(PATIENCE)
        page.goto(report.as_uri())
        yield page
        browser.close()


def squeezed(text):
    """Lines may break anywhere in a name, and fonts may join letters."""
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))


def test_every_column_and_section_is_printed_on_a4_and_letter(page):
    rows = page.locator("tr:not(.again)").all_text_contents()
    assert max(row.locator("> *").count() for row in page.locator("#cells tr").all()) == 9
    passages = page.locator("h2, h3, p, pre").all_text_contents()
    for paper in ("A4", "Letter"):
        sheets = PdfReader(io.BytesIO(page.pdf(format=paper))).pages
        printed = squeezed("".join(sheet.extract_text() for sheet in sheets))
        assert [text for text in rows + passages if squeezed(text) not in printed] == []

    # A PDF can hold text that lies past its edge, and a browser shrinks a page that is too wide.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": PRINTED_WIDTH, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == PRINTED_WIDTH
    overflowing = "all => all.filter(box => box.scrollWidth > box.clientWidth + 1).length"
    assert page.locator(".scroll, pre, td, th").evaluate_all(overflowing) == 0


def test_on_a_phone_row_labels_stay_and_no_box_hides_rows(page):
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE_WIDTH
    boxes = page.locator(".scroll, pre")
    assert boxes.evaluate_all("all => all.every(box => box.scrollHeight <= box.clientHeight + 1)")
    scrolled = boxes.evaluate_all("all => all.map(box => (box.scrollLeft = 9999, box.scrollLeft))")
    assert max(scrolled) > PHONE_WIDTH
    labels = page.locator("th[scope], .group span")
    edges = labels.evaluate_all("all => all.map(label => label.getBoundingClientRect().toJSON())")
    assert min(edge["left"] for edge in edges) >= 0
    assert max(edge["right"] for edge in edges) <= PHONE_WIDTH
    assert (
        page.locator("#cells .again").inner_text().split()
        == page.inner_text("#cells thead").split()
    )
    # Labels leave most of the screen to the numbers.
    widths = page.locator("th[scope]").evaluate_all("all => all.map(label => label.offsetWidth)")
    assert max(widths) < PHONE_WIDTH / 2


def test_on_a_phone_the_text_of_figures_is_large_enough_to_read(page):
    images = page.locator("img")
    sizes = images.evaluate_all(
        "all => Promise.all(all.map(i => i.decode().then(() => [i.naturalWidth, i.width])))"
    )
    assert len(sizes) >= 4
    for drawn, shown in sizes:
        nine_points = 9 / 72 * 200 * shown / drawn  # Figures have 200 dots to the inch.
        assert nine_points >= 10
