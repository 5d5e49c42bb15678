import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def kickdrift_executable():
    built = Path(__file__).parents[1] / "build" / "kickdrift"
    path = Path(os.environ.get("KICKDRIFT_EXECUTABLE", built)).absolute()
    assert path.is_file(), f"{path} is not built; run scripts/test"
    return path
