import re
import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from latentmt import Translator
from latentmt.model.folder import PACKAGED_MODEL
from tests.mirror import install_toy

TEXT = "Could you open the window for me?"
ANCHOR = '<a id="could-you-open-the-window-for-me"></a>'  # keeps links to TEXT as a heading working
FRENCH = "Je voudrais réserver une table pour demain soir."
# Each sentence's translation, and then its alternatives.
WORDINGS = {
    "One dog.": ["Ein Hund.", "Ein Köter.", "Hund."],
    "Odd words.": ["Seltsame <i>Wörter</i>.", "Komische <i>Wörter</i>."],
    "A cat.": ["Eine Katze."],
}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A small, dark phone."""
    screen = {"width": 320, "height": 568}
    with browser.new_context(
        viewport=screen, color_scheme="dark", permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        yield context.new_page()


@pytest.fixture
def scripted(page, url):
    """The page, before a model that knows `WORDINGS` and doubts the odd one."""

    def answer(route):
        text, sentences = route.request.post_data_json["q"], []
        for source in re.findall("|".join(WORDINGS), text):
            first, *others = WORDINGS[source]
            whole = text.replace(source, first, 1)
            text, alternatives = whole, [text.replace(source, other) for other in others]
            sentences.append(
                {"source": source, "translation": first, "confidence": 0.4, "doubtful": "Odd" in source}
            )
        route.fulfill(json={"translatedText": text, "sentences": sentences, "alternatives": alternatives})

    page.route("**/translate", answer)
    page.goto(url)
    return page


def choose(page, name, content=None):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Translate a file").click()
    chooser.value.set_files(
        {"name": name, "mimeType": "text/plain", "buffer": content or f"# {TEXT}".encode()}
    )


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    assert download.value.suggested_filename == name
    return download.value.path().read_bytes().decode()


def drop(page, *paths):
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 100, "y": 30, "data": data})


def test_it_translates_by_keyboard_with_no_outside_request(page, url):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(url)
    expect(page.locator("#source")).to_be_focused()
    page.keyboard.type(TEXT)
    expect(page.locator("#translation")).to_have_text(Translator().translate(TEXT))
    expect(page.locator("#time")).to_contain_text("ms")
    alternative = page.locator("#alternatives button").first.inner_text()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#translation")).to_have_text(alternative)
    assert all(address.startswith(url) for address in requested)


def test_languages_are_picked_swapped_and_remembered(page, serving, store):
    install_toy(store, "de-en", model=PACKAGED_MODEL)
    install_toy(store, "en-zh_Hant", "fr-en")
    source, target, swap = map(page.get_by_label, ["Translate from", "Translate to", "Swap the languages"])
    german = Translator().translate(TEXT)
    with serving() as server:
        page.goto(server.url)
        expect(source.locator("option")).to_have_text(["English", "French", "German"])
        expect(target.locator("option")).to_have_text(["Chinese (Traditional)", "German"])
        page.fill("#source", TEXT)
        expect(page.locator("#copy")).to_be_enabled()
        with page.expect_response(lambda answer: '"source":"de"' in (answer.request.post_data or "")) as back:
            swap.click()
        assert back.value.request.post_data_json["target"] == "en"
        expect(page.locator("#source")).to_have_value(german)
        expect(page.locator("#translation")).to_have_text(back.value.json()["translatedText"])
        source.select_option("en")  # which was the target, so the two change places
        expect(target).to_have_value("de")
        source.select_option("fr")
        target.select_option("zh-Hant")
        expect(swap).to_be_disabled()
        expect(page.locator("#translation")).to_have_attribute("lang", "zh-Hant")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        page.reload()
        expect(source).to_have_value("fr")
        expect(target).to_have_value("zh-Hant")


def test_a_double_click_chooses_an_alternative_and_copy_takes_it(scripted):
    scripted.fill("#source", "One dog.")
    scripted.get_by_role("button", name="Ein Köter.").dblclick()
    scripted.get_by_role("button", name="Copy").click()
    expect(scripted.locator("#copy")).to_have_text("Copied")
    assert scripted.evaluate("navigator.clipboard.readText()") == "Ein Köter."


def test_a_choice_changes_one_sentence_keeps_the_doubts_and_outlasts_typing(scripted):
    page, translation = scripted, scripted.locator("#translation")
    page.fill("#source", "One dog. Odd words. One dog.")
    page.locator(".sentence").last.click()
    expect(page.locator("#alternatives button")).to_have_text(["Ein Köter.", "Hund."])
    expect(page.locator("#alternatives strong")).to_have_text(["Köter", "Hund"])
    page.get_by_role("button", name="Ein Köter.").click()
    expect(translation.locator("mark")).to_have_text(["Seltsame <i>Wörter</i>."])
    page.locator(".sentence").first.press("ArrowRight")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Komische").click()
    page.fill("#source", "A cat. One dog. Odd words. One dog. A cat.")
    expect(translation).to_have_text("Eine Katze. Ein Hund. Komische <i>Wörter</i>. Ein Köter. Eine Katze.")
    expect(translation.locator("mark")).to_have_text(["Komische <i>Wörter</i>."])
    expect(page.locator("#doubts")).to_be_visible()
    page.fill("#source", "A cat.")
    expect(page.locator("#doubts")).to_be_hidden()
    expect(page.locator("#hint")).to_contain_text("no other wording")


def test_an_alternative_leaves_the_marks_around_its_sentence_alone(page, url):
    page.goto(url)
    page.fill("#source", f"Hello.\n<b>{TEXT}</b>")
    page.locator(".sentence").nth(1).click()
    other = page.locator("#alternatives button").first.inner_text()
    page.locator("#alternatives button").first.click()
    expect(page.locator("#translation")).to_have_text(f"{Translator().translate('Hello.')}\n<b>{other}</b>")
    assert "<" not in other


@pytest.mark.parametrize("is_down", [False, True])
def test_an_earlier_texts_translation_cannot_be_copied(scripted, is_down):
    scripted.fill("#source", "One dog.")
    expect(scripted.locator("#others")).to_be_visible()
    held = []
    scripted.route("**/translate", lambda route: route.abort() if is_down else held.append(route))
    scripted.fill("#source", "A cat.")
    assert scripted.locator("#copy").is_disabled() and scripted.locator("#others").is_hidden()
    expect(scripted.locator("#translation")).to_have_attribute("aria-busy", "true")
    expect(scripted.locator("#translation")).to_have_text("" if is_down else "Ein Hund.")


@pytest.mark.parametrize("screen", [{"width": 320, "height": 568}, {"width": 1280, "height": 720}])
def test_copy_and_alternatives_stay_in_sight_of_a_long_text(scripted, screen):
    scripted.set_viewport_size(screen)
    scripted.fill("#source", "One dog. " * 1200)
    expect(scripted.locator("#copy")).to_be_enabled()
    expect(scripted.locator("#copy")).to_be_in_viewport(ratio=1)
    scripted.locator(".sentence").nth(600).click()
    expect(scripted.locator("#alternatives")).to_be_in_viewport(ratio=0.9)
    expect(scripted.locator("[aria-current]")).to_be_in_viewport()


def test_a_long_text_shows_progress_and_an_edit_cancels_it(page, url):
    held = []
    page.route("**/translate", lambda route: held.append(route))
    page.goto(url)
    expect(page.locator("#choose")).to_be_enabled()
    low = page.locator("#source").bounding_box()["height"]
    page.fill("#source", f"{'a' * 2999}\n" * 2)
    expect(page.locator("#progress")).to_be_visible()
    assert page.locator("#source").bounding_box()["height"] > low
    with page.expect_request("**/translate"):
        held[-1].fulfill(json={"translatedText": "half", "sentences": []})
    expect(page.locator("#progress")).to_have_attribute("value", "0.5")
    with page.expect_event("requestfailed") as cancelled:
        page.fill("#source", "")
    assert cancelled.value.post_data_json["q"].startswith("aaa")
    expect(page.locator("#progress")).to_be_hidden()
    expect(page.locator("#translation")).to_be_empty()


@pytest.mark.parametrize("path", ["languages", "translate"])
def test_it_recovers_by_itself_when_the_server_is_back(page, url, path):
    page.route(f"**/{path}", lambda route: route.abort(), times=1)
    page.goto(url)
    page.fill("#source", TEXT)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    expect(page.locator("#translation")).to_have_text(Translator().translate(TEXT))
    expect(page.locator("#error")).to_be_hidden()


def test_a_translated_file_outlasts_the_server_and_a_suspended_server_is_noticed(page, serving):
    page.clock.install()
    with serving() as server:
        page.goto(server.url)
        choose(page, "grüße.md", f"# {TEXT}\n\n{FRENCH}".encode())
        expect(page.locator("#files")).to_contain_text("doubtful, and 1 was left untranslated.")
        server.send_signal(signal.SIGSTOP)
        with page.expect_request("**/health"):
            page.fill("#source", TEXT)
            page.clock.run_for(2000)
        page.clock.run_for(4000)
        expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
        page.get_by_label("Close the message").click()
        expect(page.locator("#alert")).to_be_hidden()
        server.send_signal(signal.SIGCONT)
        expect(page.locator("#translation")).to_have_text(Translator().translate(TEXT))
        expect(page.locator("#error")).to_be_empty()
    assert downloaded(page, "grüße.de.md") == f"# {ANCHOR}{Translator().translate(TEXT)}\n\n{FRENCH}"


def test_a_files_error_is_in_sight_and_goes_when_closed_or_at_typing(page, url):
    page.goto(url)
    page.fill("#source", "a\n" * 60)
    expect(page.locator("#copy")).to_be_enabled()
    for end in (page.get_by_role("button", name="Close").click, lambda: page.fill("#source", TEXT)):
        choose(page, "<b>.pdf")
        expect(page.get_by_role("alert")).to_contain_text("<b>.pdf: PDF is not supported")
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        end()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_each_thing_that_is_dropped_gets_a_translation_or_its_own_reason(page, url, tmp_path):
    contents = {
        "old.txt": "café".encode("cp1252"),
        "broken.json": b'{"a": "b',
        "large.txt": bytes(26_000_000),
        "a.txt": f"{TEXT}\r\n".encode(),
        "b.txt": b"Hello.",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    page.goto(url)
    drop(page, tmp_path, *(tmp_path / name for name in contents))
    reasons = ["If it is a folder", r"Save it as UTF-8\.$", "at column 7", "larger than 20,000,000 bytes"]
    expect(page.get_by_role("alert")).to_have_text([*map(re.compile, reasons)])
    assert downloaded(page, "a.de.txt") == f"{Translator().translate(TEXT)}\r\n"
    assert downloaded(page, "b.de.txt") == Translator().translate("Hello.")


def test_the_key_is_asked_for_and_remembered_and_all_fits_a_finger(page, serving):
    with serving(key="secret") as server:
        page.goto(server.url)
        expect(page.get_by_label("API key")).to_be_focused()
        choose(page, "a.md")
        expect(page.get_by_role("alert")).to_have_text("This server needs an API key. Enter it above.")
        page.get_by_label("API key").fill("wrong")
        expect(page.get_by_role("alert")).to_have_text("This API key is wrong.")
        page.get_by_label("API key").fill("secret")
        assert downloaded(page, "a.de.md") == f"# {ANCHOR}{Translator().translate(TEXT)}"
        expect(page.locator("#alert")).to_be_hidden()
        page.get_by_label("API key").fill("wrong again")
        expect(page.get_by_role("alert")).to_have_text("This API key is wrong.")
        page.get_by_label("API key").fill("secret")
        page.reload()
        page.fill("#source", f"<img src=x> https://a.example/{'long' * 30}")
        expect(page.locator("#translation")).to_contain_text("<img src=x>")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    boxes = [one.bounding_box() for one in page.locator(":is(button, select, input, textarea):visible").all()]
    assert len(boxes) >= 5 and min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 28)"
