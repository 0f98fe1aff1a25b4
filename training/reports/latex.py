"""A report's table as LaTeX source, for pdflatex with the package booktabs."""

from anyascii import anyascii

from training.reports.page import Cell, Table

MOST_PLAIN_COLUMNS = 3  # in a wider table, a cell's note goes below it so that the table fits a page
ACCENTED = "àáâäãåçèéêëìíîïñòóôöõøùúûüýßÀÁÂÄÅÇÈÉÊËÍÎÏÑÓÔÖØÚÜ"  # those that LaTeX's default fonts can set
COMMANDS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
# A table that is too wide shrinks, if the document has the package graphicx.
FIT_TO_LINE = r"{\providecommand{\resizebox}[3]{#3}\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
SYMBOLS = {"–": "--", "−": "$-$", "±": r"$\pm$", "×": r"$\times$"}


def tabular(table: Table, comment: str) -> str:
    """The table without a float or a caption, which are the author's to add."""
    stacked = len(table.header) > MOST_PLAIN_COLUMNS
    alignments = ["r" if cell.is_number else "l" for cell in table.rows[0]]

    def source(cell: Cell, alignment: str) -> str:
        if not cell.note:
            return f"{{{escaped(cell.text)}}}"  # in braces, or a bracket could be read as an option of the row before
        text, note = escaped(cell.text), rf"{{\scriptsize {escaped(cell.note)}}}"
        return _lines(text, note, alignment) if stacked and "±" not in cell.note else f"{{{text}}} {note}"

    def heading(title: str, alignment: str) -> str:
        first, _, rest = escaped(title).rpartition(" ")
        return _lines(first, rest, alignment, "b") if first and stacked else f"{{{escaped(title)}}}"

    lines = [
        f"% {escaped(comment)}",
        FIT_TO_LINE,
        rf"\begin{{tabular}}{{@{{}}{''.join(alignments)}@{{}}}}",
        r"\toprule",
        " & ".join(map(heading, table.header, alignments)) + r" \\",
        r"\midrule",
        *(" & ".join(map(source, row, alignments)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}}%",
    ]
    return "\n".join(lines) + "\n"


def escaped(text: str) -> str:
    """Text that LaTeX sets as it reads. Other scripts are transliterated, since pdflatex would stop at them."""
    return "".join(SYMBOLS.get(c) or (c if c in ACCENTED else "".join(map(_ascii, anyascii(c)))) for c in text)


def _ascii(character: str) -> str:
    return COMMANDS.get(character, character if character.isprintable() else " ")


def _lines(upper: str, lower: str, alignment: str, anchor: str = "t") -> str:
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{alignment}@{{}}}}{{{upper}}}\\[-2pt]{{{lower}}}\end{{tabular}}"
