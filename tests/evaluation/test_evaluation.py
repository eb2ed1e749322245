"""The metrics against outside libraries and published figures."""

import json

import numpy as np
import pytest
import sacrebleu
from conftest import SHARED, toy_sentences
from nltk.translate import bleu_score
from scipy import stats

from g2lc.cli.main import main
from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import RowFile
from g2lc.data.io.row import Row
from g2lc.research.evaluation.scores import score
from g2lc.research.evaluation.statistics import bootstrap, krippendorff_alpha, wilcoxon, with_ones
from g2lc.text.bleu import sentence_bleu

needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
TEXTS = list(toy_sentences(200))


def test_sentence_bleu_is_nltks():
    smoothing = bleu_score.SmoothingFunction().method1
    for index in range(0, 198, 3):
        output, *references = (text.split()[: 1 + index % 14] for text in TEXTS[index : index + 3])
        expected = bleu_score.sentence_bleu(references, output, smoothing_function=smoothing)
        assert sentence_bleu(output, references) == pytest.approx(expected)


def test_corpus_bleu_is_sacrebleus():
    outputs, references = TEXTS[:50], [TEXTS[50:100], TEXTS[100:150], TEXTS[150:]]
    rows = [Row({"output": output, "references": given}) for output, *given in zip(outputs, *references, strict=True)]
    assert score("keywords", rows, {}).totals()["bleu4"] == pytest.approx(
        sacrebleu.corpus_bleu(outputs, references, lowercase=True).score, abs=1e-3
    )


@needs_shared
def test_upsas_own_outputs_score_as_published():
    published = {"ibleu": 12.01, "bleu": 18.17, "self_bleu": 43.40, "rouge1": 56.50, "rouge2": 30.73}
    rows = RowFile(SHARED / "quora/upsa-20k.jsonl.gz", "upsa.jsonl", "source", columns=Columns())
    found = score("paraphrase", rows, {}).totals()
    assert {name: found[name] for name in published} == pytest.approx(published, abs=0.05)


@needs_shared
def test_unchanged_jfleg_scores_as_published():
    rows = RowFile(SHARED / "jfleg/dev.jsonl", "dev.jsonl", "source", columns=Columns())
    found = score("correct", [Row({**row.fields, "output": row.fields["source"]}) for row in rows], {}).totals()
    assert found["gleu"] == pytest.approx(38.2, abs=0.2) and found["unchanged"] == 100


def test_the_command_counts_failed_rows_against_the_score(tmp_path, capsys):
    rows = [
        {"keywords": ["run"], "output": "He ran and he ran."},
        {"keywords": ["art"], "output": "A party."},
        {"keywords": ["dog"], "output": None, "error": "no"},
        {"keywords": ["dog"], "output": "Dog days."},
    ]
    (tmp_path / "out.json").write_text(json.dumps(rows))
    assert main(["evaluate", "keywords", "--input", str(tmp_path / "out.json"), "--inflect", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    expected = {"rows": 4, "failed": 25, "constraints_kept": 50, "repetition": 100 / 3}  # of the three outputs
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["methods"].keys() == found.keys() - {"methods"}


def test_the_paired_interval_is_the_t_interval_on_normal_rows():
    rng = np.random.default_rng(1)
    first = rng.normal(50, 20, 400)
    second = first + rng.normal(1, 2, 400)
    expected = stats.ttest_rel(second, first).confidence_interval()
    found = bootstrap(with_ones(second), with_ones(first))
    assert found == pytest.approx([(second - first).mean(), expected.low, expected.high], abs=0.03)


def test_wilcoxon_leaves_ties_out():
    assert wilcoxon(np.array([0, 0, 1, 2, 3, 4, 5.0])) == pytest.approx(2 / 2**5)
    assert wilcoxon(np.zeros(4)) == 1


def test_alpha_of_krippendorffs_worked_example():
    """From "Computing Krippendorff's Alpha-Reliability" (2011): four raters, with gaps."""
    items = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert krippendorff_alpha([list(map(int, item)) for item in items]) == pytest.approx(0.849, abs=5e-4)
    assert krippendorff_alpha([[1], [0.5]]) is krippendorff_alpha([[1, 1], [1, 1]]) is None
