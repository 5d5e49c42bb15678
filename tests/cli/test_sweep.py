"""A slice of scripts/sweep-clusters, whose limit is on counted work and not on time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


# In 1 a supernova flings a star from its companion. In 55 two stars touch from the start.
@pytest.mark.parametrize(("first", "count"), [(1, 8), (9, 8), (55, 1)])
def test_random_small_systems_run_and_agree_with_their_own_logs(cli, first, count):
    line = [sys.executable, ROOT / "scripts/sweep-clusters", f"--first={first}", f"--count={count}"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    done = subprocess.run(line, capture_output=True, text=True, env=environment)
    assert done.stdout.endswith(f"{count} of {count} cases passed\n"), done.stdout + done.stderr
