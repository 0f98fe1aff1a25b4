import subprocess
import sys

import numba
import numpy as np
import pytest

from training.runtime import compiled

STEP = "from training.runtime.compiled import inline\n@inline\ndef step(): return {}\n"
CALLER = """from step import step
from training.runtime.compiled import kernel
@kernel
def call(): return step()
print(call())
"""


def test_a_kernel_compiles_once_and_again_when_a_step_in_another_file_changes(tmp_path):
    def run(value):
        (tmp_path / "step.py").write_text(STEP.format(value))
        result = subprocess.run([sys.executable, "-B", "caller.py"], capture_output=True, text=True, check=True)
        return int(result.stdout), "Compiling kernels" in result.stderr

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(1), run(1), run(22)] == [(1, True), (1, False), (22, True)]


def test_a_kernel_that_allocates_is_refused_since_it_could_not_be_loaded_again():
    with pytest.raises(numba.core.errors.NumbaError, match="NRT"):
        compiled.kernel(lambda count: np.zeros(count).sum())(3)


def test_a_users_own_function_compiles_without_our_notice(monkeypatch):
    monkeypatch.setattr(compiled.log, "warning", pytest.fail)
    monkeypatch.setattr(compiled.log, "info", pytest.fail)
    assert numba.njit(lambda number: number + 1)(1) == 2
