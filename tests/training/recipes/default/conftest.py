import pytest

from training import model_file


@pytest.fixture(scope="session")
def starter():
    return model_file.load(model_file.STARTER)
