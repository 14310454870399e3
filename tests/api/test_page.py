"""The web page, in headless Chromium."""

import os
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from babelwire import NewsIndex
from tests.support.servers import Service

KEY = "k" * 20
HOSTILE = {
    "id": "hostile",
    "title": "<script>window.planted = 1</script> Zeppelin lands <img src=x onerror='window.planted = 1'>",
    "body": "The zeppelin landed <b>safely</b>.",
    "source": "<i>Gazette</i>",
    "url": "javascript:window.planted = 1",
}


@pytest.fixture(scope="module")
def site(sample_settings, tmp_path_factory):
    settings = replace(
        sample_settings, home=shutil.copytree(sample_settings.home, tmp_path_factory.mktemp("page") / "a")
    )
    NewsIndex(settings).ingest(HOSTILE)
    with Service(replace(settings, read_keys=KEY), "serve") as service:
        yield service.url


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is missing: apt-get install chromium")
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, site):
    """Signed in. It fails the test if a script throws, or anything is loaded from another host."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
    page.goto(site)
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("37 articles")
    yield page
    page.close()
    assert faults == []


def search(page, text):
    page.get_by_label("Query or article").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("ranked by")


def test_search_filter_and_explanation_by_keyboard(page):
    search(page, "variable mortgage rates will go up after spring")
    page.get_by_label("Language").select_option("ja")
    expect(page.locator("#hits .byline .language")).to_have_text(["Japanese"] * 10)
    page.reload()
    expect(page.get_by_label("Language")).to_have_value("ja")
    first = page.locator(".headline").first
    first.press("Enter")
    page.locator(".query_sentence mark").press("Enter")
    expect(page.locator(".sentence mark:focus")).to_contain_text("住宅ローン")
    expect(page.locator(".query_sentence mark")).to_have_class("linked")
    page.keyboard.press("Escape")
    expect(first).to_be_focused()
    page.get_by_label("From").fill("2026-03-19")
    expect(page.locator("#hits > li")).to_have_count(1)
    page.go_back()
    expect(page.locator("#hits > li")).to_have_count(10)


def test_rerankers_stories_more_and_similar(page):
    search(page, "dock workers strike")
    page.get_by_role("button", name="More results").click()
    expect(page.locator("#hits > li")).to_have_count(20)
    page.get_by_label("Reranker").select_option("bilstm")
    expect(page.get_by_role("alert")).to_contain_text("not trained")
    page.get_by_label("Reranker").select_option("smd")
    page.get_by_label("Group stories").check()
    expect(page.locator("#hits > li").first.locator(".others li")).to_have_count(3)
    page.locator(".others .headline").first.click()
    page.get_by_role("button", name="Find similar").click()
    expect(page.locator("#message")).to_contain_text("similar to harbour-strike")


def test_markup_in_an_article_stays_text(page):
    search(page, "zeppelin lands")
    expect(page.locator(".headline").first).to_have_text(HOSTILE["title"])
    page.locator(".headline").first.click()
    expect(page.locator("#reader")).to_contain_text("<b>safely</b>")
    assert page.locator("main").locator("script, img, b, i, a").count() == 0 and not page.evaluate("window.planted")


def test_confirming_a_conversion_does_not_search(page, site):
    page.get_by_label("Query or article").focus()
    page.context.new_cdp_session(page).send(
        "Input.imeSetComposition", {"text": "りあげ", "selectionStart": 3, "selectionEnd": 3}
    )
    page.keyboard.press("Enter")
    assert page.url == f"{site}/"


def test_right_to_left_text_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    search(page, "ناقلة نفط تعطل قناة السويس " * 60)
    arabic = page.locator(".headline:lang(ar)").first
    expect(arabic).to_have_css("direction", "rtl")
    arabic.click()
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
