"""The service's page, in a real browser at a phone's width."""

import json

import httpx
import pytest
from conftest import QUICK
from playwright.sync_api import expect
from served import serving, wait_until

from g2lc.tasks.registry import TASKS

SOURCE = "The dog sees a cat."


@pytest.fixture(scope="module")
def address(lm, tmp_path_factory):
    (recipe := tmp_path_factory.mktemp("page") / "quick.json").write_text(json.dumps(QUICK))
    with serving("--lm", lm, "--config", recipe) as (_, address):
        yield address


def rows_in_hand(address):
    return httpx.get(f"{address}/health", trust_env=False, timeout=60).json()["rows"]


@pytest.fixture
def page(browser, address):
    assert wait_until(lambda: not rows_in_hand(address))
    context = browser.new_context(
        viewport={"width": 360, "height": 740}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    expect.set_options(timeout=30_000)
    page.goto(address)
    yield page
    assert not faults and page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    context.close()


def send(page, **fields):
    for name, text in fields.items():
        page.fill(f"#{name}", text)
    page.click("#go")


def held_back(page):
    """Send the source from the keyboard, and return its request, which waits."""
    held = []
    page.route("**/v1/revise", lambda route: held.append(route), times=1)
    page.reload()  # A page that is already loaded can send a request past a new route.
    page.fill("#source", SOURCE)
    page.keyboard.press("Control+Enter")

    def is_held():
        page.wait_for_timeout(20)  # Playwright calls the route's handler only while it has control.
        return bool(held)

    assert wait_until(is_held)
    return held[0]


def test_it_revises_from_the_keyboard_and_shows_text_as_text(page):
    source = f'<img src="data:," onerror="document.title=1"> {SOURCE}'
    for keys in ("", "", source, "", "", "cat = umbrella"):  # the task, the example, the text, two lists, the glossary
        page.keyboard.press("Tab")
        page.keyboard.type(keys)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#options ins")).to_have_text("an umbrella")
    expect(page.locator("#options del")).to_have_text("a cat")
    page.get_by_role("button", name="Copy").press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_focused()
    assert page.evaluate("navigator.clipboard.readText()") == source.replace("a cat", "an umbrella")
    assert page.title() == "g2lc" and page.locator("img").count() == 0
    page.uncheck("#marks")
    expect(page.locator("#options p")).to_have_text(source.replace("a cat", "an umbrella"))


@pytest.mark.parametrize("task", TASKS)
def test_each_task_has_an_example_that_works(page, task):
    page.fill("#avoid", "mine")
    page.check(f"[value={task}]")
    page.get_by_role("button", name="Fill in an example").click()
    assert page.input_value(f"#{TASKS[task].main_field}")
    send(page)
    expect(page.locator("#options li").first).to_be_in_viewport()
    page.get_by_role("button", name="Put back what I had").click()
    expect(page.locator("#avoid")).to_have_value("mine")


@pytest.mark.parametrize(
    ("field", "typed", "understood"),
    [
        ("avoid", "!, ?", ["“!”", "“?”"]),
        ("avoid", '"!"', ["“!”"]),
        ("avoid", "of course", ["“of course”"]),
        ("avoid", "1. very\n2. of course", ["“very”", "“of course”"]),
        ("keywords", "‘tea’, ‘train station’", ["“tea”", "“train station”"]),
        ("glossary", "kid\tchild\r\nlog in\tsign in", ["“kid” → “child”", "“log in” → “sign in”"]),
        ("glossary", "Correct\tIncorrect\n<b>child</b>\tkid", ["“kid” → “<b>child</b>”"]),
        ("max_chars", "1,000", ["1000"]),
    ],
)
def test_the_rules_are_shown_as_they_are_understood(page, field, typed, understood):
    page.fill(f"#{field}", typed)
    expect(page.locator("#rules dd")).to_have_text(understood)


def test_what_applies_is_in_view_after_a_change_of_task(page):
    page.check("[value=generate]")
    page.fill("#instruction", "Be rude.")
    page.click("summary")
    page.fill("#max_sentences", "1")
    page.click("summary")
    expect(page.locator("#rules dd")).to_have_text(["1", "“Be rude.”"])
    page.check("[value=paraphrase]")
    expect(page.locator("#instruction")).to_be_visible()
    expect(page.locator("#rules dt")).to_have_text(["Brief"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "Fill in “Text”."),
        ({"source": SOURCE, "n_best": "few"}, "“How many options” must be a whole number"),
        ({"source": SOURCE, "max_chars": "source"}, "1 to 1,000,000, not 'source'."),
        ({"source": SOURCE, "keywords": "tea", "avoid": "tea"}, "conflicts with “Words or marks to avoid” 'tea'"),
        ({"source": SOURCE, "glossary": "cat = -"}, "“Glossary”, line 1: '-' is no replacement"),
    ],
)  # fmt: skip
def test_an_error_is_in_view_and_in_the_pages_own_words(page, fields, message):
    send(page, **fields)
    for place in (page.locator("#form-error"), page.locator(".field:has([aria-invalid]) .error")):
        expect(place).to_contain_text(message)
        expect(place).to_be_in_viewport()


def test_options_and_the_form_outlast_an_error_and_a_reload(page):
    send(page, source=SOURCE, glossary="cat = umbrella")
    expect(page.locator("#options ins")).to_have_text("an umbrella")
    send(page, max_chars="few")
    expect(page.locator("#about")).to_have_text("These are from your earlier request.")
    page.reload()
    expect(page.locator("#options ins")).to_have_text("an umbrella")
    expect(page.locator("#glossary")).to_have_value("cat = umbrella")


def test_work_is_in_view_and_its_result_leaves_the_typing_alone(page):
    request = held_back(page)
    expect(page.get_by_role("progressbar")).to_be_in_viewport()
    page.keyboard.type(" More")
    request.continue_()
    expect(page.locator("#status")).to_contain_text("Done")
    expect(page.locator("#source")).to_be_focused()
    expect(page.locator("#source")).to_be_in_viewport()
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.locator("#options li")).to_be_in_viewport()


def test_stop_ends_the_search(page, address):
    send(page, source=f"{SOURCE} " * 20_000, avoid="cat")
    assert wait_until(lambda: rows_in_hand(address))
    page.click("#stop")
    expect(page.locator("#status")).to_have_text("Stopped.")
    assert wait_until(lambda: not rows_in_hand(address))


def test_a_caveat_and_what_was_skipped_are_told_in_plain_words(page):
    send(page, source="😀 The colour is on Colour Street, not in --colour.", glossary="colour = color", n_best="2")
    expect(page.locator("#caveat")).to_have_text("Only 1 of the 2 options could be found.")
    expect(page.locator("#skipped li")).to_contain_text(["“Colour” stays, since it is part of a name.", "part of code"])
    expect(page.locator("#skipped small").first).to_contain_text("is on Colour Street")


def test_a_rejected_text_stands_apart_from_the_options(page):
    refusal = {"error": "no text passed the critic; loosen avoid", "field": "avoid", "rejected": "<b>Triple</b> it."}
    held_back(page).fulfill(status=422, json=refusal)
    expect(page.get_by_role("heading", name="This text was not accepted")).to_be_in_viewport()
    expect(page.locator("#rejected-text")).to_have_text(refusal["rejected"])
    expect(page.locator("#form-error")).to_contain_text("sense and grammar; loosen “Words or marks to avoid”.")
    assert page.locator("#options li").count() == 0
    send(page)
    expect(page.locator("#options li")).to_have_count(1)
    expect(page.locator("#rejected")).to_be_hidden()
