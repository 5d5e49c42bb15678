import json
import re
import subprocess
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import kickdrift
from kickdrift import plot
from kickdrift.plot._command import main

matplotlib.use("agg")


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_cluster_is_drawn_about_its_centre_with_components_apart(galactic_run, ax):
    stars = galactic_run[-1]
    assert plot.cluster(stars, ax, plane="zx", half_width=7) is ax
    dots, rings = (collection.get_offsets() for collection in ax.collections)
    assert len(dots) == 600
    np.testing.assert_array_equal(rings, (stars.position - stars.centre)[600:, [2, 0]])
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xlim()) == ("z [pc]", "x [pc]", (-7, 7))
    assert ax.get_legend().get_texts()[0].get_text() == r"\$black\$ holes"


def test_tails_are_drawn_in_the_galaxys_frame_in_kpc(galactic_run, ax):
    stars = galactic_run[-1]
    plot.tails(stars, ax, plane="xy", run=galactic_run)
    escapers = (stars.origin + stars.position)[~stars.bound, :2] / 1000
    np.testing.assert_allclose(ax.collections[0].get_offsets(), escapers)
    centre = stars.galactocentric().centre[:2] / 1000
    np.testing.assert_allclose(ax.lines[0].get_xydata()[-1], centre, atol=1e-4)
    assert ax.get_xlabel() == "x [kpc]"


@pytest.mark.parametrize(
    ("draw", "column", "label"),
    [
        (plot.energy_error, "energy_error", "relative energy error"),
        (plot.bound_mass, "bound_mass", r"bound mass [M$_\odot$]"),
        (plot.lagrangian_radii, "lagrangian_radius_1", "Lagrangian radii [pc]"),
    ],
)
def test_histories_show_their_columns_against_myr(galactic_run, ax, draw, column, label):
    draw(galactic_run, ax)
    columns = galactic_run.diagnostics
    expected = np.column_stack([columns["time_myr"], np.abs(columns[column])])
    np.testing.assert_array_equal(np.nan_to_num(ax.lines[0].get_xydata()), expected)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("time [Myr]", label)


def test_a_profile_is_labelled_in_the_snapshots_units(snapshot_of, plummer_arrays, ax):
    for units, label in {"nbody": "N-body units", "Msun,pc,km/s": r"M$_\odot$ pc$^{-2}$"}.items():
        profile = kickdrift.surface_density_profile(snapshot_of(*plummer_arrays(500), units), 5)
        plot.profile(profile, ax)
        np.testing.assert_array_equal(ax.lines[-1].get_ydata(), profile.values)
        assert ax.get_ylabel() == f"surface density [{label}]"


def test_the_command_draws_a_page_and_a_frame_for_each_snapshot(galactic_run, tmp_path, capsys):
    assert main([str(galactic_run.path)]) == 0
    assert Image.open(capsys.readouterr().out.strip()).size == (1725, 1320)
    assert main([str(galactic_run.path), "--movie", "-o", str(tmp_path / "a.gif")]) == 0
    assert Image.open(tmp_path / "a.gif").n_frames == len(galactic_run) == 4


@pytest.mark.usefixtures("with_executable")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["oscillator", "figure-eight"])
def test_a_few_bodies_are_summarised_by_their_paths(tmp_path, name):
    run = kickdrift.run(name, tmp_path / "run", settings={"run.end": 1})
    figure = plot.summary(run)
    figure.savefig(tmp_path / "summary.png")
    np.testing.assert_array_equal(
        figure.axes[0].lines[0].get_xydata(), run.track(0).position[:, :2]
    )


def test_the_command_refuses_bad_paths_in_one_line_and_harms_nothing(
    galactic_run, tmp_path, capsys
):
    folder, snapshot = str(galactic_run.path), galactic_run.path / "snapshot_00000.hdf5"
    before = snapshot.read_bytes()
    for arguments, message in [
        ([str(tmp_path / "missing")], "does not exist"),
        ([str(tmp_path)], "not a run's folder"),
        ([folder, "-o", str(snapshot)], "must end in"),
        ([folder, "--movie", "-o", str(snapshot)], "must end in"),
        ([folder, "-o", str(tmp_path / "no/a.png")], "there is no folder"),
    ]:
        assert main(arguments) == 2
        assert re.fullmatch(f"kickdrift-plot: error: .*{message}.*\n", capsys.readouterr().err)
    assert snapshot.read_bytes() == before


def test_the_benchmarks_own_report_is_drawn(kickdrift_executable, tmp_path, ax):
    report = tmp_path / "speed.json"
    flags = ["--json", "--n", "64,128", "--precision", "double", "--integrator", "leapfrog"]
    report.write_bytes(subprocess.check_output([kickdrift_executable, "bench", *flags]))
    plot.benchmark(report, ax)
    rows = json.loads(report.read_text())["rows"]
    drawn = {tuple(point) for line in ax.lines for point in line.get_xydata()}
    assert drawn == {(row["n"], row["interactions_per_second"]["median"]) for row in rows}
    assert main([str(report)]) == 0
    report.write_text("[]")
    assert main([str(report)]) == 2


@pytest.mark.usefixtures("with_executable")
def test_the_tutorial_runs_and_its_heavy_stars_sink(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    light, _, heavy = np.mean(names["radii"][-5:], axis=0) / names["radii"][0]
    assert heavy < 0.8 < 1 < light
    assert (tmp_path / "segregation.png").exists()
