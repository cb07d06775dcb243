"""The report, as a browser without a network shows it."""

import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import netembed as ne
from netembed.inference.groups import Groups

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
NODE_TRACE = "document.getElementById('map').data.find((trace) => trace.name === 'nodes')"


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("Chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield chromium
        chromium.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report, which must raise no error and ask for no other file."""
    page, problems = browser.new_page(offline=True), []
    page.set_default_timeout(180_000)
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request))

    def open_report(result, *groups, **options):
        ne.report(result, tmp_path / "report.html", *groups, **options)
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("body.ready")
        return page

    yield open_report
    page.close()
    assert problems == []


def shown_rows(page):
    return page.evaluate(f"{NODE_TRACE}.customdata")


def zoom(page):
    """Drag a box over part of the map, and return the ranges then shown."""
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator("#map .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.3 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 0.7 * box["height"], steps=3)
    page.mouse.up()
    page.wait_for_function("() => state.zoomed")
    return np.array(page.evaluate("state.box"))


def test_the_map_shows_the_fit_and_can_be_explored(show, fitted):
    groups = ne.cluster(fitted, 2)
    page = show(fitted, groups)
    trace = page.evaluate(NODE_TRACE)
    rows = trace["customdata"]
    assert sorted(rows) == list(range(62))
    np.testing.assert_allclose(np.c_[trace["x"], trace["y"]], fitted.embedding[rows, :2], 1e-6)
    assert len(set(zip(trace["marker"]["color"], groups.labels[rows], strict=True))) == 2

    page.fill("#search", "zig")
    assert page.inner_text("#details h3") == "Zig"
    assert page.locator("#details button").all_inner_texts() == ["Ripplefluke"]
    regions, (zig,) = ne.credible_regions(fitted, axes=(0, 1)), fitted.graph.rows(["Zig"])
    reach = regions.radius[zig] * np.sqrt(regions.covariance[zig, 0, 0])
    assert f"± {reach:.2f}" in page.inner_text("#details")

    other = 1 - groups.labels[zig]
    page.select_option("#only", label=f"Group {other}")
    near = fitted.graph.rows(["Zig", "Ripplefluke"])
    assert set(shown_rows(page)) == {*np.flatnonzero(groups.labels == other), *near}
    page.select_option("#only", label="All groups")

    page.click("#links button")
    assert page.inner_text("#details h3") == ne.missing_links(fitted, top=15)["source"][0]
    page.select_option("#view", label="Dimensions 2 and 3")
    page.select_option("#colour", "spread")
    page.check("#show-regions")
    np.testing.assert_allclose(
        page.evaluate(f"{NODE_TRACE}.y"), fitted.embedding[shown_rows(page), 2]
    )

    box, points = zoom(page), fitted.embedding[:, 1:]
    inside = np.flatnonzero(((points >= box[:, 0]) & (points <= box[:, 1])).all(axis=1))
    assert set(inside) <= set(shown_rows(page)) < set(range(62))
    page.locator("#map .nsewdrag").dblclick(position={"x": 3, "y": 3}, force=True)
    page.wait_for_function(f"() => {NODE_TRACE}.x.length === 62")


def test_ids_notes_and_title_stay_text(show, awkward):
    page = show(awkward, title="</title><u>")
    assert page.inner_text("h1") == "</title><u>"
    assert awkward.graph.notes[0] in page.inner_text("body")
    assert page.evaluate("ids") == list(map(str, awkward.nodes))
    for node in awkward.nodes[:6]:
        page.fill("#search", node)
        assert page.text_content("#details h3") == node
        labels = page.locator("#map .textpoint").all_text_contents()
        assert any(label.startswith(node[:23]) for label in labels)
    assert page.evaluate("window.broken") is None
    assert page.locator("body img, body u").count() == 0


@pytest.mark.parametrize("dim", [0, 1])
def test_low_dimensions(dim, show, fit_at):
    page = show(fit_at(dim))
    assert len(shown_rows(page)) == 62
    assert "Neighbours" in page.text_content("#map .ytitle")
    assert ("±" in page.inner_text("#details")) == bool(dim)


def test_a_two_mode_graph_with_nothing_missing(show, stand_in):
    graph = ne.as_graph([(i, j, 1 + i + j) for i in range(3) for j in range(2)], two_mode=True)
    page = show(replace(stand_in(graph), notes=("Mind this.",)))
    text = page.inner_text("body")
    assert "of 3 and 2" in text and "no pair left" in text and "Mind this." in text
    assert page.evaluate(f"{NODE_TRACE}.marker.symbol").count("square") == 2


def test_300_000_nodes(show, stand_in, tmp_path, monkeypatch):
    # The search of the whole graph has tests of its own, and would take most of this one's time.
    search = partial(ne.missing_links, node=0)
    monkeypatch.setattr("netembed.surfaces.report.missing_links", search)
    n = 300_000
    result = stand_in(ne.as_graph(np.c_[np.arange(n - 1), np.arange(1, n)], directed=True))
    page = show(result, Groups(result.nodes, np.eye(4)[np.arange(n) % 4]))
    assert (tmp_path / "report.html").stat().st_size < 25e6
    before = set(shown_rows(page))
    assert len(before) < 5000 and "of the 300,000 nodes" in page.inner_text("#shown")
    page.fill("#search", "299999")
    assert page.inner_text("#details h3") == "299999" and n - 1 in shown_rows(page)
    zoom(page)
    assert len(set(shown_rows(page)) - before) > 100


def test_groups_of_another_fit_are_refused(fitted, tmp_path):
    with pytest.raises(ValueError, match="not a clustering of this fit"):
        ne.report(fitted, tmp_path / "report.html", ne.cluster(np.eye(3), 2))
    assert not list(tmp_path.iterdir())
