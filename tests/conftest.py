import os
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def kickdrift_executable():
    built = Path(__file__).parents[1] / "build" / "kickdrift"
    path = Path(os.environ.get("KICKDRIFT_EXECUTABLE", built)).absolute()
    assert path.is_file(), f"{path} is not built; run scripts/test"
    # `kickdrift fit` looks there for the package's part of it.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return path
