"""The readers that are fuzzed, each with the good inputs from which its bad ones are made."""

import io
import json
import random
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import saved_rules as saved
from conftest import ROOT
from data.test_vale import STYLE
from documents.test_formats import FORMATS, SWAPS, Writer
from saved_rows import LAYOUTS
from saved_rules import BANS, some_entries
from styled import KEEPING

from g2lc.constraints.columns import Columns, read_fields
from g2lc.constraints.listing import listed
from g2lc.constraints.matcher import Matcher
from g2lc.data.io.glossaries import glossary_of, read_glossary
from g2lc.data.io.lines import read_document
from g2lc.data.io.requests import RowFile
from g2lc.data.training.corpus import file_shard
from g2lc.data.training.readers import PairReader, SentenceReader
from g2lc.documents.formats import format_of
from g2lc.engine.pairs import PairColumns, VerifiedRow, read_pair
from g2lc.errors import G2LCError, RequestError
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.recipe import Options
from g2lc.request import Request
from g2lc.research.evaluation.human import _read_sheet
from g2lc.style.baseline import Baseline
from g2lc.style.mending import Mender
from g2lc.style.rules_file import RuleBook
from g2lc.text.changes import applied

ALWAYS = Glossary(Entry(term, (new,), "here", True) for term, new in SWAPS.items())


class Target(NamedTuple):
    samples: Callable[[], list[bytes]]
    read: Callable


# What the seeded documents lack: languages, charsets, template code and the syntax of messages.
MORE_SAMPLES = {
    "a.md": ["Title: a\nLang: en\n\n> [!a] a note \\(a = 1\\)\n\n{::comment}\nnote\n{:/}\n\n--8<--\nnote\n--8<--\n"],
    "a.rst": [".. note::\n   .. code:: c\n\n         note\n\n   a note::\n\n      note\n\n-a note  a note\n"],
    "a.html": [
        "---\nlang: en\n---\n<option>note<i class=math>note</i> @foreach (note in a()) { a note } [% note %]",
        '<meta charset="iso-8859-1"><p lang="es">a note <b lang="en" translate="no">a <i translate=yes>note</i></b>',
        "<table><tr lang=fr><td>a note<tr><td><!-- g2lc: ignore note --><a href=#a>a note<td>{{ note }} in&nbsp;it",
        "<p {% if a > note %}hidden{% endif %}>a note <%= note %> <?php note ?> @if (note) { a note } {# note #}",
    ],
    "a.json": [
        '{"en": ["A &note @:note", "_Note", "{{ note }} in&nbsp;it"], "es": {"a": "note"}}',
        '["<b lang=es>note</b>"]',
    ],
    "a.yaml": ["en:\n  a: note  # g2lc: ignore code\n  b: [!!str note, !a note, Off]\n  ? - - c\nfr:\n  a: note\n"],
    "a.po": ['msgid ""\nmsgstr "Language: en\\nContent-Type: a; charset=KOI8-R\\n"\n\nmsgid "a"\nmsgstr "A no&te"\n'],
}


def document(name):
    def samples():
        texts = [FORMATS[name][0](Writer(seed, False)) for seed in range(40)]
        return [text.encode() for text in (*texts, *MORE_SAMPLES.get(name, []) * 8)]

    def read(content, folder):
        with suppress(G2LCError):
            read_document(stored(content, folder, name), name)
        keeping = KEEPING.of_format(format_of(name).name)
        source = content.decode(errors="replace").replace("\0", "")
        mended = Mender(Request(glossary=ALWAYS), keeping.markup, {}).mend(keeping.parse(source))
        assert applied(source, mended.changes) == mended.document.source

    return Target(samples, read)


def seeded(write, count=30):
    return [write(some_entries(rng := random.Random(seed)), rng) for seed in range(count)]


def stored(content, folder, *names):
    """The content in a file. Its length picks the name, so that an input is always read the same way."""
    (path := folder / names[len(content) % len(names)]).write_bytes(content)
    return path


def apply(request):
    """What is read must also be fit for use."""
    list(listed(request))
    list(Matcher(request).violations("An employee, of course, can't utilize the whitelist!"))


def read_glossary_text(content, folder):
    with suppress(G2LCError):
        apply(Request(glossary=glossary_of(content.decode(errors="replace"))))
    apply(Request(glossary=read_glossary(stored(content, folder, "a.csv", "a.txt", "a.md", "a.json", "a.yaml"))))


def rules_files():
    own = "glossary: [{kid: child}, 'a = b']\navoid: [very, '!']\ninflect: true\ninclude: [a/*.json]\nexclude: b/\n"
    return [text.encode() for text in (*[own] * 3, *STYLE.values(), *seeded(saved.as_vale, 3))]


def read_rules(content, folder):
    path = stored(content, folder, "rules.yml")
    book = RuleBook([path], [], False, None, None) if b"extends" in content else RuleBook([], [], False, path, None)
    rules = book.for_file(folder / "a.json")
    rules.takes_from_a_folder(folder / "a.json")
    apply(Request(glossary=rules.glossary, avoid=rules.avoid, inflect=rules.inflect))


