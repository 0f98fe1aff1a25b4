import pytest

from training.recipes import model_file


@pytest.fixture(scope="session")
def starter():
    return model_file.load(model_file.STARTER)
