"""Escapers that no longer pull."""

import numpy as np
import pytest
from test_changing_fields import BAR, DISC_ORBIT, MILKY_WAY, G, listed

import kickdrift

DETACHED = {"detach_beyond": "30 pc"}


def with_core(rows, **keys):
    """Round a cluster of 20 stars and 1000 Msun."""
    core = {"model": "plummer", "n": 20, "total_mass": "1000 Msun", "half_mass_radius": "2 pc"}
    stars = kickdrift.Simulation({"cluster": core}).stars
    own = np.column_stack([stars.mass, stars.position, stars.velocity]).tolist()
    return listed(own + rows, **keys)


@pytest.mark.parametrize("softening", [0, "1 pc"])
def test_a_detached_star_feels_the_galaxy_and_the_cluster(cli, evolve, softening):
    rows = [[1e-3, x, y, 5, 0, 0, 0] for x, y in ((60, 20), (-40, 70), (10, -300))]
    scenario = {"cluster": with_core(rows, orbit=DISC_ORBIT), "gravity": {"softening": softening}}
    scenario |= {"field": [MILKY_WAY, BAR | {"growth_start": "3 Myr", "growth_time": "9 Myr"}]}
    scenario |= {"run": {"end": "15 Myr", "integrator": "forward4" if softening else "nested"}}
    whole, detached = evolve(**scenario), evolve(**scenario, escapers=DETACHED)
    assert detached.diagnostics["detached_count"][-1] >= 3
    # The cluster moves the first by 0.1 pc.
    np.testing.assert_allclose(detached[-1].position[20:], whole[-1].position[20:], atol=2e-3)
    errors = [np.abs(run.diagnostics["energy_error"]).max() for run in (whole, detached)]
    assert errors[1] < 2 * errors[0] + 2e-6


def test_it_pulls_no_more_until_it_rejoins(cli):
    scenario = {"cluster": with_core([[5, 60, 4, 0, -5, 0, 0]]), "escapers": DETACHED}
    run = kickdrift.Simulation(scenario)

    def momentum_at(time):
        run.advance_to(time)
        return run.stars.mass[:20] @ run.stars.velocity[:20]

    early, late = momentum_at(1), momentum_at(3)
    assert run.diagnostics["detached_count"] == 1 and np.linalg.norm(late - early) < 1e-6
    assert np.linalg.norm(momentum_at(10) - late) > 0.1
    assert run.diagnostics["detached_count"] == 0
    assert abs(run.diagnostics["energy_error"]) < 1e-5


def test_detached_binaries_merge_explode_and_stay_pairs_as_attached_ones_do(cli, evolve):
    def binary(masses, au, x):
        axis, total = au / 206264.8, sum(masses)
        speed = np.sqrt(G * total / axis)
        shares = (masses[1] / total, -masses[0] / total)
        return [[m, x, s * axis, 0, 2, 0, s * speed] for m, s in zip(masses, shares, strict=True)]

    # Black holes that spiral in, a star that explodes beside another, and a very wide pair.
    rows = binary((30, 30), 0.028, 150) + binary((18, 1), 300, 200) + binary((1, 1), 6e4, 300)
    holes = {"model": "plummer", "n": 40, "total_mass": "2000 Msun", "half_mass_radius": "5 pc"}
    core = kickdrift.Simulation({"cluster": holes}).stars
    rows = np.column_stack([core.mass, core.position, core.velocity]).tolist() + rows
    mass, position, velocity = np.hsplit(np.array(rows), [1, 4])
    types = [14] * 40 + [14, 14, 1, 1, 1, 1]
    stars = {"mass": mass[:, 0], "position": position, "velocity": velocity, "stellar_type": types}
    runs = [
        kickdrift.Simulation({"stellar_evolution": {}} | keys, **stars, units="Msun,pc,km/s")
        for keys in ({}, {"escapers": DETACHED})
    ]
    runs[1].advance_to(2.5)
    assert runs[1].diagnostics["detached_count"] == 4
    for run in runs:
        run.advance_to(14)
        assert abs(run.diagnostics["energy_error"]) < 1e-4
    whole, detached = (run.events["time_myr"][run.events["kind"] == "gw_merger"] for run in runs)
    assert len(whole) == 1 and detached == pytest.approx(whole, rel=1e-3)
    whole, detached = (run.stars[run.stars.ids >= 40] for run in runs)
    assert list(detached.stellar_type) == list(whole.stellar_type) and whole.stellar_type[1] >= 13
    assert detached.mass == pytest.approx(whole.mass, rel=1e-3)
    np.testing.assert_allclose(detached.position[-2:], whole.position[-2:], atol=0.01)


def test_a_tail_is_detached_however_heavy_it_is(cli):
    rows = [[5, 40 + 1.5 * k, 3 * (k % 3), 2 * (k % 4), k / 9, 0, 0] for k in range(100)]
    run = kickdrift.Simulation({"cluster": with_core(rows), "escapers": DETACHED})
    run.advance_to(1)
    assert run.diagnostics["detached_count"] > 90


def test_stars_cannot_be_removed_before_they_are_detached(cli):
    settings = {"escapers.detach_beyond": 9, "escapers.remove_beyond": 5}
    with pytest.raises(kickdrift.InputError, match="would remove those stars first"):
        kickdrift.Simulation("plummer", settings)


def test_no_star_rejoins_a_cluster_that_has_dissolved(evolve):
    cluster = {"model": "plummer", "n": 60, "total_mass": "9 Msun", "half_mass_radius": "4 pc"}
    cluster["orbit"] = {"position": ["-8 kpc", 0, 0], "velocity": [0, "220 km/s", 0]}
    columns = evolve(
        cluster=cluster,
        field={"kind": "mw2014"},
        escapers={"detach_beyond": "15 pc"},
        run={"end": "700 Myr"},
    ).diagnostics
    late = columns["detached_count"][30:]
    assert columns["bound_count"][30:].max() < 6 and late[-1] > 40
    assert np.all(np.diff(late) >= 0)
