import sys
from dataclasses import replace

import astropy.units as u
import h5py
import numpy as np
import pynbody
import pytest
import yt

import kickdrift

PHYSICAL = "Msun,pc,km/s"


@pytest.fixture(params=[PHYSICAL, "nbody"])
def path(request, tmp_path, plummer_arrays):
    """All on one side of the origin and in one plane, which yt cannot read without a box."""
    mass, position, velocity = plummer_arrays(40)
    position = np.abs(position) * [1, 1, 0]
    return kickdrift.write_snapshot(
        tmp_path / "stars.hdf5", mass, position, velocity, units=request.param, time=3
    )


def test_to_yt_agrees_with_yts_own_reading_of_the_file(path):
    with h5py.File(path) as file:
        theirs = yt.load(path, bounding_box=file["Header"].attrs["BoundingBox"])
    stars = kickdrift.load(path)
    ours = stars.to_yt()
    for name in ("index", "mass", "position", "velocity"):
        found, expected = (ds.all_data()["PartType4", f"particle_{name}"] for ds in (ours, theirs))
        np.testing.assert_allclose(found.in_cgs().d, expected.in_cgs().d, rtol=1e-12)
    assert ours.current_time.to_value("s") == pytest.approx(theirs.current_time.to_value("s"))
    inside = ours.sphere([0, 0, 0], (1, "code_length"))["PartType4", "particle_index"]
    assert sorted(inside) == np.flatnonzero(np.linalg.norm(stars.position, axis=1) < 1).tolist()


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
def test_to_pynbody_agrees_with_pynbodys_own_reading_of_the_file(path):
    ours, theirs = kickdrift.load(path).to_pynbody(), pynbody.load(str(path))
    # pynbody's Msol is 5e-6 heavier than the file's.
    for name, unit in {"pos": "cm", "vel": "cm s^-1", "mass": "g"}.items():
        np.testing.assert_allclose(ours[name].in_units(unit), theirs[name].in_units(unit), 1e-5)
    assert ours["iord"].tolist() == theirs["iord"].tolist()
    times = [each.properties["time"].in_units("s") for each in (ours, theirs)]
    assert times[0] == pytest.approx(times[1], rel=1e-4)


def test_pandas_and_astropy_hold_the_stars_with_their_units(path):
    stars = kickdrift.load(path)[5:]
    frame, table = stars.to_pandas(), stars.to_astropy()
    assert frame.loc[7, ["mass", "y", "vz"]].tolist() == [
        stars.mass[2],
        stars.position[2, 1],
        stars.velocity[2, 2],
    ]
    speed = u.km / u.s if stars.units.physical else u.one
    np.testing.assert_array_equal(table["velocity"].to_value(speed), stars.velocity)


def test_quantities_are_converted_on_writing(snapshot_of):
    stars = snapshot_of(
        1 * u.Msun, [[1, 0, 0]] * u.kpc, [[0, 1, 0]] * u.pc / u.Myr, PHYSICAL, time=1 * u.Gyr
    )
    found = [stars.position[0, 0], stars.velocity[0, 1], stars.time]
    assert found == pytest.approx([1000, 1 / 1.022712165, 1000], rel=1e-9)


@pytest.mark.parametrize("turn", [np.eye(3), [[0.6, 0.8, 0], [-0.8, 0.6, 0], [0, 0, 1]]])
def test_pal_5_is_where_galpy_has_it_in_the_sky_wherever_the_sun_is(snapshot_of, turn):
    stars = snapshot_of(
        1,
        np.zeros((1, 3)),
        np.zeros((1, 3)),
        PHYSICAL,
        origin=np.dot(turn, [7319.65, 223.65, 15725.01]),
        origin_velocity=np.dot(turn, [-47.48451, -163.28448, -11.85013]),
    )
    with pytest.raises(kickdrift.InputError, match="no place in the sky"):
        stars.to_skycoord()
    sun = {"sun": [-8000, 0, 20.8], "sun_velocity": [11.1, 232.24, 7.25]}
    sky = replace(stars, **{name: np.dot(turn, value) for name, value in sun.items()}).to_skycoord()
    found = [sky.ra.deg, sky.dec.deg, sky.distance.kpc, sky.pm_ra_cosdec.value, sky.pm_dec.value]
    assert np.ravel(found) == pytest.approx([229.019, -0.121, 21.94, -2.7298, -2.654], abs=2e-4)
    assert sky.radial_velocity.to_value(u.km / u.s) == pytest.approx([-58.61], abs=2e-3)


def test_a_missing_library_is_named_with_its_install_line(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ModuleNotFoundError, match="pip install pandas"):
        kickdrift.load(path).to_pandas()


@pytest.mark.usefixtures("with_executable")
@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
def test_a_run_keeps_64_bit_ids_and_its_softening_for_every_reader(tmp_path, plummer_arrays):
    ids = [3_100_000_000_000_000_001 + k for k in range(39)] + [2**64 - 1]
    start = kickdrift.write_snapshot(
        tmp_path / "a.hdf5", *plummer_arrays(40), units=PHYSICAL, ids=ids
    )
    scenario = {
        "cluster": {"model": "file", "path": start},
        "gravity": {"softening": "0.25 pc"},
        "run": {"end": "0.1 Myr"},
    }
    run = kickdrift.run(scenario, tmp_path / "run")
    path = run.path / "snapshot_00001.hdf5"
    assert run[1].ids.tolist() == run[1].to_pandas().index.tolist() == ids
    np.testing.assert_array_equal(run.track(ids[1]).position[1], run[1].position[1])
    theirs = pynbody.load(str(path))
    assert theirs["iord"].tolist() == run[1].to_pynbody()["iord"].tolist() == ids
    np.testing.assert_allclose(theirs["eps"].in_units("pc"), 0.25, 1e-6)
    for dataset in (yt.load(start), yt.load(path), run[1].to_yt()):
        high, low = (
            dataset.all_data()["PartType4", f"ParticleIDs{half}"] for half in ("High", "Low")
        )
        assert sorted(int(a) << 32 | int(b) for a, b in zip(high, low, strict=True)) == ids


@pytest.mark.usefixtures("with_executable")
def test_an_earlier_snapshot_is_seen_from_where_the_sun_was_then():
    """A star that shares the Sun's orbit, but for 1 pc, stays near it."""
    star = {"model": "stars", "units": "Msun,pc,km/s", "stars": [[1, 0, 0, 0, 0, 0, 0]]}
    star["orbit"] = {
        "position": ["-8000 pc", "1 pc", "20.8 pc"],
        "velocity": ["11.1 km/s", "232.24 km/s", "7.25 km/s"],
        "rewind": "50 Myr",
    }
    stars = kickdrift.init({"cluster": star, "field": {"kind": "mw2014"}})
    assert stars.time == -50 and np.linalg.norm(stars.origin - stars.sun) > 9000
    assert stars.to_skycoord().distance.to_value("pc") < 5
