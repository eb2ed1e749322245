"""What a comparison concludes from files whose figures are made up for the case."""

import re

import pytest
from made_up import summary_of
from scipy import stats

from g2lc.research.studies.verdict import verdict

ROWS = range(20)


class ByLength:
    """A judge to which a longer text is less fluent."""

    def __init__(self, name):
        self.name, self.methods = name, {name: "length"}

    def __call__(self, answers):
        sizes = [len(answer.text) for answer in answers]
        return [{self.name: size / 10 if self.name == "nll" else 100.0 * (size < 12)} for size in sizes]


def summary(folder, ours, theirs, judge=None):
    return summary_of(folder, {"ours": ours, "theirs": theirs}, judge)


@pytest.mark.parametrize(("text", "noise"), [("My dog.", 1e-8), ("My dog.", 0.002), ("A dog.", 0.05)])
def test_losses_that_differ_by_rounding_tie(tmp_path, text, noise):
    ours = [{"output": "A dog.", "loss": 10.0 + row} for row in ROWS]
    theirs = [{"output": text, "loss": 10.0 + row + noise * (1 + row / 20)} for row in ROWS]
    found = summary(tmp_path, ours, theirs)
    assert found.systems[1].differences["loss"] == ((0, 0, 0), 1, 20)
    assert "it is not settled between ours and theirs: their loss is the same" in next(verdict(found))


def test_rounding_in_most_rows_does_not_settle_a_gap_in_a_few(tmp_path):
    ours = [{"output": "A dog.", "loss": 10.0} for _ in ROWS]
    theirs = [{"output": "My dog.", "loss": 10.0 + (row + 1 if row < 5 else 1e-6 * row)} for row in ROWS]
    assert summary(tmp_path, ours, theirs).systems[1].differences["loss"].p == 2 / 2**5


@pytest.mark.parametrize(
    ("judge", "text", "expected"),
    [
        ("nll", "A dog.", r"By the loss, ours beats theirs: .* The judge disagrees: theirs's NLL is lower by 1.10"),
        ("nll", "A dog sees the cat there.", r"By the loss, ours beats theirs: .* The judge agrees: ours's NLL"),
        ("nll", "A dog sees a rat.", r"By the loss, ours beats theirs: .* By the judge, it is not settled"),
        ("fluent", "A dog.", r"By the judge, theirs beats ours: .* good text is higher by 100.* The loss disagrees"),
        ("fluent", "A dog sees a rat.", r"By the judge, it is not settled .* By the loss, ours wins"),
    ],
)
def test_the_verdict_gives_the_judge_beside_the_loss(tmp_path, judge, text, expected):
    ours = [{"output": "A dog sees a cat.", "loss": 10.0} for _ in ROWS]
    theirs = [{"output": text, "loss": 11.0 + row} for row in ROWS]
    (line,) = verdict(summary(tmp_path, ours, theirs, ByLength(judge)))
    assert re.match(expected, line)


def test_a_share_of_good_text_counts_failures_and_has_exact_statistics(tmp_path):
    ours = [{"output": "A dog."} for _ in ROWS]
    theirs = [{"output": None, "error": "no"} if row < 5 else {"output": "A dog."} for row in ROWS]
    first, second = summary(tmp_path, ours, theirs, ByLength("fluent")).systems
    assert first.intervals["good"] == pytest.approx((100, 100 * 20 / (20 + stats.norm.ppf(0.975) ** 2), 100))
    difference = second.differences["good"]
    assert (second.scores["good"], difference.p, difference.is_settled) == (75, 2 / 2**5, False)


def step(number, loss, segment=0, **fields):
    whole = {"accepted": True, "proposal_loss": loss, "evaluations": number + 1, "seconds": number + 1.0}
    return {"step": number, "action": "replace", "loss": loss, "segment": segment, **whole, **fields}


def test_the_start_and_the_curve_add_up_a_rows_sentences_and_leave_out_what_is_half_scored(tmp_path):
    trace = [step(0, 1, violations=["a ban"]), step(1, 9), step(2, 2, proposal_loss=None), step(3, 7)]
    trace += [step(0, 20, 1), step(1, 10, 1)]
    rows = [{"output": "A dog. A cat.", "loss": 17.0, "trace": trace}, {"output": "A dog.", "loss": 0.0, "trace": []}]
    system = summary(tmp_path, rows, rows).systems[0]
    assert system.start == (9 + 20) / 2
    assert {at: mean.value for at, mean in system.curves["step"].items()} == {1: 19, 2: 19, 3: 17}
