"""Scores that another method gave to a dataset's pairs, its extra negatives or the links between its two lists."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from db.errors import MobiusError
from training.evaluation.metrics import ABOVE_ZERO, Floats, Ranking
from training.evaluation.pairwise.balanced import Scored
from training.text.pair_columns import COLUMNS

SUSPECT_GAP = 3  # standard errors by which a method may do better on its training pairs than on the test


@dataclass(frozen=True)
class OutsideScores:
    """`pairs` has the columns candidate, priors and score; `links` has left_id, right_id and score."""

    name: str
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    links: pd.DataFrame = field(default_factory=pd.DataFrame)

    def on_pairs(self, train: pd.DataFrame, test: pd.DataFrame, negatives: pd.DataFrame) -> tuple[Scored, list[str]]:
        """Its scores in the order of the test pairs, and notes on what it left unscored."""
        scores, notes = self._scores(test), []
        if missing := np.isnan(scores).sum():
            raise MobiusError(
                f"{self.name} has no score for {missing:,} of the {len(test):,} test pairs. "
                "Score every row that `mobius dataset export` writes for it, and keep its text unchanged."
            )
        if not np.isnan(on_train := self._scores(train)).any():
            threshold = Ranking(train["label"], on_train).best_threshold()
            seen, unseen = (
                (found >= threshold) == side["label"] for found, side in ((on_train, train), (scores, test))
            )
            if seen.mean() - unseen.mean() > SUSPECT_GAP * np.hypot(seen.sem(), unseen.sem()):
                notes.append(
                    f"{self.name} gets {seen.mean():.1%} of the training pairs right and {unseen.mean():.1%} of the "
                    "test pairs, so its threshold may be poorly placed. Give out-of-fold scores for the training pairs."
                )
        else:
            threshold = 0.5 if self.pairs["score"].between(0, 1).all() else ABOVE_ZERO
            notes.append(
                f"{self.name} did not score every training pair, so its threshold is {threshold:.1f}, not fitted. "
                "To have it fitted, add out-of-fold scores for them."
            )
        on_negatives = self._scores(negatives)
        if len(negatives) and not np.isnan(on_negatives).any():
            return Scored(self.name, scores, threshold, on_negatives), notes
        notes.append(f"{self.name} did not score every extra negative, so its base rates rest on the test pairs alone.")
        return Scored(self.name, scores, threshold), notes

    def check_ids(self, left: pd.DataFrame, right: pd.DataFrame) -> None:
        """Refuse links between lists other than this dataset's."""
        for column, listed in ("left_id", left), ("right_id", right):
            if len(unknown := self.links[column][~self.links[column].isin(listed["id"])]):
                raise MobiusError(
                    f"{self.name} has the {column} {unknown.iloc[0]!r}, which is not on this dataset's list. "
                    "Link the lists that `mobius dataset export` writes for it with --tasks."
                )

    def on_lists(self, left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
        """Its links as positions in the lists, without those of identities that were left out."""
        links = self.links[["score"]].assign(
            left=pd.Index(left["id"]).get_indexer(pd.Index(self.links["left_id"])),
            right=pd.Index(right["id"]).get_indexer(pd.Index(self.links["right_id"])),
        )
        return links[(links["left"] >= 0) & (links["right"] >= 0)].groupby(["left", "right"], as_index=False).max()

    def _scores(self, wanted: pd.DataFrame) -> Floats:
        """A pair that was scored more than once gets its mean, so that its place in the file tells nothing."""
        scores = self.pairs.groupby(COLUMNS, as_index=False, sort=False)["score"].mean()
        return wanted[COLUMNS].merge(scores, "left", on=COLUMNS)["score"].to_numpy(np.float64)
