"""`--input -` on a pipe that stays open."""

import json
import os
import subprocess
import threading

import pytest
from conftest import command

import g2lc
from g2lc.constraints.columns import Columns
from g2lc.data.io.pipe import Pipe
from g2lc.data.io.requests import RowFile


def test_each_line_is_answered_before_the_next_is_sent(lm, quick):
    arguments = command("keywords", "--lm", lm, "--config", quick, "--input", "-", "--json")
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        watchdog = threading.Timer(200, process.kill)
        watchdog.start()
        try:
            for line in ("dog", "river, cat"):
                process.stdin.write(f"{line}\n")
                expected = g2lc.load(lm=lm, config=quick).keywords(line.split(", ")).output
                assert json.loads(process.stdout.readline())["output"] == expected
            process.stdin.close()
            assert process.wait() == 0
        finally:
            watchdog.cancel()


@pytest.fixture
def piped(tmp_path):
    reading, writing = os.pipe()
    pipe = Pipe(reading, tmp_path / "copy")
    with os.fdopen(writing, "wb", buffering=0) as writer:
        yield writer, RowFile(pipe.path, "the pipe", "keywords", pipe=pipe, columns=Columns())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "parts",
    [("id,keywords\r\n1,café\r\n", '2,"sun,\r\nhat"\r\n'), ('{"keywords": "café"}\n', '"sun,\\nhat"\n')],
    ids=["csv", "jsonl"],
)
def test_a_row_is_read_as_soon_as_it_is_whole(piped, parts, encoding):
    writer, file = piped
    writer.write(("\ufeff" * ("16" in encoding) + parts[0]).encode(encoding))
    rows = iter(file)
    assert next(rows).fields["keywords"] == "café"
    writer.write(parts[1].encode(encoding))
    assert next(rows).fields["keywords"] == "sun,\nhat"
    writer.close()
    assert next(rows, None) is None


def test_a_header_that_comes_after_a_pause_is_not_taken_for_a_row(piped):
    writer, file = piped
    writer.write(b"Spring list\n")
    next(rows := iter(file))
    writer.write(b"id,keywords\n")
    with pytest.raises(g2lc.DataError, match="line 2 looks like a header; pass --input-format csv"):
        next(rows)
