"""A slice of scripts/sweep-clusters, whose limit is on counted work and not on time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("first", [1, 9])
def test_random_small_systems_run_and_agree_with_their_own_logs(cli, first):
    line = [sys.executable, ROOT / "scripts/sweep-clusters", f"--first={first}", "--count=8"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    done = subprocess.run(line, capture_output=True, text=True, env=environment)
    assert done.stdout.endswith("8 of 8 cases passed\n"), done.stdout + done.stderr
