"""The trigram judge against a plain Kneser-Ney computation, read through kenlm."""

import json
import math
import random
from collections import Counter, defaultdict

import pytest
from conftest import toy_sentences

from g2lc.cli.main import main
from g2lc.research.evaluation.judge import Answer
from g2lc.research.evaluation.kneser_ney import write_arpa
from g2lc.research.evaluation.registry import open_judge

kenlm = pytest.importorskip("kenlm")


def zipf_text(count, seed):
    rng, words = random.Random(seed), [f"w{rank}" for rank in range(1, 600)]
    return [rng.choices(words, [rank**-1.3 for rank in range(1, 600)], k=rng.randint(1, 9)) for _ in range(count)]


def plain_kneser_ney(sentences):
    padded = [("<s>", *words, "</s>") for words in sentences]
    counts = {3: Counter(gram for words in padded for gram in zip(words, words[1:], words[2:], strict=False))}
    counts[2] = Counter(gram[1:] for gram in counts[3]) + Counter(words[:2] for words in padded)
    counts[1] = Counter(gram[1:] for gram in counts[2])
    discounts, following = {}, defaultdict(dict)
    for order, grams in counts.items():
        n = Counter(grams.values())
        discounts[order] = [0] + [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
        for gram, count in grams.items():
            following[gram[:-1]][gram[-1]] = count

    def probability(context, word):
        lower = probability(context[1:], word) if context else 1 / (len(counts[1]) + 1)
        if not (seen := following[context]):
            return lower
        taken = {other: discounts[len(context) + 1][min(count, 3)] for other, count in seen.items()}
        return (seen.get(word, 0) - taken.get(word, 0) + sum(taken.values()) * lower) / sum(seen.values())

    return probability


def test_the_arpa_file_is_modified_kneser_ney(tmp_path):
    with (tmp_path / "model.arpa").open("w") as file:
        write_arpa(text := zipf_text(1500, 0), file)
    model, plain = kenlm.Model(str(tmp_path / "model.arpa")), plain_kneser_ney(text)
    for words in [*zipf_text(40, 1), ["unseen", "w1"]]:
        padded = ("<s>", *words, "</s>")
        expected = sum(math.log10(plain(padded[max(0, at - 2) : at], padded[at])) for at in range(1, len(padded)))
        assert model.score(" ".join(words)) == pytest.approx(expected, abs=1e-3)
    known = {"</s>", "<unk>", *(word for words in text for word in words)}
    after = (list(model.full_scores(f"w2 w1 {word}", eos=False))[-1][0] for word in known)
    assert sum(10**score for score in after) == pytest.approx(1, abs=1e-4)


def test_the_command_builds_a_judge_that_evaluate_uses(tmp_path, capsys):
    (tmp_path / "text.txt").write_text("\n".join([*toy_sentences(500), "A literal <unk> and <s> are text."]))
    assert main(["judge", "--data", str(tmp_path / "text.txt"), "--out", str(tmp_path / "judge")]) == 0
    assert main(["judge", "--data", str(tmp_path / "text.txt"), "--out", str(tmp_path / "judge")]) == 2
    texts = ["A dog sees a cat.", "a dog sees a cat", "Cat a a sees."]
    good, casual, jumbled = open_judge(str(tmp_path / "judge"))(list(map(Answer, texts)))
    assert good == casual and good["nll"] < jumbled["nll"] - 1
    (tmp_path / "out.jsonl").write_text('{"keywords": ["dog"], "output": "The dog sees Qwerty."}')
    capsys.readouterr()
    given = ["--input", str(tmp_path / "out.jsonl"), "--judge", str(tmp_path / "judge/judge.arpa"), "--json"]
    assert main(["evaluate", "keywords", *given]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["unknown"] == 20 and "3-gram" in found["methods"]["nll"]
    assert main(["evaluate", "keywords", *given[:3], str(tmp_path / "text.txt")]) == 2
    assert "is not an ARPA or KenLM file" in capsys.readouterr().err


def test_a_language_model_can_stand_in(lm):
    good, jumbled = open_judge(lm)([Answer("The dog sees a cat."), Answer("Cat the Qwerty sees.")])
    assert good["nll"] < jumbled["nll"] and (good["unknown"], jumbled["unknown"]) == (0, 20)
