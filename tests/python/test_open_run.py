import numpy as np
import pytest

import kickdrift


def add_snapshot(folder, index, time):
    """Star 5 is at x = time, in a row that changes from one snapshot to the next."""
    order = slice(None, None, 1 if index % 2 else -1)
    position = np.array([[time, 0, 0], [0, 1, 0]])
    kickdrift.write_snapshot(
        folder / f"snapshot_{index:05}.hdf5",
        1,
        position[order],
        2 * position[order],
        ids=[5, 9][order],
        time=time,
        origin=[100, 0, 0],
        units="Msun,pc,km/s",
    )


@pytest.fixture(params=[1, -1], ids=["forwards", "backwards"])
def sign(request):
    return request.param


@pytest.fixture
def run(tmp_path, sign):
    for index in range(5):
        add_snapshot(tmp_path, index, sign * 10.0 * index)
    return kickdrift.open_run(tmp_path)


def test_a_run_is_a_sequence_of_snapshots(run, sign):
    assert [sign * stars.time for stars in run] == [0, 10, 20, 30, 40]
    assert (sign * run[1::2].times).tolist() == [10, 30]
    assert run[-1].time == sign * 40
    with pytest.raises(IndexError, match="has 5"):
        run[5]


def test_at_gives_the_nearest_snapshot_but_none_outside_the_run(run, sign):
    assert [sign * run.at(sign * time).time for time in (0, 4, 6, 30, 40)] == [0, 0, 10, 30, 40]
    for time in (-1, 41, np.nan):
        with pytest.raises(kickdrift.InputError, match="outside the snapshots"):
            run.at(sign * time)


def test_a_track_follows_the_id_and_not_the_row(run):
    track = run.track(5)
    np.testing.assert_array_equal(track.position[:, 0], track.time)
    np.testing.assert_array_equal(track.velocity[:, 0], 2 * run.times)
    np.testing.assert_array_equal(run.track(5, galactocentric=True).position[:, 0], 100 + run.times)
    with pytest.raises(kickdrift.InputError, match="the ID 6"):
        run.track(6)


def test_a_run_that_is_going_grows_and_hides_what_is_half_written(tmp_path):
    table = tmp_path / "diagnostics.csv"
    table.write_text("time_nbody,core_radius\n")
    run = kickdrift.open_run(tmp_path)
    assert len(run) == 0
    assert run.diagnostics["core_radius"].size == 0

    add_snapshot(tmp_path, 0, 0.0)
    (tmp_path / ".snapshot_00001.hdf5.tmp").touch()
    table.write_text("time_nbody,core_radius\n0.10000000000000001,nan\n0.2,0.3")
    assert run[0].time == 0
    assert len(run) == 1
    np.testing.assert_equal(run.diagnostics, {"time_nbody": [0.1], "core_radius": [np.nan]})

    table.write_text("time_nbody,core_radius\n0,1,2\n")
    with pytest.raises(kickdrift.InputError, match="diagnostics.csv is damaged"):
        _ = run.diagnostics


def test_ten_thousand_snapshots_are_opened_unread_and_in_numerical_order(tmp_path):
    for index in range(90_001, 100_000):
        (tmp_path / f"snapshot_{index:05}.hdf5").touch()  # Reading any of them would fail.
    add_snapshot(tmp_path, 100_000, 7.0)
    run = kickdrift.open_run(tmp_path)
    assert len(run) == 10_000
    assert run[-1].time == 7


def test_a_folder_without_a_run_is_refused(tmp_path):
    with pytest.raises(kickdrift.InputError, match="not a run's folder"):
        kickdrift.open_run(tmp_path)
