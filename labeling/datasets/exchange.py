"""A dataset as one table that another database can take in, with the same digest."""

import pandas as pd
import sqlalchemy as sa

from db.errors import MobiusError
from labeling.datasets.frozen import Dataset, amended, check_name, digest_of, save
from labeling.datasets.overlap import account_ids
from labeling.datasets.pairing import COLUMNS
from labeling.identities import tombstones

REQUIRED = [*COLUMNS, "dataset", "seed"]
INTEGERS = ["label", "identity", "candidate_identity"]
NUMBER = r"[0-9]{1,9}"
FORMS = {
    "candidate": (r"[^|]{1,100}", "a username of at most 100 characters"),
    "priors": (r"[^|]{1,100}(\|[^|]{1,100})*", "usernames joined by |"),
    "label": ("[01]", "0 or 1"),
    "side": ("train|test", "train or test"),
    "identity": (NUMBER, "a whole number"),
    "candidate_identity": (NUMBER, "a whole number"),
    "site": (".+", "a site"),
    "account": (r"[^|]+:[^|]+", "site:handle"),
    "prior_accounts": (r"[^|]+:[^|]+(\|[^|]+:[^|]+)*", "accounts joined by |"),
    "seed": ("[0-9]{1,10}", "a whole number"),
}
REMEDY = "Export the dataset again with: mobius dataset export"


def exported(dataset: Dataset) -> pd.DataFrame:
    """The pairs, each with the dataset's name, its seed and the start of its digest."""
    return dataset.pairs.assign(dataset=dataset.name, seed=dataset.seed, digest=_short(dataset.digest))


def imported(table: pd.DataFrame, file: str, name: str | None = None) -> Dataset:
    """The dataset in an exported table of text, indexed by row number. Its rows may be in any order."""
    if table.empty:
        raise MobiusError(f"{file} holds no pairs. {REMEDY}")

    def refuse(faulty: "pd.Series[bool]", fault: str) -> None:
        if faulty.any():
            raise MobiusError(f"{file}, row {faulty.idxmax()}: {fault}. {REMEDY}")

    table = table.assign(**{column: _tidy(table[column], column in [*INTEGERS, "seed"]) for column in table.columns})
    for column, (form, meaning) in FORMS.items():
        refuse(~table[column].str.fullmatch(f"(?:{form})"), f"{column} must be {meaning}")
    refuse(table["seed"].astype("int64") >= 2**31, "the seed is too large")
    pairs = table[COLUMNS].astype(dict.fromkeys(INTEGERS, "int64"))
    labels = pairs.groupby("prior_accounts")["label"]
    refuse((labels.transform("size") != 2) | (labels.transform("sum") != 1), "its partner is missing or repeated")
    refuse(
        (pairs["identity"] == pairs["candidate_identity"]) != (pairs["label"] == 1), "its label and identities differ"
    )
    sides = pd.concat([pairs.set_axis(pairs[column])["side"] for column in ("identity", "candidate_identity")])
    on_both = sides.index[sides.groupby(level=0).transform("nunique") > 1]
    refuse(pairs["identity"].isin(on_both) | pairs["candidate_identity"].isin(on_both), "an identity is on both sides")

    own_account = pairs["account"].where(pairs["label"] == 1, "").groupby(pairs["prior_accounts"]).transform("max")
    ordered = pairs.assign(own=own_account).sort_values(["identity", "own", "label"], ascending=[True, True, False])
    pairs = ordered[COLUMNS].reset_index(drop=True)
    check_name(name := name or table["dataset"].iloc[0])
    test_share = (pairs.drop_duplicates("identity")["side"] == "test").mean()
    digest = digest_of(pairs)
    if "digest" in table and table["digest"].iloc[0] != _short(digest):
        raise MobiusError(
            f"{file} no longer holds the pairs that were exported; a spreadsheet may have turned 007 into 7. "
            "Export it again or, if you changed it on purpose, remove the column digest."
        )
    return Dataset(name, digest, int(table["seed"].iloc[0]), None, pairs, round(float(test_share), 3))


def take_in(connection: sa.Connection, dataset: Dataset) -> Dataset:
    """Store an imported dataset, amended if it holds someone whom this database has forgotten."""
    if forgotten := tombstones.buried(connection, account_ids(dataset.pairs)):
        dataset = amended(dataset, forgotten)
    save(connection, dataset)
    return dataset


def _tidy(cells: "pd.Series[str]", whole_numbers: bool) -> "pd.Series[str]":
    """Undo what other programs do to a table without meaning to change it."""
    cells = cells.str.strip()
    if whole_numbers:
        return cells.str.replace(r"\.0+$", "", regex=True)
    return cells if cells.str.isascii().all() else cells.str.normalize("NFC")


def _short(digest: str) -> str:
    return f"sha256:{digest[:12]}"
