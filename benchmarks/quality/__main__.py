"""The quality of the default recipes on their real model, beside the peer's.

    make quality DATA=FOLDER [OUT=runs/quality] [ARGS="--test --sets keywords cuts"]

The systems are `g2lc`, `fast` for the recipes TASK-fast, and the `peer`. Two more write through llama-server's chat
interface: `served` is g2lc with `--server`, and `plain` prompts it and retries.

Each system's rows are kept in OUT, so a second call only prints the figures. Delete a file to have it made again.
Fill in the `label` column of sheet.csv there, without looking at the other files, and call again for those figures.
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import torch

import g2lc
from quality import critic, figures, sheet
from quality.rows import SETS, Data, Row
from quality.served import RecordedWriter, editor_on, prompted_and_retried

_VALIDATION_ROWS = 20
_SYSTEMS = ("g2lc", "fast", "peer", "served", "plain")


def _arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the folder of data sets; see docs/results.md")
    add("--out", type=Path, default=Path("runs/quality"))
    add("--test", action="store_true", help="the rows that are not tuned on, and all of them")
    add("--sets", nargs="*", choices=SETS, default=list(SETS))
    add("--rows", type=int, help=f"of each set (default: {_VALIDATION_ROWS}, or with --test the set's own size)")
    add("--systems", nargs="*", choices=_SYSTEMS, default=["g2lc", "peer"], help="see above")
    add("--server", metavar="URL", help="for `served` and `plain`, in place of a llama-server that is started here")
    add("--critic", type=int, default=0, metavar="N", help="measure the critic on N pairs each of ComVE and PAWS")
    return parser.parse_args()


def _answers(system: str, task: str, rows: list[Row], writer: RecordedWriter) -> Iterator[Row]:
    """Yield each row with its result."""
    if system == "served":
        yield from (result.to_row() for result in editor_on(writer).run(task, rows, trace=True))
        return
    if system == "plain":
        yield from (row | answer for row, answer in zip(rows, prompted_and_retried(writer, task, rows), strict=True))
        return
    if system != "peer":
        editor = g2lc.load(config=f"{task}-fast" if system == "fast" else None)
        yield from (result.to_row() for result in editor.run(task, rows, trace=True))
        return
    from quality.peer import PARALLEL_SLOTS, Peer

    with Peer(task, torch.get_num_threads(), PARALLEL_SLOTS) as peer:
        yield from (row | answer for row, answer in zip(rows, peer.answers(rows), strict=True))


def _kept(path: Path) -> list[Row]:
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines())) if path.exists() else []


def _extended(path: Path, rows: Iterator[Row]) -> list[Row]:
    """The file's rows, once these are added to it."""
    with path.open("a", encoding="utf-8") as file:
        for row in rows:
            print(json.dumps(row), file=file, flush=True)
    return _kept(path)


def _results(name: str, system: str, rows: list[Row], out: Path, writer: RecordedWriter) -> list[Row]:
    path = out / f"{name}.{system}.jsonl"
    left = rows[len(_kept(path)) :]
    return _extended(path, _answers(system, SETS[name].task, left, writer) if left else iter(()))[: len(rows)]


def main() -> None:
    given = _arguments()
    data, out = Data(given.data, given.test), given.out / ("test" if given.test else "validation")
    out.mkdir(parents=True, exist_ok=True)
    writer = RecordedWriter(given.out / "replies.jsonl", given.server)
    results: dict[tuple[str, str], list[Row]] = {}
    for name in given.sets:
        rows = SETS[name].rows(data)[: given.rows or (SETS[name].size if given.test else _VALIDATION_ROWS)]
        results |= {(name, system): _results(name, system, rows, out, writer) for system in given.systems}
    labels = sheet.update(out, results)
    for (name, system), rows in results.items():
        print(f"{name:11}{system:14}{figures.summary(name, rows, labels)}")
    for system in (system for system in given.systems if given.critic and system in ("g2lc", "fast")):
        print(*critic.summaries(data, given.critic, system), sep="\n")


if __name__ == "__main__":
    main()
