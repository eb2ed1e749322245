"""`g2lc check` and `g2lc fix` on a project's files."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from conftest import ROOT
from projects import write_files

from g2lc.cli.main import main
from g2lc.style.mending import Mender

RULES = "glossary: always.csv\n"
OLD, NEW = "Edit the whitelist.\n", "Edit the allowlist.\n"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files to the working folder, which has rules that need no model."""
    monkeypatch.chdir(tmp_path)
    write_files({".g2lc.yaml": RULES, "always.csv": "term,replacement,always\nwhitelist,allowlist,yes\n"})
    return write_files


def text(name):
    return Path(name).read_bytes().decode()


def files_found(capsys, *arguments):
    main(["check", *arguments, "--format", "json"])
    return sorted({one["file"] for one in json.loads(capsys.readouterr().out)})


def test_a_check_imports_nothing_slow(project):
    project({"a.md": OLD})
    program = "import sys; from g2lc.cli.main import main\n"
    program += "print(main(['check', '.']), {'torch', 'pydantic'} & {*sys.modules})"
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert printed == "a.md:1:10: 'whitelist' breaks glossary: whitelist → allowlist\n1 set()\n"


def test_each_report_gives_the_same_place(project, capsys):
    project({"a, b.md": "# Title\r\n\r\n😀 The *whitelist*.\r\n"})
    printed = {}
    for format in ("text", "json", "github", "sarif"):
        assert main(["check", ".", "--format", format]) == 1
        printed[format] = capsys.readouterr().out
    assert printed["text"].startswith("a, b.md:3:8: 'whitelist'")
    assert printed["github"].startswith("::error file=a%2C b.md,line=3,col=8,endLine=3,endColumn=17,")
    assert json.loads(printed["json"])[0].items() >= {"line": 3, "column": 8, "replacements": ["allowlist"]}.items()
    assert json.loads(printed["sarif"])["runs"][0]["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b.md"},
        "region": {"startLine": 3, "startColumn": 8, "endLine": 3, "endColumn": 17},
    }


@needs_git
def test_a_folder_is_what_git_does_not_ignore(project, capsys):
    names = ["a.md", "b.md", "site/a.md", "docs/a.md", "docs/b.md", "docs/keep.md", "docs/x/site/a.md", "docs/x/b.md"]
    project(
        dict.fromkeys(names, OLD) | {".gitignore": "/site/\nb.md\n", "docs/.gitignore": "/*.md\n!keep.md\n!x/b.md\n"}
    )
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "*.md"], text=True).split()
    assert files_found(capsys, ".") == listed
    assert files_found(capsys, "docs/x") == [name for name in listed if name.startswith("docs/x")]


def test_a_folder_holds_only_documents_and_the_data_that_is_included(project, capsys):
    project(dict.fromkeys(["a.md", "a.py", "a.adoc", "requirements.txt", "LICENSE.md", "old/a.md"], OLD))
    project(dict.fromkeys(["package.json", "locales/en.json"], json.dumps([OLD])))
    assert files_found(capsys, ".") == ["a.md", "old/a.md"]
    project({".g2lc.yaml": f"{RULES}include: [locales/*.json]\nexclude: [old/]\n"})
    assert files_found(capsys, ".", "old/a.md") == ["a.md", "locales/en.json"]


def test_the_nearest_rules_apply_and_the_command_line_adds_to_them(project, capsys):
    project({"a.md": OLD, "b/a.md": OLD, "b/.g2lc.yaml": "glossary: ../terms.csv\n", "terms.csv": "server,host\n"})
    assert files_found(capsys, ".") == ["a.md"]
    assert files_found(capsys, ".", "--avoid", "edit") == ["a.md", "b/a.md"]
    assert files_found(capsys, ".", "--rules", "b/.g2lc.yaml") == []


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("", "there are no rules"),
        ("glosary: {a: b}", "unknown key 'glosary'"),
        ("rules: [os.system]", "unknown key 'rules'"),
        ("glossary: missing.csv", "missing.csv"),
        ("avoid: [a\n", ".g2lc.yaml"),
        ("avoid: [allowlist]\nglossary: {whitelist: allowlist}", "conflicts"),
    ],
)
def test_rules_that_cannot_be_used_are_refused(project, capsys, rules, message):
    project({"a.md": OLD, ".g2lc.yaml": rules})
    assert main(["fix", "a.md"]) == 2
    assert message in capsys.readouterr().err and text("a.md") == OLD


