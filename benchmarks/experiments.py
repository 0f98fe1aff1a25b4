"""How the time of `reproduce` and of a cross-validation grows with the number of identities."""

from benchmarks.harness import Command, Row, inputs, mobius


def prepare(size: int) -> None:
    from mobius import Database

    database = Database("mobius.db")
    database.import_links(inputs.people(size)[["identity", "site", "username"]])
    database.build_dataset("people")


def reproduce(size: int) -> Command:
    prepare(size)
    return mobius("reproduce", "people", "--out", "report")


def folds(size: int) -> Command:
    prepare(size)
    return mobius("evaluate", "--recipe", "paper", "--folds", "5", "--sites", "github,twitter", "--out", "report")


ROWS = [
    Row(job.__name__, work, sizes=(1_000, 10_000, 100_000), unit="identities", ours={"command": job}, growth=12)
    for job, work in ((reproduce, "`mobius reproduce`"), (folds, "`mobius evaluate`, five folds between two sites"))
]
