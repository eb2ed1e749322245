"""Human evaluation, on the scales of G2LC's appendix: blinded sheets out, and filled ones back in."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from g2lc.data.io.lines import read_lines
from g2lc.data.io.results import write_rows
from g2lc.data.io.tables import HEADER_WITHIN, find_header
from g2lc.data.training.corpus import column_name, table_rows
from g2lc.errors import DataError
from g2lc.research.evaluation.scores import Output
from g2lc.research.evaluation.statistics import bootstrap, krippendorff_alpha, wilcoxon, with_ones
from g2lc.support.files import replacing
from g2lc.text.cells import NO_VALUE, read_share

KEY_VERSION = 1
SHEET, KEY, GUIDE = "sheet.csv", "key.json", "instructions.txt"
_SCALES = {
    "fluency": """fluency: how well does the sentence read, taken alone?
  1     it reads perfectly
  0.75  its sense is clear, in spite of a few errors
  0.5   its sense can be made out in part, through many errors
  0.25  it makes no sense, though parts of it read well
  0     it cannot be read
""",
    "relevance": """relevance: how close is its meaning to the source's?
  1     the same
  0.75  alike, but a detail differs
  0.5   something is shared, but much differs
  0.25  little is shared but a detail or two
  0     nothing is shared
""",
}
_GUIDE = """Give each row of the sheet a number from 0 to 1 on each scale. Numbers between those below are fine.
Leave a cell empty to skip it. Keep the `item` column as it is, and save the sheet as CSV.

"""


def export(systems: Mapping[str, Sequence[Output]], out: Path, rows: int | None, seed: int) -> int:
    """Write the sheet, its instructions and the key. A sentence that several systems wrote is rated once."""
    (first, reference), rng = next(iter(systems.items())), random.Random(seed)
    for name, outputs in systems.items():
        if [output.request for output in outputs] != [output.request for output in reference]:
            raise DataError(f"{name} and {first} do not answer the same rows in the same order")
    if (out / KEY).exists():
        raise DataError(f"{out} already holds a sheet, whose ratings need its key; name another folder")
    writers: dict[tuple[str, str], list[tuple[str, int]]] = defaultdict(list)
    for row in sorted(rng.sample(range(len(reference)), min(rows or len(reference), len(reference)))):
        for name, outputs in systems.items():
            if text := outputs[row].text:
                writers[outputs[row].request.source, text].append((name, row))
    if not writers:
        raise DataError("there is no output to rate")
    texts = rng.sample(list(writers), len(writers))
    # From the text too, so that the sheet of another export is never read with this key.
    items = [f"q{n}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:4]}" for n, text in enumerate(texts, 1)]
    scales = list(_SCALES)[: 1 + any(source for source, _ in texts)]
    sheet = [
        {"item": item, **({"source": source} if len(scales) > 1 else {}), "sentence": text, **dict.fromkeys(scales)}
        for item, (source, text) in zip(items, texts, strict=True)
    ]
    key = {"format_version": KEY_VERSION, "systems": list(systems), "scales": scales}
    key["items"] = {item: writers[text] for item, text in zip(items, texts, strict=True)}
    out.mkdir(parents=True, exist_ok=True)
    write_rows(out / SHEET, lambda: sheet)
    (out / GUIDE).write_text(_GUIDE + "\n".join(_SCALES[scale] for scale in scales), encoding="utf-8")
    with replacing(out / KEY) as draft:
        draft.write_text(json.dumps(key), encoding="utf-8")
    return len(sheet)


def _read_key(path: Path) -> dict[str, Any]:
    path = path / KEY if path.is_dir() else path
    try:
        key = json.loads(path.read_bytes())
        if key["format_version"] > KEY_VERSION:
            raise DataError(f"{path} has format version {key['format_version']}: upgrade g2lc to read it")
        return {name: key[name] for name in ("systems", "scales", "items")}
    except OSError as error:
        raise DataError(f"cannot read the key {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise DataError(f"{path} is not the key that came with a sheet") from None


def _read_sheet(path: Path, key: Mapping[str, Any]) -> dict[tuple[str, str], float]:
    """One rater's rating for each scale and item."""
    head = list(islice(read_lines(path), HEADER_WITHIN))
    header = find_header(head, lambda name: column_name(name) in ("item", *_SCALES))
    if missing := {"item", *key["scales"]} - set(map(column_name, header.names if header else ())):
        raise DataError(f"{path} has no {min(missing)!r} column")
    assert header is not None
    ratings: dict[tuple[str, str], float] = {}
    for place, row in table_rows(path, header):
        cells = {column_name(name): cell.strip() for name, cell in row.items()}
        for scale in (scale for scale in key["scales"] if cells["item"] and cells[scale].lower() not in NO_VALUE):
            if (item := cells["item"].lower()) not in key["items"]:
                raise DataError(f"{place}: the item {cells['item']!r} is not in this key")
            if (rating := read_share(cells[scale])) is None:
                raise DataError(f"{place}: {scale} must be a number from 0 to 1, not {cells[scale]!r}")
            if ratings.setdefault((scale, item), rating) != rating:
                raise DataError(f"{place}: the item {item} has two ratings for {scale}")
    if not ratings:
        raise DataError(f"{path} has no ratings")
    return ratings


def summarise(key_path: Path, sheets: Sequence[Path]) -> dict[str, Any]:
    """For each scale: the raters' agreement, each system's mean, and its difference from the first system's."""
    key = _read_key(key_path)
    raters, summary = [_read_sheet(sheet, key) for sheet in sheets], {}
    for scale in key["scales"]:
        ratings = {item: [r[scale, item] for r in raters if (scale, item) in r] for item in key["items"]}
        means: dict[str, dict[int, float]] = {name: {} for name in key["systems"]}
        for item, writers in key["items"].items():
            for name, row in writers if ratings[item] else ():
                means[name][row] = fmean(ratings[item])
        first, systems = means[key["systems"][0]], {}
        for name, own in ((name, own) for name, own in means.items() if own):
            systems[name] = {"rows": len(own), "mean": bootstrap(with_ones(own.values()))._asdict()}
            if own is not first and (gains := [own[row] - first[row] for row in own if row in first]):
                paired = with_ones(gains)
                systems[name] |= {"difference": bootstrap(paired)._asdict(), "p": wilcoxon(paired[:, 0])}
        summary[scale] = {"raters": len(raters), "alpha": krippendorff_alpha(ratings.values()), "systems": systems}
    return summary
