"""Choosing, checking and timing the hardware."""

import json

import pytest


def test_check_passes_on_every_back_end(each_backend):
    report = each_backend("check").stdout
    assert "checks passed" in report and "FAILED" not in report
    assert all(f"{precision} forces" in report for precision in ["double", "mixed", "single"])


def test_without_a_gpu_auto_says_why_and_cuda_is_an_error(cli, why_no_gpu):
    if not why_no_gpu:
        pytest.skip("there is a GPU")
    assert why_no_gpu in cli.error("run", "kepler", "--backend=cuda", code=1)
    assert f"no GPU, as {why_no_gpu}" in cli("run", "kepler", "--backend=auto").stderr


def test_a_run_refuses_a_kernel_whose_first_forces_are_wrong(cli, variant):
    broken = type(cli)([variant("planted", "the CUDA Toolkit")])
    assert "first force" in broken.error("run", "plummer", "--set=cluster.n=2400", code=1)
    assert "checks failed" in broken.error("check", "--backend=cuda", code=1)


def test_the_benchmark_reports_rates_that_agree_with_each_other(cli):
    done = cli("bench", "--n=200", "--precision=double,mixed", "--integrator=yoshida4", "--json")
    baseline, *rows = json.loads(done.stdout)["rows"]
    assert [row["precision"] for row in rows] == ["double", "mixed"]
    for row, most_error in zip(rows, [1e-14, 5e-6], strict=True):
        rate = row["interactions_per_second"]["median"]
        assert rate == pytest.approx(3 * 200 * 199 * row["steps_per_second"]["median"])
        assert row["speedup"] == pytest.approx(rate / baseline["interactions_per_second"]["median"])
        assert 0 < row["force_error"] < most_error
    assert "peak unknown" in done.stderr


def test_help_and_version(cli):
    assert cli("--version").stdout.startswith("kickdrift 0.")
    assert "--wall-limit" in cli("run", "--help").stdout
