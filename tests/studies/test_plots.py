"""The curves, the counts of edits and the SVG files, on traces that are written by hand."""

import random
import tracemalloc
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from made_up import edit, overlapping_labels, report_of, searched, start, summary_of
from scipy import stats

from g2lc.research.studies import figures, report
from g2lc.research.studies.courses import AXES
from g2lc.research.studies.plots import draw_plots, write_plots
from g2lc.research.studies.tables import side_by_side


def walk(rng, steps, first=0):
    """A search whose first draft that obeys comes at the step `first`, and whose loss then goes up and down."""
    barred = [edit(number, "unban", 0, 1, violations=["a ban"]) for number in range(first)]
    return barred + [edit(number, "replace", 0, rng.uniform(10, 90)) for number in range(first, first + steps + 1)]


@pytest.mark.parametrize("axis", AXES)
def test_a_curve_starts_once_every_row_has_a_draft_and_holds_only_its_own_losses(tmp_path, axis):
    rng = random.Random(0)
    traces = [walk(rng, rng.randrange(60), first=rng.randrange(8)) for _ in range(9)]
    systems = {"ours": list(map(searched, traces)), "worse": [searched([start(1000)])] * 9}
    curve = summary_of(tmp_path, systems).systems[0].curves[axis]
    drafts = [[step for step in trace if "violations" not in step] for trace in traces]
    assert min(curve) == max(steps[0][axis] for steps in drafts)
    assert max(curve) == max(steps[-1][axis] for steps in drafts)
    for point, found in curve.items():
        best = [min(step["loss"] for step in steps if step[axis] <= point) for steps in drafts]
        assert found == pytest.approx((sum(best) / 9, *stats.ttest_1samp(best, 0).confidence_interval()))


def test_the_loss_at_a_step_leaves_out_the_rows_where_a_method_has_no_draft_yet(tmp_path):
    late = [start(1, violations=["a ban"]), edit(3, "unban", 0, 20)]
    systems = {"ours": [searched([start(10)]), searched(late)], "theirs": [searched([start(n)]) for n in (30, 90)]}
    assert [system.scores["loss_at_step"] for system in summary_of(tmp_path, systems, at_step=2).systems] == [10, 30]


def test_edits_are_counted_alike_for_all_and_acceptance_only_where_a_step_tries_one(tmp_path):
    ours = [start(9), edit(1, "insert+insert+delete", 0, 8), edit(2, "insert", 0, 8, accepted=False)]
    refused = [edit(number, "insert", 0, 8, accepted=False, refusal="chance") for number in (2, 3, 4)]
    theirs = [start(9), edit(1, "insert", 0, 8), *refused]
    systems = {"ours": [searched(ours, "g2lc"), searched([start(9)], "g2lc")], "theirs": [searched(theirs)] * 2}
    first, second = (system.counts for system in summary_of(tmp_path, systems).systems)
    assert (first.edits, first.acceptance) == ({"insert": 1, "delete": 0.5}, {})
    assert (second.edits, second.acceptance, second.refusals) == ({"insert": 1}, {"insert": 25}, {"chance": 6})


def texts_of(element):
    return [text.text for text in element.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(("low", "high"), [(0, 0), (0, 1), (0, 3), (2, 7), (0, 25), (3, 500), (0, 100_000), (55, 57)])
def test_steps_get_ticks_at_whole_numbers(low, high):
    axes = figures.Figure().subplots()
    axes.plot([low, high], [1, 0])
    figures.scale_x(axes, low, high, "steps", whole=True)
    left, right = axes.get_xlim()
    ticks = [tick for tick in axes.get_xticks() if left <= tick <= right]
    assert len(ticks) >= min(2, high - low + 1) and all(tick == round(tick) >= 0 for tick in ticks)


def test_tick_labels_stay_apart_whatever_range_the_times_have():
    rng = random.Random(0)
    for _ in range(30):
        low = 10 ** rng.uniform(-5, 1)
        high = low * 10 ** rng.uniform(0.1, 5)
        axes = figures.Figure((4.2, 2.9)).subplots()
        axes.tick_params(labelsize=9)
        axes.plot([low, high], [1, 0])
        figures.scale_x(axes, low, high, "seconds", whole=False)
        boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
        assert len(boxes) > 1 and all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_each_plot_is_an_svg_file_with_its_caption_and_labels_as_text(tmp_path):
    rng = random.Random(0)
    labels = ["_first <script>", "$x$ & \x07y", "方法"]
    plots = draw_plots(summary_of(tmp_path, {label: [searched(walk(rng, 5)) for _ in range(4)] for label in labels}))
    (tmp_path / "plots").mkdir()
    for name in ("nll-by-keywords.svg", "mine.svg"):  # of an earlier summary with a judge, and the user's own
        (tmp_path / "plots" / name).touch()
    write_plots(plots, tmp_path / "plots")
    assert {file.stem for file in (tmp_path / "plots").iterdir()} == {"mine", *(plot.name for plot in plots)}
    assert len(plots) == 6
    for plot in plots:
        texts = texts_of(ElementTree.parse(tmp_path / "plots" / f"{plot.name}.svg").getroot())
        assert {"_first <script>", "$x$ &  y", "方法"} <= set(texts)
        assert plot.caption in " ".join(texts) and "95%" in plot.caption
        assert ("opacity: 0.15" in plot.file) == plot.name.endswith(("steps", "evaluations", "seconds"))


def test_no_texts_meet_or_are_cut_off_in_the_files_of_many_methods(tmp_path, browser):
    rng = random.Random(0)
    labels = ["g2lc-paper mean recognizer cross", *(f"method {number}" for number in range(11))]
    report_of(tmp_path, {label: [searched(walk(rng, 30)) for _ in range(2)] for label in labels})
    page = browser.new_page()
    for file in (tmp_path / "plots").iterdir():
        page.goto(file.as_uri())
        assert not overlapping_labels(page.locator("svg"))
        whole = page.evaluate("document.documentElement.getBoundingClientRect()")
        boxes = page.locator("text").evaluate_all("texts => texts.map(text => text.getBoundingClientRect())")
        assert all(box["left"] >= 0 and box["right"] <= whole["right"] for box in boxes)
    page.close()


def test_a_summary_keeps_no_trace_in_memory(tmp_path):
    rows = [searched(walk(random.Random(0), 300))] * 40
    summary_of(tmp_path, {"ours": rows[:2]})  # what is loaded once is not counted
    tracemalloc.start()
    summary = summary_of(tmp_path, {"ours": rows})
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < summary.systems[0].file.stat().st_size / 3


def test_the_report_does_not_grow_with_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "_ROWS", 20)
    monkeypatch.setattr(report, "_FRAME_BYTES", 100_000)
    row = searched(walk(random.Random(0), 20))
    sizes = []
    for count in (20, 200):
        summary = summary_of(tmp_path, {"ours": [row] * count, "theirs": [row] * count})
        report.write_report(summary, [], tmp_path / "report.html", "")
        sizes.append((tmp_path / "report.html").stat().st_size)
    assert 100_000 < sizes[0] < 150_000 and sizes[1] < sizes[0] + 500


def test_an_entry_with_fewer_rows_hides_no_output_of_the_others(tmp_path):
    row = searched([start(9)])
    table = side_by_side(summary_of(tmp_path, {"few": [row], "all": [row, row | {"caveat": "odd"}]}), 10)
    assert table.rows == [["dog", "A dog.", "A dog."], ["dog", "(It was not given this row)", "A dog. (Caveat: odd)"]]