@needs_git
def test_git_takes_the_patch(project, no_model, capfdbinary):
    files = {"a b.md": OLD.strip(), "é.md": f"\ufeffOne.\r\n\r\n{OLD.strip()}\r\n", "d/c.txt": f"x\fy\n{OLD}"}
    project(files)
    assert main(["fix", ".", "--diff"]) == 1
    assert {name: text(name) for name in files} == files
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=capfdbinary.readouterr().out, check=True)
    assert {name: text(name) for name in files} == {name: old.replace("white", "allow") for name, old in files.items()}
    assert main(["fix", ".", "--diff"]) == main(["check", "."]) == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_keeps_its_encoding_line_ends_mode_and_link(project, no_model, encoding):
    old = f"Café\r\n\n{OLD}"
    project({"real/a.md": old.encode(encoding), "clean.md": NEW})
    Path("real/a.md").chmod(0o640)
    Path("a.md").symlink_to("real/a.md")
    untouched = Path("clean.md").stat()
    assert main(["fix", "a.md", "clean.md"]) == 0
    assert Path("real/a.md").read_bytes() == old.replace("white", "allow").encode(encoding)
    assert Path("a.md").is_symlink() and Path("a.md").stat().st_mode & 0o777 == 0o640
    assert Path("clean.md").stat().st_ino == untouched.st_ino and len([*Path("real").iterdir()]) == 1


def test_a_file_that_changed_meanwhile_is_left_alone(project, no_model, monkeypatch, capsys):
    project({"a.md": OLD, "b.md": OLD})
    mend = Mender.mend
    monkeypatch.setattr(Mender, "mend", lambda *given: project({"a.md": "Saved just now.\n"}) or mend(*given))
    assert main(["fix", "."]) == 1
    assert (text("a.md"), text("b.md")) == ("Saved just now.\n", NEW)
    assert "a.md is left alone: it has changed meanwhile" in capsys.readouterr().err


def test_one_bad_file_stops_no_other(project, no_model, capsys):
    project({"a.json": '{"a": "whitelist",\n', "b.md": b"\x00\x01\xff\x00\x02", "c.adoc": OLD, "d.md": OLD})
    assert main(["fix", "a.json", "b.md", "d.md"]) == 1
    assert text("d.md") == NEW
    project({"d.md": OLD})
    assert main(["fix", "c.adoc", "missing.md", "d.md"]) == 2
    assert (text("c.adoc"), text("d.md")) == (OLD, NEW)
    told = capsys.readouterr().err
    for part in ("a.json: line", "b.md", "no parser for .adoc", "no file missing.md"):
        assert part in told


def test_links_follow_a_heading_within_the_run_or_it_stays(project, no_model, capsys):
    page, link = f"# The whitelist\n\n{OLD}", "[See](docs/a.md#the-whitelist), [not](b.md#the-whitelist)\n"
    project({"docs/a.md": page, "index.md": link, "b.md": "Nothing.\n"})
    assert main(["fix", "docs"]) == 1
    assert (text("docs/a.md"), text("index.md")) == (f"# The whitelist\n\n{NEW}", link)
    assert "a.md:1:7: 'whitelist' is not fixed: a link in index.md" in capsys.readouterr().err
    assert main(["fix", "."]) == 0
    assert (text("docs/a.md"), text("index.md")) == (f"# The allowlist\n\n{NEW}", link.replace("white", "allow", 1))


def test_another_sense_is_skipped_and_only_a_check_of_senses_drops_it(project, script, capsys):
    project({"a.md": "The firm made a firm offer.\n", ".g2lc.yaml": "glossary: {firm: company}"})
    script.good, model = ["The company made a firm offer."], ["--generator", script.folder]
    assert main(["fix", ".", *model]) == 0
    assert text("a.md") == "The company made a firm offer.\n"
    assert "a.md:1:20: 'firm' is skipped: another sense" in capsys.readouterr().err
    check = ["check", ".", "--no-baseline"]
    assert (main(check), main([*check, "--sense", *model])) == (1, 0)


