"""The comparison's report in a real browser, for every task."""

import json
import re

import pytest
from made_up import edit, overlapping_labels, report_of, searched, start
from playwright.sync_api import expect

from g2lc.cli.main import main

HOSTILE = "</script><script>document.title='hacked'</script>"
SOURCES = ["The dog sees a lotery .", "My old cat sees a river. It sees a dog.", "A tiger sees the big doctor."]
ROWS = {
    "keywords": [{"keywords": words} for words in ([HOSTILE, "dog"], ["cat"], ["river", "sees"])],
    "paraphrase": [{"source": source} for source in SOURCES],
    "correct": [{"source": source} for source in SOURCES],
    "revise": [{"source": source, "avoid": ["sees"]} for source in SOURCES],
    "generate": [{"instruction": "Write.", "keywords": [word], "max_words": 8} for word in ("dog", "cat", "river")],
}
METHODS = ["g2lc", "cgmh", "g2lc-paper", "upsa", "cgmh-authors"]


@pytest.mark.parametrize("task", ROWS)
def test_the_report_explains_itself_on_a_phone_and_from_the_keyboard(task, browser, lm, quick, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    conflict = ROWS[task][0] | {"keywords": ["dog"], "avoid": ["dog"]}
    (tmp_path / "rows.json").write_text(json.dumps([*ROWS[task], conflict]))
    given = ["--input", tmp_path / "rows.json", "--out", tmp_path, "--lm", lm, "--config", quick, "--own-budgets"]
    assert main(["compare", task, "--methods", *METHODS, *map(str, given)]) == 1
    page, faults = browser.new_page(viewport={"width": 390, "height": 844}), []
    page.on("pageerror", faults.append)
    page.goto((tmp_path / "report.html").as_uri())

    first = page.locator("#verdict li").first  # three rows cannot settle anything
    expect(first).to_have_text(re.compile(r"it is not settled between .* took [\d.]+ s\."))
    expect(first).to_be_in_viewport()
    expect(page.locator("#verdict")).to_contain_text("cgmh failed on 1 of 4 rows")
    seconds = page.locator("th", has_text="seconds").first.bounding_box()
    assert seconds["x"] + seconds["width"] <= 390
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    starts = page.locator("table", has_text="at the start").locator("td:nth-child(2)")
    expect(starts).to_have_text([re.compile(r"\d")] * len(METHODS))
    expect(page.locator("#outcome")).to_have_text(re.compile(r"Taken(.* from [\d.]+ to [\d.]+|: it mends a violation)"))
    for plot in page.locator("svg").all():
        assert not overlapping_labels(plot)
    assert page.evaluate("[...document.links].every(link => document.getElementById(link.hash.slice(1)))")

    page.select_option("#method", "g2lc-paper")
    page.select_option("#row", index=0)
    outputs = [json.loads((tmp_path / f"{name}.jsonl").read_text().splitlines()[0])["output"] for name in METHODS]
    assert page.locator("#answers td:nth-child(2)").all_text_contents()[: len(METHODS)] == outputs
    page.focus("#next")
    for _ in range(3):
        page.keyboard.press("Space")
    expect(page.locator("#status")).to_contain_text("Step 3")
    expect(page.locator("#why")).to_contain_text("largest gradient")
    expect(page.locator("#before .gradient").first).to_be_visible()
    for _ in range(3):
        page.keyboard.press("Space")
    expect(page.locator("#next")).to_be_focused()
    page.click("#back")
    page.click("#result")
    expect(page.locator("#step")).to_have_text("The result.")
    assert "".join(page.locator("#after .word").all_text_contents()) == outputs[2].replace(" ", "")

    page.select_option("#row", index=2)
    page.click("#next-row")
    expect(page.locator("#what")).to_contain_text("This row failed")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#what")).to_contain_text("This row failed")
    expect(page.locator("#method")).to_have_value("g2lc-paper")
    assert not faults and page.title() != "hacked"
    page.close()


LONG = "The committee that met on Tuesday has put off its decision on the new bridge until after the election."


@pytest.fixture(scope="module")
def made_up_report(tmp_path_factory):
    """Two methods on three rows. Each search takes one edit and refuses one, and the last row has a caveat."""
    refused = edit(2, "delete", 0, 8, LONG, accepted=False, proposal=LONG[4:], refusal="no_reverse")
    trace = [start(9, LONG.replace("new ", "")), edit(1, "insert", 13, 8, LONG), refused]
    rows = [searched(trace), searched(trace), searched(trace, caveat=f"it may not make sense {HOSTILE}")]
    return report_of(tmp_path_factory.mktemp("report"), {"one & two": rows, "other": rows}).as_uri()


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 360, "height": 740})
    faults = []
    page.on("pageerror", faults.append)
    yield page
    assert not faults and page.title() != "hacked"
    page.close()


def test_a_caveat_stands_beside_its_output_everywhere(page, made_up_report):
    page.goto(made_up_report)
    expect(page.locator("#verdict")).to_contain_text("other gave a caveat with 1 of 3 rows")
    expect(page.locator("#answers .warning")).to_have_count(0)
    page.select_option("#row", index=2)
    page.click("#result")
    for place, count in (("#answers", 2), (".outputs tr:last-child", 2), ("#frame", 1)):
        expect(page.locator(f"{place} .warning")).to_have_text([f"Caveat: it may not make sense {HOSTILE}"] * count)


def test_no_output_is_cut_off_on_a_phone(page, made_up_report):
    page.goto(made_up_report)
    edges = page.locator("#answers td, .outputs td").evaluate_all("all => all.map(td => td.getBoundingClientRect())")
    assert len(edges) > 10 and max(edge["right"] for edge in edges) <= 360


def test_a_refused_edit_does_not_look_like_one_that_was_taken(page, made_up_report):
    page.goto(f"{made_up_report}#method=other&row=1&step=1")
    expect(page.locator("#badge")).to_have_text("taken")
    expect(page.locator("#after .touched")).to_have_text("new")
    expect(page.locator("#after .touched")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    page.click("#next")
    expect(page.locator("#badge")).to_have_text("not taken")
    expect(page.locator("#outcome")).to_contain_text("no move leads back")
    expect(page.locator("#before .touched > span")).to_have_text("The")
    expect(page.locator("#before .touched > span")).not_to_have_css("text-decoration-line", "line-through")


@pytest.mark.parametrize("section", [None, "Plots"])
def test_the_method_row_and_step_survive_a_reload(page, made_up_report, section):
    page.goto(made_up_report)
    page.select_option("#method", "other")
    page.click("#next-row")
    page.click("#next")
    page.click("#next")
    if section:
        page.get_by_role("link", name=section).click()
        page.wait_for_function("history.state !== null")
    page.reload()
    expect(page.locator("#step")).to_have_text("Step 2: delete.")
    assert page.evaluate("[method.value, row.selectedIndex]") == ["other", 1]


@pytest.mark.parametrize("address", ["row=99&step=99&method=gone", "row=x&step=-3", "row=1.5&step=%"])
def test_an_address_that_fits_no_step_still_shows_one(page, made_up_report, address):
    page.goto(f"{made_up_report}#{address}")
    expect(page.locator("#after .word").first).to_have_text("The")
