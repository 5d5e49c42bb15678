"""Opening and drawing a survey."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import kickdrift
from kickdrift import plot
from kickdrift.plot._command import main


@pytest.fixture(scope="module")
def runs(with_executable, tmp_path_factory):
    scenario = {
        "cluster": {"model": "plummer", "n": 24},
        "escapers": {"remove_beyond": 2},
        "output": {"diagnostics_every": 1, "snapshot_every": 100},
    }
    vary = {"cluster.seed": range(1, 4), "run.end": [10, 20.0]}
    return kickdrift.survey(scenario, tmp_path_factory.mktemp("survey"), vary=vary, quiet=True)


def test_it_is_a_sequence_of_runs_with_their_parameters(runs):
    assert runs.parameters["cluster.seed"].tolist() == [1, 1, 2, 2, 3, 3]
    assert [run[-1].time for run in runs] == runs.parameters["run.end"].tolist() == [10, 20] * 3
    chosen = runs[runs.parameters["cluster.seed"] == 2]
    assert [run.path for run in chosen] == [runs[2].path, runs[np.int64(-3)].path]
    assert repr(chosen).endswith("2 members, 2 finished>")
    with pytest.raises(IndexError):
        runs[6]
    with pytest.raises(kickdrift.InputError, match="not a survey"):
        kickdrift.open_survey(runs[0].path)


def test_diagnostics_are_stacked_and_events_are_joined(runs):
    radius = runs.diagnostics["half_mass_radius"]
    assert runs.times.tolist() == list(range(21)) and radius.shape == (6, 21)
    assert np.array_equal(radius[2, :11], runs[2].diagnostics["half_mass_radius"])
    assert np.isnan(radius[::2, 11:]).all() and np.isfinite(radius[1::2]).all()
    own = runs[3].events
    assert len(own["id"]) > 0
    for name, column in own.items():
        np.testing.assert_array_equal(runs.events[name][runs.events["member"] == 3], column)


@pytest.mark.usefixtures("with_executable")
def test_other_cadences_are_interpolated_and_pending_members_are_empty(tmp_path):
    scenario = {
        "cluster": {"model": "stars", "stars": [[1, 0, 0, 0, 2, 0, 0]]},
        "run": {"end": 1, "integrator": "leapfrog", "dt": 0.01},
    }
    vary = {"output.diagnostics_every": [0.07, 0.3], "output.snapshot_every": [1]}
    with pytest.raises(kickdrift.StoppedEarly):
        kickdrift.survey(scenario, tmp_path, vary=vary, jobs=1, wall_limit="1e-6s")
    begun = kickdrift.open_survey(tmp_path)
    assert begun.status.tolist() == ["unfinished", "pending"] and len(begun[1]) == 0
    assert np.isnan(begun.diagnostics["centre_x"][1]).all() and len(begun.events["member"]) == 0
    runs = kickdrift.survey(scenario, tmp_path, vary=vary)
    assert len(runs.times) == 16
    assert runs.diagnostics["centre_x"] == pytest.approx(np.outer([2, 2], runs.times))


def test_the_plot_has_a_median_and_a_band_for_each_group(runs):
    ax = plot.survey(runs, "half_mass_radius", Figure().subplots(), band=(0, 100))
    long = runs.diagnostics["half_mass_radius"][1::2]
    assert [line.get_label() for line in ax.lines] == ["end = 10.0", "end = 20.0"]
    assert ax.lines[1].get_ydata() == pytest.approx(np.median(long, axis=0))
    heights = ax.collections[1].get_paths()[0].vertices[:, 1]
    assert (heights.min(), heights.max()) == (long.min(), long.max())
    assert main([str(runs.path)]) == 0 and (runs.path / "summary.png").exists()
