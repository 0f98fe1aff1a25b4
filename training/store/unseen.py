"""The test pairs that a stored model has never learned from."""

from collections.abc import Sequence

import pandas as pd
import sqlalchemy as sa

from db.engine import reading
from db.stores import model_store
from labeling.datasets.overlap import without_accounts


def unseen_pairs(engine: sa.Engine, model_ids: Sequence[int], pairs: pd.DataFrame) -> pd.DataFrame | None:
    """The test side of a dataset's pairs, less the identities that hold an account those models were trained on.

    None if that is unknown, as it is for an imported model.
    """
    test = pairs[pairs["side"] == "test"]
    with reading(engine) as connection:
        for model_id in model_ids:
            if (accounts := model_store.accounts_of(connection, model_id)) is None:
                return None
            test = without_accounts(test, accounts)
    return test
