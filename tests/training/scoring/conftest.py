from pathlib import Path

import pytest

from training.recipes import model_file

RELEASE = Path(__file__).parents[2] / "releases" / "0.1.0"
FILES = {"starter": model_file.STARTER, "stored default": RELEASE / "default.mobius", "paper": RELEASE / "paper.mobius"}


@pytest.fixture(scope="session", params=FILES)
def model(request):
    return model_file.load(FILES[request.param])


@pytest.fixture(scope="session")
def starter():
    return model_file.load(model_file.STARTER)
