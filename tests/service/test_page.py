"""The service's page, in Chromium at a phone's width."""

import json
import re

import pytest
from conftest import QUICK
from live_service import gate_after_each_sentence, live_service
from playwright.sync_api import expect
from served import wait_until
from verifying import compare_words

import g2lc
from g2lc.engine.pairs import PairFields
from g2lc.meaning.check import MeaningCheck
from g2lc.recipe import VERIFY
from g2lc.result import MeaningChange, Result
from g2lc.service.access import Access
from g2lc.service.forms import FORMS
from g2lc.service.page import page_files
from g2lc.tasks.registry import TASKS, fields_of
from g2lc.text.changes import word_changes

SOURCE = "The dog sees a cat."
REVISED = "The dog sees an umbrella."
GLOSSARY = "cat = umbrella"


class Tab:
    """A tab of the browser. Its selectors look only in the task that is in view."""

    def __init__(self, page):
        self.page = page
        self.task = page.locator(".task:not([hidden])")

    def __getitem__(self, selector):
        return self.task.locator(selector)

    def choose(self, task):
        self.page.click(f"nav a[href='#{task}']")
        expect(self.task).to_have_attribute("data-task", task)

    def control(self, name):
        return self[f"[name={name}]"]

    def error_of(self, name):
        return self[f".field:has([name={name}]) .error"]

    def fill(self, **texts):
        for name, text in texts.items():
            self.control(name).fill(text)

    def send(self, **texts):
        self.fill(**texts)
        self[".send"].click()

    def press(self, button):
        self.task.get_by_role("button", name=button, exact=True).click()

    def answer_with(self, answer, status=200):
        """Stand in for the service, so that a test does not depend on what a model would write."""
        line = json.dumps({"status": status, "answer": answer}) + "\n"
        self.page.route("**/stream", lambda route: route.fulfill(body=line))
        self.page.reload()  # A page that is already loaded can send a request past a new route.

    def deletions(self):
        return self["del"].evaluate_all("marks => marks.map(mark => getComputedStyle(mark, '::before').content)")

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")


