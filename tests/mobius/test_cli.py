import re
import subprocess
import sys
from pathlib import Path

import pytest

from mobius import terminal


@pytest.mark.parametrize("arguments", [["nope"], ["train"], ["score", "--nope"], ["train", "d", "--seed", "x"]])
def test_wrong_usage_gets_one_line_that_points_to_help(mobius, arguments):
    result = mobius(*arguments, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert re.fullmatch(r"Error: .* See: mobius.* --help\n", result.stderr)


@pytest.mark.parametrize("group", [[], ["dataset"], ["models"], ["db"]])
def test_no_command_gives_help(mobius, group):
    assert mobius(*group).stdout == mobius(*group, "--help").stdout == mobius(*group, "-h").stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [(["stats", "--db", "a.db"], "--db goes before the command"), (["--json", "stats"], "--json goes after")],
)
def test_a_misplaced_option_is_shown_its_place(mobius, arguments, advice):
    assert advice in mobius(*arguments, check=False).stderr


def test_the_shell_completes_spiders(mobius, monkeypatch):
    for name, value in {"_MOBIUS_COMPLETE": "complete_bash", "COMP_WORDS": "mobius crawl d", "COMP_CWORD": "2"}.items():
        monkeypatch.setenv(name, value)
    assert mobius().stdout.split() == ["directory", "discourse"]


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_output_to_a_full_disk_gets_one_line(form):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "mobius", "db", "upgrade", *form]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert re.fullmatch(r"Error: .*the disk is full.*\n", result.stderr)


def test_a_table_in_a_pipe_has_no_trailing_spaces(capsys):
    terminal.say_table(["n", "name"], [[1, "zorblat"], [20, "kel"]])
    assert capsys.readouterr().out == " n  name\n 1  zorblat\n20  kel\n"


def test_version(mobius):
    assert re.fullmatch(r"mobius \d+\.\d+\.\d+\n", mobius("--version").stdout)


def test_text_cannot_steer_the_terminal_or_be_read_as_markup(capsys):
    terminal.say("a\x1b[2J\nb\u202e")
    terminal.say_table(["name"], [["[red]zor[/red] :smile:"]])
    assert capsys.readouterr().out.split() == ["a\\x1b[2J\\nb\\u202e", "name", "[red]zor[/red]", ":smile:"]
