"""A glossary and a list of bans, written down in each way that people write them."""

import csv
import io
import json

import openpyxl
import pyarrow as pa
import yaml
from pyarrow import parquet

ENTRIES = {
    "employee": ("team member",), "utilize": ("use",), "in order to": ("to",), "whitelist": ("allowlist", "safe list"),
    "e-mail": ("email",), "café": ("coffee shop",), "can’t": ("cannot",), "amiss": ("mistaken",), "synergy": (),
    "prior to": ("before",), "nil": ("none",), "commence": ("start", "begin"), "Github": ("GitHub",), "leverage": (),
}  # fmt: skip
BANS = ["very", "of course", "!", "?", "—", "don't", "no", "NA", "co-op", "100%", "…", "&", "(", "-"]
HEADERS = [
    ("term", "replacement"), ("Incorrect", "Correct"), ("Avoid", "Preferred term"), ("source_term", "target_term"),
    ("Instead of", "Use"), ("Find", "Replace"), ("❌ Avoid", "✅ Use"), ("Words to avoid", "Replace with"),
    ("Don’t use", "Use instead"), ("TERMS", "REPLACEMENTS (optional)"), ("Phrase", "Alternative(s)"),
]  # fmt: skip
UNCLEAR = [
    ("Ours", "Theirs"), ("Column A", "Column B"), ("Richtig", "Falsch"), ("UK", "US"), ("Term", "Synonym"),
    ("Old wording", "Approved wording"), ("Deprecated", "Term"), ("❌", "✅"), ("Not this", "This is better"),
    ("non-inclusive term", "suggested alternative"), ("Jargon", "Replacement"), ("0", "1"),
]  # fmt: skip
NOTES = {"Notes": "sounds cold", "Why": "it is shorter, and plainer", "ID": "7", "Example of use": "a → b"}
MARKS = [" = ", "=", " -> ", " → ", " => ", "→", "\t→\t"]
MARKERS = ["", "", "- ", "* ", "• ", "{}. ", "{}) "]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]


def some_entries(rng):
    return dict(rng.sample([*ENTRIES.items()], rng.randint(2, 6)))


def table(entries, rng, headers=HEADERS):
    """A header and rows, with further columns, all in any order."""
    pair = rng.choice(headers)
    columns = [[pair[0], *entries], [pair[1], *(rng.choice(["|", " | ", "\n"]).join(new) for new in entries.values())]]
    columns += [[name, *[NOTES[name]] * len(entries)] for name in rng.sample([*NOTES], rng.randint(0, 2))]
    rng.shuffle(columns)
    return [list(row) for row in zip(*columns, strict=True)]


def delimited(rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_table(entries, rng, headers=HEADERS):
    title = rng.choice([[], [], [["House style"], []]])
    return delimited([*title, *table(entries, rng, headers)], rng.choice(",;\t"))


def as_bare_table(entries, rng):
    rows = [[term, "|".join(new)] for term, new in entries.items()]
    return delimited(rows, rng.choice(",;\t"))


def as_pairs(entries, rng):
    mark, marker, quote = rng.choice(MARKS), rng.choice(MARKERS), rng.choice(["{}", "{}", '"{}"', "“{}”", "`{}`"])
    pairs = [quote.format(term) + mark + "|".join(map(quote.format, new)) for term, new in entries.items()]
    if not marker and rng.random() < 0.3:
        return rng.choice(["; ", ", "]).join(pairs)
    title = rng.choice(["", "# Our terms\n", "Glossary:\n\n"])
    return title + "".join(f"{marker.format(number)}{pair}\n" for number, pair in enumerate(pairs, 1))


def as_markdown(entries, rng):
    header, *rows = ([cell.replace("|", "\\|").replace("\n", "<br>") for cell in row] for row in table(entries, rng))
    lines = ["| " + " | ".join(row) + " |\n" for row in (header, ["---"] * len(header), *rows)]
    return "# Words\n\nWe write plainly.\n\n" + "".join(lines)


def as_values(entries, rng):
    mapping = {term: (new[0] if len(new) == 1 else list(new) or None) for term, new in entries.items()}
    header, *rows = table(entries, rng)
    records = [dict(zip(header, row, strict=True)) for row in rows]
    pairs = [[term, list(new)] for term, new in entries.items()]
    return rng.choice([mapping, mapping, records, {"terms": records}, {"glossary": mapping}, pairs])


def as_json(entries, rng):
    return json.dumps(as_values(entries, rng), indent=rng.choice([None, 2]), ensure_ascii=rng.random() < 0.5)


def as_yaml(entries, rng):
    return yaml.safe_dump(as_values(entries, rng), allow_unicode=True, sort_keys=False)


def as_vale(entries, rng):
    swap = {term: "|".join(new) for term, new in entries.items()}
    return yaml.safe_dump({"extends": "substitution", "message": "Use '%s'.", "ignorecase": True, "swap": swap})


TEXTS = {
    "a.csv": as_table, "a.tsv": as_bare_table, "a.txt": as_pairs, "a.md": as_markdown, "a.json": as_json,
    "a.yaml": as_yaml, "vale.yml": as_vale,
}  # fmt: skip


def as_saved(text, rng):
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode(rng.choice(ENCODINGS))


def write_workbook(path, entries, rng):
    book, items = openpyxl.Workbook(), list(entries.items())
    book.active.title = "Read me"
    book.active.append(["Ask the editor before you change these."])
    for part in filter(None, (items[::2], items[1::2])):
        sheet, margin = book.create_sheet(), [None] * rng.randint(0, 1)
        for row in table(dict(part), rng):
            sheet.append([*margin, *row])
    book.save(path)


def write_parquet(path, entries, rng):
    header, *rows = table(entries, rng)
    parquet.write_table(pa.table(list(map(list, zip(*rows, strict=True))), header), path)


def bans_as_cell(bans, rng):
    quote = rng.choice(["{}", "{}", '"{}"', "“{}”", "'{}'", "‘{}’"])
    items, marker = [quote.format(ban) for ban in bans], rng.choice(MARKERS[2:])
    return rng.choice([
        ", ".join(items) + ",", "; ".join(items) + ";", "\r\n".join([*items, items[0]]), "\t".join([*items, items[0]]),
        "".join(f"{marker.format(number)}{item}\n" for number, item in enumerate([*items, items[0]], 1)),
        json.dumps(bans), repr(bans), f"[{', '.join([*items, items[0]])}]",
    ])  # fmt: skip
