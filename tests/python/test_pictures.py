import json
import re
import shutil
import subprocess
from dataclasses import replace

import h5py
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
        (plot.lagrangian_radii, "bound_lagrangian_radius_1", "radii of members [pc]"),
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
    page = np.asarray(Image.open(capsys.readouterr().out.strip()).convert("L"))
    assert 0.2 < np.mean(page < 40) < 0.6  # Two dark pictures of the stars, over the graphs.
    panels = plot.summary(galactic_run).axes
    (bound,) = (ax for ax in panels if ax.get_ylabel().startswith("bound mass"))
    assert np.array_equal(bound.lines[0].get_ydata(), galactic_run.diagnostics["bound_mass"])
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
        assert re.fullmatch(f"kickdrift: error: .*{message}.*\n", capsys.readouterr().err)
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


def test_the_light_style_has_true_scales_and_the_jacobi_circle(galactic_run, ax):
    stars = galactic_run[-1]
    plot.cluster(stars, ax, half_width=20, style="light", run=galactic_run)
    assert ax.get_facecolor() == (1, 1, 1, 1)
    assert ax.patches[0].radius == galactic_run.diagnostics["jacobi_radius"][-1]
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    sun = names.index(r"1 M$_\odot$")
    nearest = np.abs(np.sort(stars.mass[:600]) - 1).argmin()
    area = ax.get_legend().get_lines()[sun].get_markersize() ** 2
    assert area == pytest.approx(ax.collections[0].get_sizes()[nearest], rel=0.05)
    assert names[-1] == "Jacobi radius"
    assert ax.images[0].get_array().mean() * 40**2 == pytest.approx(stars.mass.sum(), rel=0.05)
    assert ax.images[0].colorbar.ax.get_ylabel() == r"surface density [M$_\odot$ pc$^{-2}$]"


def test_a_component_is_in_the_legend_whatever_its_name(galactic_run, ax):
    stars = galactic_run[0]
    plot.cluster(replace(stars, component=np.where(stars.mass < 10, "stars", "_a")), ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a"]


@pytest.mark.parametrize("draw", [plot.cluster, plot.tails])
def test_no_stars_are_refused_by_name(galactic_run, ax, draw):
    with pytest.raises(kickdrift.InputError, match="no stars"):
        draw(galactic_run[0][:0], ax)


def test_the_summary_follows_the_members_and_the_binaries(galactic_run):
    panels = {ax.get_ylabel(): ax for ax in plot.summary(galactic_run).axes}
    columns = galactic_run.diagnostics
    outermost = panels["radii of members [pc]"].lines[6].get_ydata()
    np.testing.assert_array_equal(outermost, columns["bound_lagrangian_radius_90"])
    np.testing.assert_array_equal(panels["binaries"].lines[0].get_ydata(), columns["binary_count"])


def test_a_run_of_the_first_release_is_summarised(tmp_path, galactic_run):
    run = kickdrift.open_run(shutil.copytree(galactic_run.path, tmp_path / "old"))
    table = run.path / "diagnostics.csv"
    table.write_text(table.read_text().replace("bound_lagrangian", "other"))
    assert "Lagrangian radii [pc]" in [ax.get_ylabel() for ax in plot.summary(run).axes]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("counts", "on_orbit", "style"),
    [
        ((605, 150, 2, 1), True, "light"),
        ((605, 40, 2, 1), False, "dark"),
        ((9, 5, 2, 1), False, "light"),
    ],
)
def test_pictures_follow_a_run_that_loses_all_stars_but_one(
    galactic_run, tmp_path, counts, on_orbit, style
):
    shutil.copy(galactic_run.path / "diagnostics.csv", tmp_path)
    for k, (stars, count) in enumerate(zip(galactic_run, counts, strict=True)):
        left = stars[-count:]
        path = tmp_path / f"snapshot_{k:05}.hdf5"
        labels = {"ids": left.ids, "component": left.component, "origin": left.origin * on_orbit}
        arrays = (left.mass, left.position, left.velocity)
        kickdrift.write_snapshot(path, *arrays, units="Msun,pc,km/s", time=left.time, **labels)
        with h5py.File(path, "r+") as file:
            file["PartType4/Bound"] = left.bound & (count > 1)
    run = kickdrift.open_run(tmp_path)
    figure = plot.summary(run, style=style)
    figure.savefig(tmp_path / "summary.png", dpi=30)
    assert "1 star, 0 bound" in figure.texts[0].get_text()
    plot.movie(run, tmp_path / "a.gif", style=style)
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames == 4
    if counts[0] == 9:
        paths = [line for line in figure.axes[0].lines if line.get_marker() == "."]
        assert [len(line.get_xdata()) for line in paths] == [1, 1, 1, 1, 2, 2, 2, 3, 4]
