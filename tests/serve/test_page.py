import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from latentmt import Translator

TEXT = "Could you open the window for me?"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def test_it_translates_by_keyboard_with_no_outside_request(browser, url):
    page, requested = browser.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(url)
    expect(page.locator("#source")).to_be_focused()
    page.keyboard.type(TEXT)
    expect(page.locator("#translation")).to_have_text(Translator().translate(TEXT))
    expect(page.locator("#time")).to_contain_text("ms")
    alternative = page.get_by_role("button").first.inner_text()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#translation")).to_have_text(alternative)
    assert all(address.startswith(url) for address in requested)


def test_a_stale_answer_is_never_shown(browser, url):
    page, held = browser.new_page(), []
    page.route("**/translate", lambda route: held.append(route))
    page.goto(url)
    with page.expect_request("**/translate"):
        page.fill("#source", "one")
    page.fill("#source", "two")
    with page.expect_request("**/translate") as newer:
        held[0].fulfill(json={"translatedText": "stale"})
    assert (newer.value.post_data_json["q"], page.inner_text("#translation")) == ("two", "")


def test_on_a_dark_phone_markup_stays_text_and_a_key_is_asked_for(browser, serving):
    page = browser.new_page(viewport={"width": 320, "height": 600}, color_scheme="dark")
    with serving(key="secret") as server:
        page.goto(server.url)
        page.fill("#source", f"<img src=x> https://a.example/{'long' * 30}")
        page.get_by_label("API key").fill("secret")
        expect(page.locator("#translation")).to_contain_text("<img src=x>")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 28)"
