"""Runs the `sh` and `python` blocks of each page, in order, in an empty folder. Other blocks are only shown."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PAGES = [*CHECKOUT.glob("README.md"), *sorted(CHECKOUT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def script(markdown):
    """One shell script. Python blocks with no shell block between them are one program."""
    blocks = [(kind, re.sub(f"(?m)^{indent}", "", code)) for indent, kind, code in BLOCK.findall(markdown)]
    runnable = [block for block in blocks if block[0] in ("sh", "python")]
    steps = []
    for kind, group in itertools.groupby(runnable, key=lambda block: block[0]):
        code = "".join(code for _, code in group)
        steps.append(code if kind == "sh" else f"python - <<'END_OF_PYTHON'\n{code}END_OF_PYTHON\n")
    return "".join(steps)


def run(markdown):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-euxo", "pipefail", "-c", script(markdown)]
    return subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900
    )


def name(page):
    return str(page.relative_to(CHECKOUT))


@pytest.mark.guides
@pytest.mark.parametrize("page", [page for page in PAGES if script(page.read_text(encoding="utf-8"))], ids=name)
def test_the_blocks_of_a_page_run(page):
    result = run(page.read_text(encoding="utf-8"))
    assert result.returncode == 0, result.stdout + result.stderr


def test_blocks_share_a_folder_and_the_first_failure_ends_the_page():
    blocks = [
        ("sh", "mkdir inner && cd inner && echo 6 > number"),
        ("text", "exit 1"),
        ("python", "number = int(open('number').read())"),
        ("python", "print(number * 7)"),
        ("sh", "false | cat"),
        ("sh", "echo too far"),
    ]
    result = run("Prose.\n".join(f"```{kind}\n{code}\n```\n" for kind, code in blocks))
    assert (result.returncode, result.stdout) == (1, "42\n")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_between_pages_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
