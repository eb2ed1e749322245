"""The comparison's report in a real browser, for every task."""

import json
import re

import pytest
from playwright.sync_api import expect

from g2lc.cli.main import main

HOSTILE = "</script><script>document.title='hacked'</script>"
SOURCES = ["The dog sees a lotery.", "My old cat sees a river.", "A tiger sees the big doctor."]
ROWS = {
    "keywords": [{"keywords": words} for words in ([HOSTILE, "dog"], ["cat"], ["river", "sees"])],
    "paraphrase": [{"source": source} for source in SOURCES],
    "correct": [{"source": source} for source in SOURCES],
    "revise": [{"source": source, "avoid": ["sees"]} for source in SOURCES],
    "generate": [{"instruction": "Write.", "keywords": [word], "max_words": 8} for word in ("dog", "cat", "river")],
}


@pytest.mark.parametrize("task", ROWS)
def test_the_report_explains_itself_on_a_phone_and_from_the_keyboard(task, browser, lm, quick, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    conflict = ROWS[task][0] | {"keywords": ["dog"], "avoid": ["dog"]}
    (tmp_path / "rows.json").write_text(json.dumps([*ROWS[task], conflict]))
    given = ["--input", tmp_path / "rows.json", "--out", tmp_path, "--lm", lm, "--config", quick, "--own-budgets"]
    assert main(["compare", task, "--methods", "g2lc", "cgmh", "g2lc-paper", *map(str, given)]) == 1
    page, faults = browser.new_page(viewport={"width": 390, "height": 844}), []
    page.on("pageerror", faults.append)
    page.goto((tmp_path / "report.html").as_uri())

    first = page.locator("#verdict li").first  # three rows cannot settle anything
    expect(first).to_have_text(re.compile(r"Between g2lc and cgmh it is not settled: .* took [\d.]+ s\."))
    expect(first).to_be_in_viewport()
    expect(page.locator("#verdict")).to_contain_text("cgmh failed on 1 of 4 rows")
    seconds = page.locator("th", has_text="seconds").first.bounding_box()
    assert seconds["x"] + seconds["width"] <= 390 and page.evaluate(
        "document.documentElement.scrollWidth <= innerWidth"
    )
    expect(page.locator("th", has_text="at the start")).to_have_count(1)
    an_edit = re.compile(r"Taken(.* from [\d.]+ to [\d.]+|: it mends a violation)")
    expect(page.locator("#outcome")).to_have_text(an_edit)

    page.select_option("#method", "g2lc-paper")
    page.select_option("#row", index=0)
    page.focus("#next")
    for _ in range(5):
        page.keyboard.press("Space")
    expect(page.locator("#next")).to_be_focused()
    expect(page.locator("#status")).to_contain_text("Step 3")
    expect(page.locator("#why")).to_contain_text("largest gradient")
    expect(page.locator("#before small").first).to_be_visible()
    page.click("#result")
    expect(page.locator("#step")).to_contain_text("(the result)")

    page.select_option("#row", index=3)
    expect(page.locator("#step")).to_contain_text("This row failed")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(100)
    assert ("This row failed" in page.inner_text("#step")) == (page.evaluate("row.selectedIndex") == 3)
    assert not faults and page.title() != "hacked"
    page.close()
