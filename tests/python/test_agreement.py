"""Where Python and C++ measure the same thing, they must get the same value."""

import numpy as np
import pytest

import kickdrift

PERCENTAGES = (1, 5, 10, 25, 50, 75, 90)


@pytest.fixture(params=[0, -1], ids=["start", "end"])
def moment(request, galactic_run):
    row = {name: column[request.param] for name, column in galactic_run.diagnostics.items()}
    return galactic_run[request.param], row


def test_radii_members_and_energies_are_those_of_the_diagnostics(moment):
    stars, row = moment
    members = stars[stars.bound]
    assert 0 < len(members) < len(stars)
    radii = kickdrift.lagrangian_radii(stars)
    found = {f"lagrangian_radius_{p}": r for p, r in zip(PERCENTAGES, radii, strict=True)} | {
        "time_myr": stars.time,
        "origin_y": stars.origin[1],
        "bound_mass": members.mass.sum(),
        "bound_half_mass_radius": kickdrift.lagrangian_radii(members, 0.5),
        "potential_energy": stars.mass @ stars.potential / 2,
    }
    assert found == pytest.approx({name: row[name] for name in found}, rel=1e-12)


def test_binaries_and_the_dispersion_without_them_are_those_of_the_diagnostics(moment):
    stars, row = moment
    binaries = kickdrift.find_binaries(stars)
    assert len(binaries) == row["binary_count"] > 100
    members = stars[stars.bound]
    (dispersion,) = kickdrift.dispersion_profile(members, [0, np.inf]).values
    assert dispersion == pytest.approx(row["velocity_dispersion"], rel=1e-9)
    bodies = len(members) - np.count_nonzero(stars.bound[binaries.rows[:, 0]])
    kt = members.mass.sum() * dispersion**2 / bodies
    assert binaries.binding_energy.max() / kt == pytest.approx(row["hardest_binary_kt"], rel=1e-9)


@pytest.mark.usefixtures("with_executable")
def test_the_hyades_scenario_ends_on_the_hyades_in_the_sky(tmp_path):
    settings = {"cluster.n": 100, "cluster.orbit.rewind": "50 Myr", "gravity.softening": "0.5 pc"}
    today = kickdrift.run("hyades", tmp_path / "run", settings=settings).at(0)
    sky = today[today.bound].to_skycoord()
    # The members span 5 degrees and 4 pc, so their median is good to about a fifth of that.
    assert np.median(sky.ra.deg) == pytest.approx(66.709, abs=1.5)
    assert np.median(sky.dec.deg) == pytest.approx(16.081, abs=1.5)
    assert np.median(sky.distance.pc) == pytest.approx(47.1, abs=1.5)
    assert np.median(sky.radial_velocity.to_value("km/s")) == pytest.approx(39.264, abs=0.7)