def baselines():
    record = {"rule": "glossary: a → b", "text": "a", "reason": "another sense", "sentence": "0123456789abcdef"}
    values = {"format_version": 1, "files": {"baseline.json": [record, record], "docs/b.md": [record]}}
    return [json.dumps(values, indent=indent).encode() for indent in (None, 2)]


def read_baseline(content, folder):
    Baseline(stored(content, folder, "baseline.json")).save()


def recipes():
    return [path.read_bytes() for path in sorted((ROOT / "configs" / "search").rglob("keywords*.yaml"))]


def read_recipe(content, folder):
    Options(config=stored(content, folder, "recipe.yaml")).recipe("keywords")


def cells():
    lists = [saved.bans_as_cell(random.Random(seed).sample(BANS, 3), random.Random(seed)) for seed in range(60)]
    return [cell.encode() for cell in (*lists, "Acme Co rain|snow", "[['a', 'b'], 'c']", "1,000", "30 %", "true")]


def read_cell(content, folder):
    for field in ("keywords", "max_words", "novelty", "ordered", "prefix", "toward"):
        with suppress(G2LCError):
            apply(Request(**read_fields({field: content.decode(errors="replace")})))
    apply(Request(**read_fields({"avoid": content.decode(errors="replace")})))


def read_requests(path):
    for row in RowFile(path, path.name, "keywords", columns=Columns()):
        with suppress(G2LCError):
            read_fields(row.fields)


def pair_files():
    pair = {"source": "Most dogs bark.", "output": "Dogs bark.", "allow_omissions": True, "error": None}
    tables = ["id,Source,Output,error\n1,It rains.,It is wet.,\n2,It rains.,,failed\n", "source\toutput\nA b.\tB a.\n"]
    return [text.encode() for text in (json.dumps(pair), json.dumps([pair] * 2), *tables)]


def read_pairs(content, folder):
    path = stored(content, folder, "a", "a.csv", "a.json", "a.jsonl")
    for row in RowFile(path, path.name, "source", columns=PairColumns()):
        try:
            read_pair(row.fields)
        except RequestError as error:
            assert VerifiedRow.of(row.as_written(), error).to_row()["error"]


def read_both_ways(path):
    with suppress(G2LCError):
        read_requests(path)
    apply(Request(glossary=read_glossary(path)))


def written(write):
    def content(entries, rng):
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, "file"), entries, rng)
            return path.read_bytes()

    return content


@cache
def workbook_parts():
    """Of one workbook: a mutation of the packed bytes would only test the zip reader."""
    content = written(saved.write_workbook)(some_entries(rng := random.Random(1)), rng)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    row = '<row r="9"><c r="A9" t="inlineStr"><is><t>keywords</t></is></c></row><row r="10"><c r="A10" s="0"><v>1.5</v>'
    row += '</c><c r="B10"><f>1+1</f></c></row></sheetData><mergeCells><mergeCell ref="A10:A12"/></mergeCells>'
    sheet = "xl/worksheets/sheet1.xml"
    return parts | {sheet: parts[sheet].replace(b"</sheetData>", row.encode())}


def workbook_samples():
    return [b"%s\n%s" % (name.encode(), part) for name, part in workbook_parts().items() if "theme" not in name]


def read_workbook(content, folder):
    name, _, part = content.partition(b"\n")
    with zipfile.ZipFile(folder / "a.xlsx", "w") as archive:
        for own, whole in workbook_parts().items():
            archive.writestr(own, part if own.encode() == name else whole)
    read_both_ways(folder / "a.xlsx")


def corpora():
    pairs = [{"premise": "It rains.", "hypothesis": "It is wet.", "label": "entailment"}] * 3
    texts = ["It rains. We won.\nSo it is.\n", "id,text\n1,It rains a lot.\n", "item,fluency\na1,0.5\na2,50%\n"]
    texts += ["q1\tq2\tis_duplicate\nHow?\tIn what way?\t1\n", json.dumps(pairs), "\n".join(map(json.dumps, pairs))]
    return [text.encode() for text in texts]


def read_corpus(content, folder):
    path = stored(content, folder, "a.txt", "a.csv", "a.tsv", "a.jsonl", "a.json")
    with suppress(G2LCError):
        _read_sheet(path, {"scales": ["fluency"], "items": ["a1", "a2"]})
    with suppress(G2LCError):
        list(file_shard(path, PairReader())())
    list(file_shard(path, SentenceReader())())


TARGETS = {
    **{format_of(name).name: document(name) for name in FORMATS},
    "glossary": Target(
        lambda: [text.encode() for own in saved.TEXTS.values() for text in seeded(own)], read_glossary_text
    ),
    "rules": Target(rules_files, read_rules),
    "baseline": Target(baselines, read_baseline),
    "recipe": Target(recipes, read_recipe),
    "cell": Target(cells, read_cell),
    "rows": Target(
        lambda: [text.encode() for text in LAYOUTS.values()],
        lambda content, folder: read_requests(stored(content, folder, "a", "a.csv", "a.txt", "a.json", "a.jsonl")),
    ),
    "pairs": Target(pair_files, read_pairs),
    "workbook": Target(workbook_samples, read_workbook),
    "parquet": Target(
        lambda: seeded(written(saved.write_parquet), 5),
        lambda content, folder: read_both_ways(stored(content, folder, "a.parquet")),
    ),
    "corpus": Target(corpora, read_corpus),
}
