"""Which files `check` and `fix` take, and what a file keeps when it is written."""

import errno
import os
import struct
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from g2lc.cli.main import main
from g2lc.errors import DataError
from g2lc.support import files
from g2lc.support.files import replacing
from g2lc.support.locks import locked_folders

OLD = "Pick a color.\n"
NEW = "Pick a colour.\n"
TERMS = "term,replacement,always\ncolor,colour,yes\ncafe,café,yes\nLodz,Łódź,yes\n"
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, no_model):
    monkeypatch.chdir(tmp_path)
    write({".g2lc.yaml": "glossary: terms.csv\n", "terms.csv": TERMS})


def write(contents):
    for name, content in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_prose(names):
    for name in names:
        write({name: f'["{OLD.strip()}"]' if name.endswith((".json", ".yml", ".yaml")) else OLD})


def changed(names):
    return [name for name in names if "colour" in Path(name).read_text()]


def test_a_file_that_is_no_prose_is_left_with_a_line_even_if_it_is_named(capsys):
    left = ["LICENSE", "LICENSE.md", "licence.rst", "COPYING.LESSER", "MIT-LICENSE.txt", "LICENSES/MIT.txt", "Makefile"]
    left += ["requirements.txt", ".gitignore", ".settings.json", "package.json", "~$notes.md", "._notes.md"]
    documents = ["copying-files.md", "notice-period.md", "README", "Profile.md", "~notes.md"]
    write_prose([*left, *documents])
    write({"run": f"#!/bin/sh\n# {OLD}"})
    assert main(["fix", *left, "run", *documents]) == 0
    assert changed([*left, "run", *documents]) == documents
    assert capsys.readouterr().err.count("is left alone") == len(left) + 1
    assert main(["check", "LICENSE.md"]) == main(["check", "."]) == 0


def test_the_rules_and_the_baseline_are_no_documents(capsys):
    baseline = '{"format_version": 1, "files": {}, "note": "Pick a color."}'
    kept = {".g2lc.yaml": "glossary: terms.txt\ninclude: ['*.json', '*.yaml']\n", "terms.txt": "color = colour\n"}
    write({**kept, ".g2lc-baseline.json": baseline, "a.md": NEW})
    assert main(["check", "."]) == main(["check", "terms.txt"]) == 0
    assert capsys.readouterr().err == "g2lc: terms.txt is left alone: it holds the rules\n"


def test_a_path_that_names_another_language_is_left_with_a_line(capsys):
    left = ["es.json", "a/pt-BR.yml", "a/messages.de.yaml", "locales/fr/app/common.json", "locales/fil.json"]
    left += ["b/app_nl.json", "README.es.md", "README_zh-CN.md", "site/hr/a.md", "i18n/ja/docs/a.md", "zh_Hans/a.md"]
    english = ["a/en-GB.yml", "locales/en/app/common.json", "b/app_en.json", "README.md", "site/en/a.md", "it/en.json"]
    english += ["user_id.json", "sms.json", "to-do.json", "hr/a.md", "hr/a/b.json", "it.md", "how.md", "how-to.md"]
    english += ["node.js.md", "node.md", "main.cs.md"]
    write_prose([*left, *english])
    assert main(["fix", *left, *english]) == 0
    assert changed([*left, *english]) == english
    assert capsys.readouterr().err.count("names a language other than English") == len(left)
    assert main(["check", "."]) == 0
    assert "README.es.md and 4 more" in capsys.readouterr().err


def test_a_folder_with_rules_of_its_own_is_checked_whatever_its_name():
    write({"it/.g2lc.yaml": "glossary: ../terms.csv\n"})
    write_prose(["it/help.json"])
    assert main(["check", "it/help.json"]) == 1


def test_bans_are_read_without_pydantic():
    write({".g2lc.yaml": "avoid: [color]\ninflect: true\n", "a.md": OLD})
    program = "import sys; from g2lc.cli.main import main; main(['check', '.']); print('pydantic' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert printed.startswith("a.md:1:8:") and printed.endswith("False\n")


@needs_linux
@pytest.mark.parametrize("format", ["text", "json", "github", "sarif"])
def test_a_name_that_is_not_utf8_works(format, capfdbinary):
    name = os.fsdecode(b"caf\xe9.md")
    write({name: OLD})
    assert main(["check", ".", "--format", format]) == 1
    assert b"caf" in capfdbinary.readouterr().out
    assert main(["fix", "."]) == 0
    assert Path(name).read_text() == NEW


@pytest.mark.parametrize(
    ("charset", "old", "new"),
    [
        ("iso-8859-1", "A cafe in Lodz", "A caf&#233; in &#321;&#243;d&#378;"),
        ("iso-8859-1", "A naïve cafe in Lodz", "A naïve café in &#321;ód&#378;"),
        ("iso-8859-2", "A cafe in Lodz, Ś", "A café in Łódź, Ś"),
        ("koi8-r", "Москва has a cafe", "Москва has a caf&#233;"),
        ("shift_jis", "表 is a color", "表 is a colour"),
        ("utf-8", "A cafe", "A café"),
    ],
)
def test_a_page_is_read_and_written_in_its_charset(charset, old, new):
    write({"a.html": f'<meta charset="{charset}"><p>{old}</p>'.encode(charset)})
    assert main(["fix", "a.html"]) == 0
    assert Path("a.html").read_bytes() == f'<meta charset="{charset}"><p>{new}</p>'.encode(charset)


