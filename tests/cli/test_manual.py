"""The pages of the manual that need no pretrained model, and the harness that runs every page."""

import pytest
from manual_outputs import matches, readable
from manual_pages import SERVER, TEXT_VARIES, TRAINED, manual_pages, read_examples
from manual_worker import PAGES_WITHOUT_MODELS, page_checker, page_name


@pytest.fixture(scope="module")
def check_page(tmp_path_factory):
    no_models = {"HF_HUB_CACHE": str(tmp_path_factory.mktemp("empty")), "HF_HUB_OFFLINE": "1"}
    with page_checker(no_models) as check:
        yield check


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.md"


@pytest.mark.parametrize("manual_page", PAGES_WITHOUT_MODELS, ids=page_name)
def test_the_examples_give_the_output_shown(manual_page, check_page):
    faults = check_page(manual_page)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("manual_page", manual_pages(), ids=page_name)
def test_no_example_would_escape_the_harness(manual_page):
    text = manual_page.read_text(encoding="utf-8")
    examples = read_examples(text)  # raises PageError for a block that it cannot run
    assert examples or manual_page not in PAGES_WITHOUT_MODELS


RIGHT_PAGE = """
```csv title="rules/terms.csv"
term,replacement
purchase,buy
```

1. An example may stand in a list.

   ```console
   $ cd rules && export TEXT="We purchase it."
   $ echo $TEXT | g2lc revise --check --input - \\
       --glossary terms.csv  # exits 1
   <stdin>:1:4: 'purchase' breaks ...
   $ cd .. && make search-revise ARGS=--show-rules | head -1
   configs/examples/revise.jsonl:1: glossary: ...
   $ g2lc check missing.md --avoid very 2>/dev/null  # exits 2
   ```

```python
total = 1 + 1
```

```pycon
>>> total
2
>>> total / 0
Traceback (most recent call last):
  ...
ZeroDivisionError: division by zero
```

<!-- example: not run, it needs a network -->
```sh
exit 1
```
"""


def test_a_right_page_passes(page, check_page):
    page.write_text(RIGHT_PAGE)
    assert check_page(page) == []


@pytest.mark.parametrize(
    ("right", "wrong", "report"),
    [
        ("<stdin>:1:4", "<stdin>:1:5", "<stdin>:1:4"),
        ("  # exits 1", "", "exits with 1, not 0"),
        ("# exits 2", "# exits 1", "exits with 2, not 1"),
        (" 2>/dev/null", "", "missing.md"),
        (">>> total\n2", ">>> total\n3", "page.md:24"),
        ("ZeroDivisionError", "ValueError", "ZeroDivisionError"),
        ("Traceback (most recent call last):\n  ...\nZeroDivisionError", "Trace...", "ZeroDivisionError"),
        ("total = 1 + 1", "total = 2; print('noise')", "noise"),
        ("total = 1 + 1", "total = 2; import missing", "ModuleNotFoundError"),
        ("<!-- example: not run, it needs a network -->", "", "would not be run"),
        ("<!-- example: not run, it needs a network -->\n```sh\nexit 1", "```\ng2lc check .", "would not be run"),
        ("not run, it needs a network", "not run", "unknown marker"),
        ("not run, it needs a network", "slow", "unknown marker"),
        ("-->\n", "-->\n\nSome prose.\n", "no block follows"),
        ("$ cd rules", "cd rules", "must open with"),
        ("$ cd rules", "$ echo localhost:8000; cd rules", "no service"),
    ],
)
def test_a_wrong_page_fails(right, wrong, report, page, check_page):
    page.write_text(RIGHT_PAGE.replace(right, wrong))
    (fault,) = check_page(page)
    assert report in fault


def test_a_service_runs_on_a_free_port_and_shows_the_pages_own(page, check_page):
    page.write_text(
        "```console\n$ g2lc serve --port 1 &\ng2lc: listening on http://127.0.0.1:1\n"
        '$ curl localhost:1/health\n{"status"...}\n```\n'
    )
    assert check_page(page) == []


def test_an_update_fills_in_wrong_outputs_and_keeps_the_others(page, check_page):
    commands = "- Item\n\n  ```console\n  $ echo one\n  o...\n  $ seq 2\n  stale\n  ```\n"
    before = commands + "\n```pycon\n>>> print('a\\n\\nb')\n```\n"
    page.write_text(before)
    assert check_page(page, update=True) == []
    after = before.replace("  stale\n", "  1\n  2\n").replace("b')\n", "b')\na\n<BLANKLINE>\nb\n")
    assert page.read_text() == after
    assert check_page(page) == []


def test_an_update_leaves_the_output_of_a_stand_in_alone(page, check_page):
    text = "<!-- example: server -->\n```console\n$ true\nA text.\n```\n"
    page.write_text(text)
    assert len(check_page(page, update=True)) == 1
    assert page.read_text() == text


@pytest.mark.parametrize(
    ("shown", "printed", "marker", "expected"),
    [
        ("confidence 0.97", "confidence 0.96", "", True),
        ("confidence 0.97", "confidence 0.87", "", False),
        ("0.10 and 0.90", "0.90 and 0.10", "", False),
        ("a 0.50 ... c 0.70", "a 0.51 b 9.99 c 0.69", "", True),
        ("...\nfirst\n...\nlast\n...", "first\nlast", "", True),
        ("first\n...\nlast", "last", "", False),
        ("3 rows", "4 rows", "", False),
        ("4.0.0", "4.0.1", "", False),
        ("", "A text.", "", False),
        ("| nll | 4.51 |\n|-----|------|", "| nll | 1,204.5 |\n|-----|---------|", TRAINED, True),
        ("nll 4.51", "loss 4.51", TRAINED, False),
        ("A text.", "Another.", TEXT_VARIES, True),
        ("A text.", "", SERVER, False),
    ],
)
def test_outputs_are_compared_as_the_marker_says(shown, printed, marker, expected):
    assert matches(shown, printed, marker) is expected


def test_progress_bars_and_one_off_notices_are_no_part_of_the_output():
    printed = (
        "g2lc: downloading a/b (6.2 GB), once\n"
        "g2lc: converting a/b to 8 bits, once\n"
        "\rrows:   0%|    | 0/2 [00:00<?, ?row/s]\r      \rA text.\r\n"
        "\rrows: 100%|████| 2/2 [00:03<00:00,  1.50s/row]\n"
        "g2lc: 1 of 2 rows failed\n"
    )
    assert readable(printed) == "A text.\ng2lc: 1 of 2 rows failed"
