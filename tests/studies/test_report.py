"""The comparison's report in a real browser, for every task."""

import json
import re
from itertools import combinations

import pytest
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
LABELS = """plot => [...plot.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()])"""


def overlap(one, other):
    """A text's box has some room above and below its letters."""
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return across > 0 and min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) > 2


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
        assert not [(a, b) for (a, one), (b, other) in combinations(plot.evaluate(LABELS), 2) if overlap(one, other)]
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
    page.wait_for_timeout(100)
    assert ("This row failed" in page.inner_text("#what")) == (page.evaluate("row.selectedIndex") == 3)
    assert not faults and page.title() != "hacked"
    page.close()
