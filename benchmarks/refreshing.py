"""`resolve --previous` on next month's exports, beside resolving them afresh."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.harness import Peer, Row, inputs
from mobius import load_model
from mobius.lists.members.member_list import Hints
from mobius.lists.members.sources import ListFile
from mobius.lists.resolve_job import resolve_files
from mobius.tables import write_table
from training.synthetic.member_lists import member_rows


def resolve(refresh: bool, size: int) -> Callable[[], object]:
    """Three lists, in which a twentieth of the members leave and as many join."""
    rows = member_rows(size // 2, inputs.SEED).query("list < 3")[: size * 21 // 20].reset_index(names="id")
    model = load_model("starter").fitted

    def exports(month: str, part: slice) -> list[ListFile]:
        files = [ListFile(f"list{k}", Path(f"{month}-{k}.csv"), Hints("--{}")) for k in range(3)]
        for k, file in enumerate(files):
            write_table(rows[part].query(f"list == {k}")[["id", "username", "name", "email"]], file.path)
        return files

    resolve_files(model, exports("january", slice(size)), Path("january"))
    february = exports("february", slice(size // 20, None))

    def work() -> None:
        shutil.rmtree("february", ignore_errors=True)
        resolve_files(model, february, Path("february"), previous=Path("january") if refresh else None)

    return work


ROWS = [
    Row(
        "refresh",
        "refreshing three lists with --previous",
        sizes=(1_000, 20_000, 200_000),
        unit="members",
        ours={"Python": partial(resolve, True)},
        peers=[Peer("resolving afresh", partial(resolve, False), within=1.5)],
        growth=12,
    )
]
