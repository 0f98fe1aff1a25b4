"""Three untidy exports of one invented community, as different systems would write them."""

import datetime
from collections.abc import Sequence
from pathlib import Path
from random import Random

import xlsxwriter

from mobius.tables import whole_file
from training.synthetic import profiles

_GAPS = ("", "N/A", "-", "deleted")
_OLD_FORMS = ("{}", "{}", "{}", "@{}", " {} ", "https://forum.example/u/{}")
_NEW_FORMS = ("{}", "{}", "@{}", "{}#{tag}", "@{}@chat.example")


def write_exports(folder: Path, count: int, seed: int) -> tuple[Path, Path]:
    """Write old-members.xlsx and new-members.xlsx. Of `count` people, about seven in ten are in both.

    The old list has names as on record. The new one has names as members show them, and for a few an address.
    """
    rng = Random(seed)
    old: list[list[object]] = []
    new: list[list[object]] = []
    for number, (_, accounts) in enumerate(profiles(count, seed).groupby("identity"), 1):
        name, usernames = accounts["name"].iloc[0], accounts["username"].tolist()
        rng.shuffle(usernames)
        email, stay = f"member{number}@mail.example", rng.random()
        if stay < 0.85:
            joined = datetime.date(2015, 1, 1) + datetime.timedelta(rng.randrange(3000))
            old.append([f"{number:04}", name, _as_typed(rng, usernames[0], _OLD_FORMS), email, joined])
        if stay > 0.15:
            shown = accounts["display_name"].iloc[1] if rng.random() < 0.6 else ""
            new.append([_as_typed(rng, usernames[1], _NEW_FORMS), shown, email.title() if rng.random() < 0.1 else ""])
    rng.shuffle(new)
    new = [[f"U{5000 + k}", *row] for k, row in enumerate(new)]
    old.insert(len(old) // 2, [])

    paths = folder / "old-members.xlsx", folder / "new-members.xlsx"
    title: list[list[object]] = [["Forum members (invented people)"], []]
    _write(paths[0], "Members", [*title, ["Member No", "Name", "Login", "Email", "Joined"], *old])
    _write(paths[1], "Export", [["user_id", "handle", "name", "contact_email"], *new])
    return paths


def write_contributors(folder: Path, count: int, seed: int) -> Path:
    """Write contributors.txt, as `git shortlog -sne` would. A third of the same people commit, some in two guises."""
    rng, lines = Random(seed), []
    for number, (_, accounts) in enumerate(profiles(count, seed).groupby("identity"), 1):
        name, username = accounts["name"].iloc[0], accounts["username"].iloc[-1]
        noreply = f"{rng.randrange(10**6)}+{username}@users.noreply.github.com"
        guises = [f"{name} <member{number}@mail.example>", f"{name} <{noreply}>", f"{username} <{noreply}>"]
        if rng.random() < 1 / 3:
            lines += [(int(rng.paretovariate(1)), guise) for guise in rng.sample(guises, rng.choice([1, 1, 2]))]
    path = folder / "contributors.txt"
    with whole_file(path) as file:
        file.write_text("".join(f"{commits:6}\t{guise}\n" for commits, guise in sorted(lines, reverse=True)), "utf-8")
    return path


def _as_typed(rng: Random, username: str, forms: Sequence[str]) -> str:
    if rng.random() < 0.02:
        return rng.choice(_GAPS)
    return rng.choice(forms).format(username.title() if rng.random() < 0.3 else username, tag=rng.randrange(1000, 9999))


def _write(path: Path, sheet_name: str, rows: Sequence[Sequence[object]]) -> None:
    options = {"strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with whole_file(path) as temporary, xlsxwriter.Workbook(temporary, options) as book:
        sheet = book.add_worksheet(sheet_name)
        sheet.set_column(0, 4, 26)
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
