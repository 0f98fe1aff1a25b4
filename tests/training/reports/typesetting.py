"""Compiling a document with pdflatex."""

import shutil
import subprocess
from pathlib import Path

import pytest


def typeset(document):
    """The log, without its line breaks. The document must compile."""
    if not shutil.which("pdflatex"):
        pytest.skip("install pdflatex and booktabs (Debian: texlive-latex-recommended) to run this test")
    Path("paper.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
    return result.stdout.replace("\n", "")
