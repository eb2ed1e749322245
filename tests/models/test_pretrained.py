"""One real model, for what tiny ones cannot show: that the sentences are sentences."""

import pytest
from checker import faults, starts

import g2lc
from g2lc.models.huggingface.hub import locate
from g2lc.support import settings


@pytest.fixture(scope="module")
def editor():
    try:
        locate(settings.read("keywords-generator", "search")["models"]["generator"])
    except g2lc.ModelError as error:
        pytest.skip(str(error))
    return g2lc.load(config="keywords-generator")


def test_keywords_are_used_and_not_tacked_on(editor):
    rows = [
        {"keywords": ["umbrella", "invoice", "tiger"]},
        {"keywords": ["night", "coffee", "doctor"], "ordered": True},
    ]
    for row, result in zip(rows, editor.run("keywords", rows), strict=True):
        assert not faults(row, result.output)
        places = sorted(starts(result.output, keyword)[0] for keyword in row["keywords"])
        between = result.output.replace(",", "").split()[places[0] : places[-1]]
        assert {word.lower() for word in between} - {*row["keywords"], "and"}, result.output
