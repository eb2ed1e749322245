"""The metrics against outside libraries and published figures."""

import json

import pytest
import sacrebleu
from conftest import SHARED, toy_sentences
from nltk.translate import bleu_score

from g2lc.cli.main import main
from g2lc.data.rows import Row, RowFile
from g2lc.evaluation.scores import score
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
    assert score("keywords", rows, {})["bleu4"] == pytest.approx(
        sacrebleu.corpus_bleu(outputs, references, lowercase=True).score, abs=1e-3
    )


@needs_shared
def test_upsas_own_outputs_score_as_published():
    found = score("paraphrase", RowFile(SHARED / "quora/upsa-20k.jsonl.gz", "upsa.jsonl", "source"), {})
    assert [found[name] for name in ("ibleu", "bleu", "self_bleu")] == pytest.approx([12.01, 18.17, 43.40], abs=0.05)


@needs_shared
def test_unchanged_jfleg_scores_as_published():
    rows = RowFile(SHARED / "jfleg/dev.jsonl", "dev.jsonl", "source")
    found = score("correct", [Row({**row.fields, "output": row.fields["source"]}) for row in rows], {})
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
    assert found.items() >= {"rows": 4, "failed": 25, "constraints_kept": 50, "repetition": 25}.items()
    assert found["methods"].keys() == found.keys() - {"methods"}
