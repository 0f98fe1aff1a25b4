import pytest

from training.recipes import model_file
from training.synthetic.member_lists import member_rows


@pytest.fixture(scope="session")
def starter():
    return model_file.load(model_file.STARTER)


@pytest.fixture(scope="session")
def rows():
    """The accounts of 800 people. Each list lacks a quarter of those who could be in it."""
    accounts = member_rows(800, 7701)
    return accounts[(accounts["identity"] + accounts["list"]) % 4 != 0].reset_index(drop=True)
