import numpy as np
import pytest

from db.engine import open_database, writing
from db.stores import model_store, promotions
from training.store import model_upkeep


@pytest.fixture
def connection(database_url):
    with open_database(database_url, create=True) as engine, writing(engine) as connection:
        yield connection


def add(connection, origin, accounts=()):
    accounts = None if origin == "import" else np.array(accounts, np.int64)
    return model_store.add(connection, b"file", recipe="paper", card={}, origin=origin, accounts=accounts)


def retrain(connection, times):
    for _ in range(times):
        promotions.promote(connection, add(connection, "retrain"), "retrain")
        model_upkeep.prune(connection, keep=2)


def ids(models):
    return [model.id for model in models]


def test_automatic_models_do_not_pile_up_and_the_anchor_stays(connection):
    retrain(connection, 10)
    assert ids(model_store.every(connection)) == [1, 8, 9, 10]
    assert ids(model_upkeep.baselines(connection)) == [10, 1]


def test_the_users_choice_becomes_the_anchor(connection):
    retrain(connection, 4)
    promotions.roll_back(connection)
    assert ids(model_upkeep.baselines(connection)) == [3]
    retrain(connection, 5)
    assert ids(model_upkeep.baselines(connection)) == [9, 3]


def test_forgetting_reaches_only_models_that_were_trained_on_the_accounts(connection):
    for origin, accounts in (("train", [-5, 7]), ("train", [7]), ("import", None), ("train", [-5, 7, 2**62])):
        add(connection, origin, accounts)
    promotions.promote(connection, 4, "user")
    assert model_store.forget(connection, {-5, 2**62 + 1}) == model_store.Forgotten([1], 4, [3])
    assert model_store.accounts_of(connection, 4).tolist() == [7, 2**62]