@pytest.mark.parametrize("table", ["term,replacement,always\nfirm,solid,yes\n", "Always,use,avoid\nx,solid,firm\n"])
def test_a_term_that_must_always_go_is_not_asked_about(project, no_model, table):
    project({"a.md": "A firm offer.\n", "terms.csv": table})
    assert main(["fix", "a.md", "--glossary", "terms.csv"]) == 0
    assert text("a.md") == "A solid offer.\n"


def test_a_word_that_can_simply_go_costs_one_look(project, script):
    project({"a.md": "Simply run *it*. It is a very old dog.\n"})
    script.good = ["Run it.", "It is an old dog."]
    assert main(["fix", "a.md", "--avoid", "simply", "very", "--generator", script.folder]) == 0
    assert text("a.md") == "Run *it*. It is an old dog.\n"
    assert (script.judged, script.prompts) == (script.good, [])


def test_a_ban_is_searched_in_its_sentence_and_one_that_fails_stops_no_other(project, script, offline, quick, capsys):
    project({"a.md": f"# Pets\n\nThe old dog sees `x`. The cat is old.\n\n{OLD}"})
    script.answers = script.good = ["The cat is big."]
    assert main(["fix", "a.md", "--avoid", "old", "--generator", script.folder, "--config", str(quick)]) == 1
    assert text("a.md") == f"# Pets\n\nThe old dog sees `x`. The cat is big.\n\n{NEW}"
    assert "a.md:3:5: 'old' is not fixed" in capsys.readouterr().err


def test_without_its_model_it_mends_what_needs_none(project, capsys):
    project({"a.md": f"The firm.\n\n{OLD}", "terms.csv": "firm,company\n"})
    assert main(["fix", "a.md", "--glossary", "terms.csv", "--generator", "./missing"]) == 1
    assert text("a.md") == f"The firm.\n\n{NEW}"
    assert "'firm' is not fixed: it takes the model" in capsys.readouterr().err


def test_the_hooks_run_our_commands(project, no_model):
    project({"a.md": OLD})
    declared = yaml.safe_load(text(ROOT / ".pre-commit-hooks.yaml"))
    assert {hook["language"] for hook in declared} == {"system"}  # any other would install PyTorch again
    hooks = {hook["id"]: hook["entry"].split()[1:] for hook in declared}
    assert [main([*hooks[name], "a.md"]) for name in ("g2lc-check", "g2lc-fix", "g2lc-check")] == [1, 0, 0]


def test_an_ignore_comment_excuses_only_the_term_that_it_names(project, no_model, capsys):
    page = "<!-- g2lc: ignore whitelist, simply -->\nSimply ask an employee about whitelists.\n\n" + OLD
    project({"a.md": page, "terms.csv": "term,replacement,always\nemployee,team member,yes\n"})
    rules = ["a.md", "--glossary", "terms.csv", "--avoid", "simply"]
    assert main(["check", *rules, "--format", "json"]) == 1
    assert [(one["line"], one["text"]) for one in json.loads(capsys.readouterr().out)] == [
        (2, "employee"),
        (4, "whitelist"),
    ]
    fixed = page.replace("an employee", "a team member").replace(OLD, NEW)
    assert main(["revise", "--input", *rules, "--glossary", "always.csv"]) == 0
    assert capsys.readouterr().out == fixed
    assert (main(["fix", *rules]), main(["check", *rules])) == (0, 0)
    assert text("a.md") == fixed


def test_an_excused_ban_stays_while_the_same_ban_is_searched_elsewhere(project, script, offline, quick, capsys):
    page = "<!-- g2lc: ignore old -->\nThe dog is old.\n\nThe cat is old.\n"
    project({"a.md": page})
    script.answers = script.good = ["The cat is big."]
    options = ["a.md", "--avoid", "old", "--config", str(quick)]
    fixed = page.replace("cat is old", "cat is big")
    assert main(["revise", "--input", *options]) == 0
    assert capsys.readouterr().out == fixed
    script.used.clear()
    assert main(["fix", *options]) == 0
    assert text("a.md") == fixed