def test_a_po_file_is_written_in_its_charset_and_refuses_what_that_lacks(capsys):
    header = 'msgid ""\nmsgstr "Language: en\\nContent-Type: text/plain; charset=ISO-8859-1\\n"\n\n'
    source = f'{header}msgid "a"\nmsgstr "A cafe in Lodz"\n'
    write({"a.po": source})
    assert main(["fix", "a.po"]) == 1
    assert Path("a.po").read_bytes() == source.replace("cafe", "café").encode("latin-1")
    assert "has no 'Ł'" in capsys.readouterr().err


def test_a_false_declaration_is_named_and_a_byte_order_mark_overrules_one(capsys):
    write({"a.html": b'<meta charset="utf-8">\n<p>A na\xefve color', "b.html": "\ufeff<meta charset=latin1>“A” color"})
    assert main(["fix", "."]) == 1
    assert "a.html, line 2: this is not in utf-8" in capsys.readouterr().err
    assert Path("b.html").read_bytes().endswith("“A” colour".encode())
    assert main(["fix", "a.html", "--encoding", "cp1252"]) == 0


def test_a_file_keeps_its_hard_links():
    write({"a.md": OLD})
    Path("twin.md").hardlink_to("a.md")
    assert main(["fix", "."]) == 0
    assert Path("twin.md").read_text() == NEW and Path("twin.md").samefile("a.md")
    with replacing(Path("a.md")) as draft:
        draft.write_text("A")
    assert Path("twin.md").read_text() == "A"


@needs_root
@pytest.mark.parametrize("may_give_away", [True, False])
def test_a_file_keeps_its_owner_and_mode(may_give_away, monkeypatch):
    def refuse(*_):
        raise PermissionError

    write({"a.md": OLD})
    os.chown("a.md", 1234, 5678)
    Path("a.md").chmod(0o660)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    assert main(["fix", "."]) == 0
    status = Path("a.md").stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o7777) == (1234, 5678, 0o660)
    assert Path("a.md").read_text() == NEW
    assert sorted(path.name for path in Path().iterdir()) == [".g2lc.yaml", "a.md", "terms.csv"]


@needs_linux
def test_a_file_keeps_its_attributes_and_gains_no_acl_from_its_folder():
    entries = [(0x01, 6, -1), (0x02, 4, 1234), (0x04, 4, -1), (0x10, 4, -1), (0x20, 0, -1)]  # user 1234 may read
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    write({"a.md": OLD, "b.md": OLD})
    try:
        os.setxattr("a.md", "user.reviewed", b"yes")
        os.setxattr("a.md", "system.posix_acl_access", acl)
        os.setxattr(".", "system.posix_acl_default", acl)
    except OSError:
        pytest.skip("the file system has no extended attributes")
    assert main(["fix", "."]) == 0
    assert os.getxattr("a.md", "user.reviewed") == b"yes"
    assert os.getxattr("a.md", "system.posix_acl_access") == acl
    assert "system.posix_acl_access" not in os.listxattr("b.md")


@needs_linux
@pytest.mark.parametrize("in_place", [False, True])
def test_only_its_writer_can_read_a_draft(in_place):
    write({"a.md": OLD})
    with replacing(Path("a.md"), in_place) as draft:
        draft.write_text(NEW)
        assert draft.stat().st_mode & 0o077 == 0
    assert Path("a.md").read_text() == NEW and not draft.exists()


def test_a_copy_that_is_cut_short_keeps_the_draft(monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    write({"a.md": OLD})
    Path("twin.md").hardlink_to("a.md")
    monkeypatch.setattr(files.shutil, "copyfileobj", fail)
    with pytest.raises(DataError, match="its new content is in"), replacing(Path("a.md")) as draft:
        draft.write_text(NEW)
    assert draft.read_text() == NEW


@needs_linux
def test_a_fifo_and_standard_output_are_written_into(capfd):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    for name in ("pipe", "/dev/stdout"):
        with replacing(Path(name)) as draft:
            draft.write_text(NEW)
    assert os.read(reader, 100) == NEW.encode() and Path("pipe").is_fifo()
    os.close(reader)
    assert capfd.readouterr().out == NEW


@needs_linux
@pytest.mark.parametrize(
    ("held", "wanted", "waits"), [("a", "a", True), ("a", "a/b", True), ("a/b", "a", True), ("a", "c", False)]
)
def test_a_lock_holds_the_folders_above_and_under_it(held, wanted, waits, tmp_path):
    def on_wait():
        events.append("waits")
        has_tried.set()

    def take():
        with locked_folders([tmp_path / wanted], on_wait):
            events.append("has it")
        has_tried.set()

    write({"a/b/x": "", "c/x": ""})
    events = []
    has_tried = threading.Event()
    other = threading.Thread(target=take)
    with locked_folders([tmp_path / held], on_wait=lambda: None):
        other.start()
        has_tried.wait()
        events.append("released")
    other.join()
    assert events == (["waits", "released", "has it"] if waits else ["has it", "released"])


@needs_linux
def test_a_second_fix_waits_and_then_reads_the_files_afresh(tmp_path):
    write({"docs/a.md": OLD, "other/b.md": OLD})
    with locked_folders([tmp_path / "other"], on_wait=lambda: None):
        second = subprocess.Popen([sys.executable, "-m", "g2lc", "fix", "docs/a.md"], stderr=subprocess.PIPE, text=True)
        assert "waiting for another" in second.stderr.readline()
        write({"docs/a.md": f"Edited.\n\n{OLD}"})
    second.communicate()
    assert second.returncode == 0
    assert Path("docs/a.md").read_text() == f"Edited.\n\n{NEW}"
