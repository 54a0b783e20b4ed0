import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from spacy_kcrf.report import build_report

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "</script><!--<img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Open a report, and afterwards check that it asked for nothing and ran cleanly."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    path = tmp_path / "report.html"

    def show(reviews, **options):
        build_report(reviews).write(path, **options)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert (requests, errors) == ([path.as_uri()], [])


@pytest.fixture
def reviews(tagged):
    card = tagged(
        *["👍 Dead in my [Nikon D90]- &amp; slow."] * 12,
        "[Nikon D90]+",
        "[iPad]-",
        *["[Galaxy S4]+ and a [phone]?"] * 20,
        "[SGS4]+",
    )
    return card + tagged("[Xbox]-", "[Xbox]-", "[Galaxy S4]+", product="Adapter")


def devices(page):
    return page.locator(".product tbody th").all_inner_texts()


def test_incompatibilities_come_first_and_the_order_can_change(show, reviews):
    page = show(reviews)
    expect(page.locator("#overview tbody th")).to_contain_text(["Nikon D90", "Xbox"])
    assert devices(page) == [
        "Nikon D90",
        "Galaxy S4",
        "iPad",
        "phone",
        "Xbox",
        "Galaxy S4",
    ]
    works, fails = (
        page.locator(f".product .bar .{verdict}").first.bounding_box()["width"]
        for verdict in ("works", "fails")
    )
    assert fails / works == pytest.approx(12, rel=0.05)
    page.get_by_label("Sort by").select_option("Name")
    assert devices(page) == [
        "Galaxy S4",
        "Xbox",
        "Galaxy S4",
        "iPad",
        "Nikon D90",
        "phone",
    ]


def test_search_finds_products_devices_and_other_spellings(show, reviews):
    page = show(reviews)
    for query, found in [
        ("ADAPTER", ["Xbox", "Galaxy S4"]),
        ("card d-90", ["Nikon D90"]),
        ("sgs4", ["Galaxy S4"]),
        ("toaster", []),
    ]:
        page.get_by_label("Search").fill(query)
        assert devices(page) == found
    expect(page.get_by_role("status")).to_have_text("No product or device matches.")


def test_a_count_opens_its_sentences_from_the_keyboard(show, reviews):
    page = show(reviews)
    for key in ["Tab"] * 4 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_attribute("aria-expanded", "true")
    expect(page.locator("li").first).to_have_text(
        "👍 Dead in my Nikon D90 & slow. Review r1"
    )
    expect(page.locator("mark")).to_have_text(["Nikon D90"] * 10)
    for key in ["Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("mark")).to_have_count(12)
    page.locator("[aria-expanded=true]").click()
    expect(page.locator("mark")).to_have_count(0)


def test_review_text_stays_text(show, tagged):
    (review,) = tagged(f"{MARKUP} &lt;img src=y&gt; [{MARKUP}]-", product=MARKUP)
    page = show([review._replace(id=MARKUP)], title=MARKUP)
    page.locator("button.fails").click()
    for selector in ("h1", ".product h2", "tbody th", "mark", "li small"):
        expect(page.locator(selector)).to_contain_text(MARKUP)
    assert (page.title(), page.locator("img").count()) == (MARKUP, 0)


def test_it_fits_a_phone(show, reviews, tagged):
    page = show(reviews + tagged(f"[{'X' * 80}]-", product="Y" * 80))
    page.set_viewport_size({"width": 320, "height": 640})
    page.locator("button.fails").last.click()
    assert page.locator("html").bounding_box()["width"] == 320
    assert page.evaluate("() => document.documentElement.scrollWidth") == 320


def test_only_the_first_products_are_drawn_until_more_are_asked_for(show, tagged):
    page = show([r for n in range(1000) for r in tagged("[iPad]+", product=f"P{n}")])
    expect(page.locator(".product")).to_have_count(10)
    page.get_by_role("button", name="Show 50 more products of 990").click()
    expect(page.locator(".product")).to_have_count(60)
    page.get_by_label("Search").fill("p999")
    expect(page.locator(".product h2")).to_have_text(["P999 1 review"])
