import re

import pytest

from mobius import terminal


@pytest.mark.parametrize("arguments", [["nope"], ["train"], ["score", "--nope"], ["train", "d", "--seed", "x"]])
def test_wrong_usage_gets_one_line_that_points_to_help(mobius, arguments):
    result = mobius(*arguments, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert re.fullmatch(r"Error: .* See: mobius.* --help\n", result.stderr)


def test_no_arguments_gives_help(mobius):
    assert mobius().stdout == mobius("--help").stdout


def test_version(mobius):
    assert re.fullmatch(r"mobius \d+\.\d+\.\d+\n", mobius("--version").stdout)


def test_text_cannot_steer_the_terminal_or_be_read_as_markup(capsys):
    terminal.say("a\x1b[2J\nb\u202e")
    terminal.say_table(["name"], [["[red]zor[/red] :smile:"]])
    assert capsys.readouterr().out.split() == ["a\\x1b[2J\\nb\\u202e", "name", "[red]zor[/red]", ":smile:"]
