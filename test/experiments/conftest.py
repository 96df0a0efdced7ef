import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))


@pytest.fixture(scope="session")
def generated_ntu():
    """The module that writes generated motion in NTU's formats."""
    import generated_ntu

    return generated_ntu
