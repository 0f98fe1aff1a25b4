import re
import subprocess
import sys
import traceback
from functools import cache
from pathlib import Path

import pytest

from db.engine import upgrade
from mobius import MobiusError, load_model, terminal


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


URLS = [
    "postgresql://ann:hunter2@127.0.0.1:1/mobius",
    "postgresql+psycopg://ann:a b/hunter2@x@127.0.0.1:1/mobius",
    "postgresql://127.0.0.1:1/mobius?password=hunter2",
    "host=127.0.0.1 port=1 password='a hunter2'",
]


@pytest.mark.parametrize(
    "command",
    [
        "score a b --model URL",
        "db backup URL",
        "db restore URL",
        "import URL",
        "models import URL",
        "models export URL --out m",
        "models export starter --out URL",
        "dataset import URL",
        "forget URL --yes",
        "stats URL",
        "URL stats",
    ],
)
def test_a_database_url_in_the_wrong_place_keeps_its_password(mobius, command):
    Path("mobius.db").write_bytes(empty_database())
    for url in URLS:
        result = mobius(*(url if word == "URL" else word for word in command.split()), check=False)
        assert result.returncode
        assert "hunter2" not in result.stdout + result.stderr + str(list(Path().iterdir()))


@cache
def empty_database():
    upgrade("mobius.db")
    return Path("mobius.db").read_bytes()


@pytest.mark.parametrize("source", [str, Path])
def test_no_traceback_of_load_model_holds_a_password(source):
    url = "postgresql://ann:hunter2@a@127.0.0.1:1/mobius"
    with pytest.raises(MobiusError) as caught:
        load_model(source(url))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_an_address_with_a_port_and_a_handle_is_no_password():
    text = "http://127.0.0.1:8000/@ann and mastodon:ann@social.example, in postgresql://db:5432/a, write @ as %40"
    assert str(MobiusError(text)) == text


@pytest.mark.parametrize("closed", [">&-", "2>&- <&-"])
def test_a_closed_stream_is_no_fault(closed):
    Path("mobius.db").write_bytes(empty_database())
    result = subprocess.run(["sh", "-c", f'"$0" -m mobius stats {closed}', sys.executable], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("command", ["dataset show NAME", "forget forum:NAME --yes", "exclude --host NAME.example"])
def test_an_argument_that_is_not_utf8_gets_no_traceback(mobius, database_url, command):
    upgrade(database_url)
    result = mobius("--db", database_url, *command.replace("NAME", "caf\udce9").split(), check=False)
    assert re.fullmatch(r"Error: .*\n", result.stderr)


def test_a_file_that_hides_a_package_is_named():
    Path("training.py").write_text("raise SystemExit('must not run')")
    result = subprocess.run([sys.executable, "-c", "import mobius.hidden_packages"], capture_output=True, text=True)
    assert f"{Path('training.py').resolve()} hides the package 'training'" in result.stderr.splitlines()[-1]
