"""Programs that follow the manual of 0.2.0, on fewer stars. They keep working, unless CHANGELOG.md
names the change and its upgrade step; only then is a line here changed."""

import json
import os
import subprocess

import numpy as np
import pytest
from matplotlib.figure import Figure

import kickdrift
import kickdrift.plot

SHELL = """
kickdrift --version
kickdrift scenarios king > mine.toml
kickdrift run mine.toml -o runs/mine --set cluster.n=40 --set "run.end=1 Myr" --threads 1 \\
    --backend cpu --wall-limit 1h --checkpoint-every 5min --overwrite --quiet
kickdrift resume runs/mine --set "run.end=2 Myr" --threads 1
kickdrift resume runs/mine --from 4 -o runs/soft --set "gravity.softening=0.1 pc"
kickdrift survey plummer --vary cluster.seed=1..2 --set cluster.n=20 --set run.end=0.1 --jobs 1
kickdrift init king -o stars.csv --set cluster.n=30 --exact --galactocentric
kickdrift convert stars.csv stars.hdf5 --units Msun,pc,km/s
kickdrift-import stars.csv -o imported.hdf5 --units Msun,pc,km/s --drop-incomplete --overwrite
kickdrift-plot imported.hdf5 -o stars.png --style light
kickdrift info runs/mine --json > info.json
"""


@pytest.fixture(autouse=True)
def folder(kickdrift_executable, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    monkeypatch.setenv("PATH", str(kickdrift_executable.parent), prepend=os.pathsep)


def test_a_shell_script(tmp_path):
    subprocess.run(["bash", "-ec", SHELL], check=True)
    info = json.loads((tmp_path / "info.json").read_text())
    assert (info["n"], info["time"], info["units"]) == (40, 2, "Msun,pc,km/s")
    assert {"centre", "closest_pair", "relaxation_time", "bound_virial_ratio"} <= set(info)
    assert kickdrift.open_run("runs/soft")[-1].softening == 0.1
    assert list(kickdrift.open_survey("runs/plummer-survey").status) == ["finished"] * 2
    assert kickdrift.load("imported.hdf5").mass == pytest.approx(kickdrift.load("stars.hdf5").mass)
    assert (tmp_path / "stars.png").stat().st_size > 0


def test_a_program_that_runs_measures_and_draws():
    settings = {"cluster.n": 200, "run.end": "0.2 Myr", "output.snapshot_every": "0.1 Myr"}
    kickdrift.run("king", output="king", settings=settings, threads=1, quiet=True)
    run = kickdrift.resume("king", settings={"run.end": "0.3 Myr"})
    branch = kickdrift.resume("king", from_=-2, output="branch")
    stars = run.at(0.3)
    assert np.array_equal(branch[-1].position, stars.position)
    assert np.array_equal(run.track(stars.ids[5]).position[-1], stars.position[5])
    members = stars[stars.bound]
    half_mass = kickdrift.lagrangian_radii(members, [0.5])[0]
    assert half_mass == pytest.approx(run.diagnostics["bound_half_mass_radius"][-1])

    light = stars.mass**3.5
    measures = [
        kickdrift.density_profile(stars, bins=5).values,
        kickdrift.surface_density_profile(stars, 5, plane="xz").values,
        kickdrift.mass_function(stars, 5).counts,
        kickdrift.dispersion_profile(stars, 5).errors,
        kickdrift.projected_dispersion_profile(stars, 5, plane="xy", bodies=False).values,
        kickdrift.anisotropy_profile(stars, 3).centres,
        kickdrift.rotation_profile(stars, 3, axis=[0, 0, 1]).edges,
        kickdrift.half_light_radius(stars, light),
        kickdrift.mass_segregation_ratio(stars, count=5, samples=5, seed=0),
        kickdrift.q_parameter(kickdrift.as_bodies(stars), plane="xy"),
        kickdrift.fit_profile(members, "eff", max_radius=6).core_radius,
        kickdrift.observe(stars, light, distance=100, resolution=0.7, magnitude_limit=18).distance,
    ]
    assert all(np.all(np.asarray(each) > 0) for each in measures)
    assert len(kickdrift.find_binaries(stars).period) == run.diagnostics["binary_count"][-1]

    ax = Figure().subplots()
    kickdrift.plot.bound_mass(run, ax, color="red")
    kickdrift.plot.energy_error(run, ax)
    kickdrift.plot.lagrangian_radii(run, ax, members=True)
    kickdrift.plot.cluster(stars, ax, plane="xy", half_width=5, style="light", run=run)
    assert ax.lines[0].get_color() == "red"


def test_a_program_that_makes_and_edits_its_own_stars():
    mass, position, velocity = [1, 1], [[-1, 0, 0], [1, 0, 0]], [[0, -0.5, 0], [0, 0.5, 0]]
    kickdrift.write_snapshot("mine.hdf5", mass, position, velocity, units="nbody")
    scenario = {"cluster": {"model": "file", "path": "mine.hdf5"}, "run": {"end": 2 * np.pi}}
    assert kickdrift.run(scenario, output="mine")[-1].position[0] == pytest.approx(
        [1, 0, 0], abs=1e-6
    )

    simulation = kickdrift.Simulation(
        mass=mass, position=position, velocity=velocity, units="nbody"
    )
    simulation.advance_to(1)
    (star,) = simulation.add(1, [9, 0, 0], [0, 0, 0])
    simulation.kick([0, 1, 0], ids=star)
    simulation.move([1, 0, 0], ids=star)
    simulation.set_mass(2, ids=star)
    simulation.remove(simulation.stars.ids == star)
    assert list(simulation.events["kind"]) == ["addition", "kick", "move", "mass_change", "removal"]
    simulation.save("saved")
    assert kickdrift.resume("saved", settings={"run.end": 2})[-1].time == 2

    found = kickdrift.scatter([1, 1, 1], 1, 0.5, count=20, seed=1, threads=1)
    assert found.cross_section(np.ones(20, bool))[0] > 0