@pytest.fixture(scope="module")
def service(lm, cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", cache)
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        compare_words(patch)
        with live_service(g2lc.load(lm=lm, config=QUICK)) as service:
            yield service


@pytest.fixture(scope="module")
def context(browser):
    expect.set_options(timeout=30_000)
    context = browser.new_context(
        viewport={"width": 360, "height": 740}, permissions=["clipboard-read", "clipboard-write"]
    )
    yield context
    context.close()


@pytest.fixture
def tab(context, service):
    """The page in a new tab. It must raise no error, ask no other host, and never grow wider than the window."""
    address, worker = service
    assert wait_until(lambda: worker.held == 0)
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    page.goto(address)
    yield Tab(page)
    assert not faults
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.close()


@pytest.fixture
def gate(tab, monkeypatch):
    with gate_after_each_sentence(monkeypatch) as gate:
        yield gate


def test_every_task_has_a_form_with_only_its_own_fields():
    assert {form.task for form in FORMS} == {*TASKS, VERIFY}
    for form in FORMS:
        names = [control.name for control in (*form.common, *form.rare)]
        allowed = PairFields.model_fields if form.task == VERIFY else fields_of(TASKS[form.task])
        assert len(names) == len(set(names))
        assert set(form.example) <= set(names) <= set(allowed)


def test_only_what_is_served_is_offered():
    page, _ = page_files({"revise": ()}, needs_token=False)["/"]
    assert re.findall(r'data-task="(\w+)"', page) == ["revise", "verify"]
    assert 'name="toward"' not in page


def test_it_revises_from_the_keyboard_and_shows_text_as_text(tab):
    source = f'<img src="data:," onerror="document.title=1"> {SOURCE}'
    tab[".clear"].focus()
    for keys in (source, GLOSSARY):
        tab.page.keyboard.press("Tab")
        tab.page.keyboard.insert_text(keys)
    tab.page.keyboard.press("Control+Enter")
    expect(tab["ins"]).to_have_text("an umbrella")
    tab[".copy"].press("Enter")
    expect(tab.task.get_by_role("button", name="Copied")).to_be_focused()
    assert tab.clipboard() == source.replace(SOURCE, REVISED)
    assert tab.page.title() == "Revise · g2lc"
    assert tab.page.locator("img").count() == 0


def test_each_task_has_an_example_that_works(tab):
    for form in FORMS:
        tab.choose(form.task)
        tab.press("Fill in an example")
        tab.send()
        expect(tab[".card"].first).to_be_in_viewport()


def test_two_tasks_in_one_tab_share_nothing(tab):
    tab.choose("generate")
    tab.fill(instruction="Write a headline.", keywords="tiger", max_chars="30")
    tab.choose("revise")
    tab.send(source=SOURCE, glossary=GLOSSARY)
    expect(tab[".text"]).to_have_text(REVISED)

    tab.choose("correct")
    expect(tab[".card"]).to_have_count(0)
    expect(tab["[name]:visible"]).to_have_count(1)
    with tab.page.expect_request("**/correct/stream") as sent:
        tab.send(source="The dog sees a lotery.")
    assert sent.value.post_data_json == {"source": "The dog sees a lotery."}
    expect(tab["ins"]).to_have_text("lottery")

    tab.page.reload()
    expect(tab["ins"]).to_have_text("lottery")
    tab.press("Clear")
    expect(tab.control("source")).to_have_value("")
    expect(tab[".card"]).to_have_count(0)
    tab.choose("revise")
    expect(tab[".text"]).to_have_text(REVISED)
    expect(tab[".stale"]).to_be_hidden()
    tab.choose("generate")
    expect(tab.control("instruction")).to_have_value("Write a headline.")


def test_nothing_typed_is_lost_to_an_example_a_clear_or_a_reload(tab):
    tab.fill(source="My first text.", avoid="mine")
    tab.press("Fill in an example")
    tab.fill(source="Typed over the example.")
    tab.press("Put back what I had")
    expect(tab.control("source")).to_have_value("My first text.")
    expect(tab.control("avoid")).to_have_value("mine")

    tab.press("Clear")
    tab.page.reload()
    tab[".earlier summary"].click()
    tab.press("Typed over the example.")
    expect(tab.control("source")).to_have_value("Typed over the example.")
    tab.press("Put back what I had")
    expect(tab.control("source")).to_have_value("My first text.")


def test_a_full_storage_is_not_kept_secret(tab):
    tab.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    tab.send(source=SOURCE, glossary=GLOSSARY)
    expect(tab[".text"]).to_have_text(REVISED)
    expect(tab.page.locator("#unsaved")).to_be_visible()


def test_a_long_revision_has_marks_only_at_its_changes(tab):
    source = f"😀😀 {SOURCE} " + "The artist likes the river. " * 360 + f"😀 {SOURCE}"
    tab.send(source=source, glossary=GLOSSARY)
    expect(tab["ins"]).to_have_text(["an umbrella"] * 2)
    assert tab.deletions() == ['"a cat"'] * 2
    assert tab[".text"].text_content() == source.replace(SOURCE, REVISED)
    expect(tab["h2"]).to_be_in_viewport()
    expect(tab[".copy"]).to_be_in_viewport()


def test_a_selection_of_a_marked_correction_copies_only_the_result(tab):
    source = "😀 She go the the  school , and 𝒶 lotery"
    output = "😀 She goes to the school, and 𝒶 big lottery."
    changes = word_changes(source, output)
    tab.answer_with(Result(output, changes=changes).to_row())
    tab.choose("correct")
    tab.send(source=source)
    expect(tab["ins"]).to_have_text([change.after for change in changes if change.after])
    assert tab.deletions() == [f'"{change.before}"' for change in changes if change.before]
    tab[".text"].select_text()
    tab.page.keyboard.press("Control+C")
    assert tab.clipboard() == output
    tab.task.get_by_label("Show changes").uncheck()
    expect(tab["del"].first).to_be_hidden()


def test_an_earlier_result_never_passes_for_the_answer(tab, gate, service):
    tab.send(source=SOURCE, glossary=GLOSSARY)
    expect(tab[".text"]).to_have_text(REVISED)
    expect(tab["h2"]).to_have_text("Result")

    tab.send(source=f"{SOURCE} " * 1000, avoid="dog")
    expect(tab[".status"]).to_contain_text("0 of 1000 sentences")
    tab.press("Stop")
    expect(tab[".status"]).to_have_text("Stopped.")
    expect(tab["h2"]).to_have_text("Earlier result")
    _, worker = service
    assert wait_until(lambda: not worker._open)  # the service has dropped the request
    gate.open()

    tab.page.reload()
    expect(tab[".stale"]).to_be_visible()
    tab.fill(source=SOURCE, avoid="")
    expect(tab[".stale"]).to_be_hidden()


def test_progress_is_real_and_each_task_has_its_own(tab, gate):
    tab.choose("correct")
    tab.send(source="The dog sees a lotery. A cat likes the rivr.")
    expect(tab[".status"]).to_have_text("0 of 2 sentences done…")
    expect(tab[".counts"]).to_have_text(re.compile(r"\d+ s · \d+ drafts? tried"))
    gate.let_one_through()
    expect(tab[".status"]).to_have_text("1 of 2 sentences done…")
    expect(tab["progress"]).to_have_attribute("value", "1")
    expect(tab["progress"]).to_be_in_viewport()

    assert wait_until(lambda: gate.arrivals == 2)
    tab.choose("revise")
    tab.send(source=SOURCE, glossary=GLOSSARY)
    expect(tab[".status"]).to_have_text("Waiting for other requests…")
    tab.control("source").press_sequentially(" More")
    gate.open()
    expect(tab[".status"]).to_have_text("Your earlier request is done.")
    expect(tab.control("source")).to_be_focused()
    expect(tab["h2"]).to_have_text("Earlier result")
    tab.press("Show the result")
    expect(tab["h2"]).to_be_in_viewport()

    expect(tab.page.locator("nav a[href='#correct']")).to_have_attribute("data-state", "done")
    tab.choose("correct")
    expect(tab[".text"]).to_contain_text("lottery")


def test_the_tones_are_the_labels_of_the_served_classifier(tab):
    expect(tab["[name=toward] option"]).to_have_text(["Any", "Contradiction", "Entailment", "Positive"])
    tab.control("toward").select_option(label="Positive")
    tab.send(source="The soup was cold and the waiter was good.")
    expect(tab[".options .text"]).to_be_visible()


def test_a_box_grows_with_its_text(tab):
    box = tab.control("source")
    empty_height = box.bounding_box()["height"]
    tab.fill(source="A line.\n" * 12)
    tab.choose("correct")
    tab.page.reload()
    tab.choose("revise")
    assert box.bounding_box()["height"] > 2 * empty_height
    assert box.evaluate("box => box.scrollHeight <= box.clientHeight")
    tab.fill(source="")
    assert box.bounding_box()["height"] == empty_height


def test_lists_are_shown_as_they_are_read_and_folded_rules_are_counted(tab):
    tab.fill(avoid="of course, !", glossary="Correct\tIncorrect\n<b>child</b>\tkid")
    expect(tab[".chip"]).to_have_text(["“kid” → “<b>child</b>”", "“of course”", "“!”"])
    tab[".more summary"].click()
    tab.fill(keywords="train station")
    tab[".more summary"].click()
    expect(tab[".more summary"]).to_have_text("More settings (1 in use)")


def test_an_empty_form_names_its_control(tab):
    for task, name, label in [
        ("revise", "source", "Your text"),
        ("generate", "instruction", "Brief"),
        ("keywords", "keywords", "Words to use"),
        ("verify", "source", "Original"),
    ]:
        tab.choose(task)
        tab.send()
        expect(tab.error_of(name)).to_have_text(f"Fill in “{label}”.")
        expect(tab.control(name)).to_be_focused()
        tab.fill(**{name: "A dog."})
        expect(tab.error_of(name)).to_be_hidden()


def test_an_error_stands_by_its_control_until_it_is_fixed(tab):
    tab.fill(source=SOURCE)
    tab[".more summary"].click()
    for name, wrong, message in [
        ("max_chars", "source", "“Most characters” must be a whole number from 1 to 1,000,000, not 'source'."),
        ("glossary", "cat = -", "“Glossary”, line 1: '-' is no replacement"),
        ("avoid", "very; just", "“Words or marks to avoid”: 'very; just' may be one phrase or a list"),
    ]:
        tab.send(**{name: wrong})
        expect(tab.error_of(name)).to_contain_text(message)
        expect(tab.control(name)).to_be_focused()
        expect(tab.error_of(name)).to_be_in_viewport()
        tab.fill(**{name: ""})
        expect(tab["[aria-invalid]"]).to_have_count(0)

    tab.send(keywords="tea", avoid="tea")
    expect(tab.error_of("keywords")).to_contain_text("The word 'tea' is also in “Words or marks to avoid”")
    tab.fill(avoid="coffee")
    expect(tab["[aria-invalid]"]).to_have_count(0)


def test_too_much_text_is_refused_before_it_is_sent(tab):
    sent = []
    tab.page.on("request", lambda request: sent.append(request.url) if request.post_data != "{}" else None)
    tab.choose("correct")
    tab.send(source="dog " * 2001)
    expect(tab.error_of("source")).to_have_text("“Your text” is too long. It has 2,001 words, and the limit is 2,000.")

    tab.choose("revise")
    tab.fill(source=SOURCE)
    # Each box is hidden, since Chromium takes long to lay out 8 MB of text.
    paste = "box => { box.hidden = true; box.value = 'a dog = a cat, '.repeat(540_000); }"
    tab.control("glossary").evaluate(paste)
    tab.send()
    expect(tab.error_of("glossary")).to_have_text("“Glossary” is too long. The whole form may hold 8 MB.")
    tab.control("source").evaluate(paste)
    tab.send()
    expect(tab.error_of("source")).to_contain_text("It has 8,100,000 characters, and the limit is 1,000,000.")
    assert sent == []


def test_a_fault_and_a_lost_connection_are_told_in_the_bar(tab, monkeypatch):
    monkeypatch.setattr(MeaningCheck, "verify", lambda check, pairs: 1 / 0)
    tab.choose("verify")
    tab.send(source=SOURCE, output=SOURCE)
    expect(tab[".failure"]).to_contain_text("The service failed on this text.")
    tab.page.route("**/stream", lambda route: route.fulfill(body='{"progress": {"stage": "loading", "seconds": 1}}\n'))
    tab.page.reload()
    tab.send()
    expect(tab[".failure"]).to_contain_text("The service did not answer.")
    expect(tab[".stop"]).to_be_hidden()


def test_a_caveat_and_what_was_skipped_are_told_in_plain_words(tab):
    tab[".more summary"].click()
    tab.send(source="😀 The colour is on Colour Street, not in --colour.", glossary="colour = color", n_best="2")
    expect(tab[".caveat"]).to_have_text("Only 1 of the 2 options could be found.")
    expect(tab[".skipped li"]).to_contain_text(["“Colour” stays, since it is part of a name.", "part of code"])
    expect(tab[".skipped .hint"].first).to_contain_text("is on Colour Street")


def test_any_rewrite_is_checked_and_its_changes_are_marked(tab):
    tab.choose("verify")
    tab.send(source="😀 Most dogs bark.", output="😀😀 dogs bark loudly.")
    expect(tab[".card h3"]).to_have_text("The meaning may have changed.")
    expect(tab[".source mark.lost"]).to_have_text("Most")
    expect(tab[".rewrite mark.added"]).to_have_text("loudly")
    expect(tab[".words"]).to_have_text(["Lost: “Most”", "Added: “loudly”"])

    tab.control("allow_omissions").check()
    tab.send(output="dogs bark.")
    expect(tab[".card h3"]).to_have_text("The meaning is kept.")
    expect(tab[".words"]).to_have_text(["Left out: “Most”"])


def test_a_rejected_text_stands_apart_with_what_it_lost_and_added(tab):
    reason = 'it changes the meaning (lost: "Halve"; added: "Triple")'
    refusal = {
        "error": f"the best text that obeys the rules is rejected: {reason}; loosen avoid",
        "field": "avoid",
        "rejected": "😀 <b>Triple</b> it.",
        "meaning_changes": [
            {"kind": "lost", "text": "Halve", "start": 2},
            {"kind": "added", "text": "Triple", "start": 5},
        ],
    }
    tab.answer_with(refusal, status=422)
    tab.send(source="😀 Halve it.", avoid="halve")
    expect(tab.task.get_by_role("heading", name="This text was not accepted")).to_be_in_viewport()
    expect(tab[".rejected"]).to_contain_text("It changes the meaning.")
    expect(tab[".rewrite"]).to_have_text(refusal["rejected"])
    expect(tab["mark"]).to_have_text(["Halve", "Triple"])
    expect(tab.error_of("avoid")).to_contain_text("Loosen “Words or marks to avoid”, and try again.")
    assert tab[".copy"].count() == 0


def test_what_a_shorter_text_leaves_out_is_marked_in_the_source(tab):
    left_out = MeaningChange("lost", "big old", 6)
    tab.answer_with(Result("😀 The dog barks.", meaning_changes=(left_out,)).to_row())
    tab.send(source="😀 The big old dog barks.", max_chars="16")
    expect(tab[".source mark.lost"]).to_have_text("big old")
    expect(tab[".options .hint"]).to_have_text("16 characters")


def test_the_token_is_asked_for_and_not_stored(tab, lm):
    with live_service(g2lc.load(lm=lm, config=QUICK), Access("secret")) as (address, _):
        tab.page.goto(address)
        tab.send(source=SOURCE, glossary=GLOSSARY)
        expect(tab.page.locator("#token-error")).to_have_text("The “Token” is missing or wrong.")
        tab.page.keyboard.type("secret")
        expect(tab.page.locator("#token-error")).to_be_hidden()
        tab.send()
        expect(tab[".text"]).to_have_text(REVISED)
        assert "secret" not in tab.page.evaluate("JSON.stringify([sessionStorage, localStorage, location.href])")
