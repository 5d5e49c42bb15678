"""Bars, arms, gas, tidal tensors and friction, held to galpy and to closed forms."""

from pathlib import Path

import astropy.constants
import astropy.units as u
import numpy as np
import pytest
from command import assert_same_run, diagnostics, last_stars, sets, snapshots, write
from scipy import integrate, interpolate

import kickdrift
from kickdrift import _toml

pytestmark = pytest.mark.filterwarnings("ignore:::galpy")

G = astropy.constants.G.to_value("pc km2 / (s2 Msun)")
PC_PER_MYR = (u.km / u.s).to("pc/Myr")
MIRROR = np.array([-1, 1, 1])  # galpy's frame is left-handed.
GALPY_MYR = 8000 / 220 / PC_PER_MYR
GALPY_MASS = 220**2 * 8000 / G

MILKY_WAY = {"kind": "mw2014"}
BAR = {"kind": "bar", "pattern_speed": "40 km/s/kpc", "radius": "3.5 kpc", "strength": 0.02}
GROWING = {"growth_start": "-700 Myr", "growth_time": "900 Myr"}
ARMS = {
    "kind": "spiral_arms",
    "pattern_speed": "22 km/s/kpc",
    "pitch_angle": "14 deg",
    "density": "0.02 Msun/pc3",
    "scale_radius": "7 kpc",
    "scale_height": "180 pc",
    "angle": "40 deg",
}
DISC_ORBIT = {
    "position": ["-7 kpc", "1 kpc", "50 pc"],
    "velocity": ["9 km/s", "205 km/s", "8 km/s"],
}


def galpy_bar():
    from galpy.potential import DehnenBarPotential

    speed, radius = 40 * 8 / 220, 3.5 / 8
    turn = 2 * np.pi / speed * GALPY_MYR
    return DehnenBarPotential(
        omegab=speed, rb=radius, Af=0.02 / 3 / radius**3, tform=-700 / turn, tsteady=900 / turn
    )


def galpy_arms(**more):
    from galpy.potential import SpiralArmsPotential

    sizes = {"Rs": 7 / 8, "H": 0.18 / 8, "omega": 22 * 8 / 220}
    angles = {"alpha": np.radians(14), "phi_ref": np.radians(40)}
    return SpiralArmsPotential(4 * np.pi * 0.02 * 8000**3 / GALPY_MASS, **sizes, **angles, **more)


def galpy_orbit(position, velocity, potential, myr):
    from galpy.orbit import Orbit

    (x, y, z), (vx, vy, vz) = MIRROR * position / 8000, MIRROR * velocity / 220
    r = np.hypot(x, y)
    orbit = Orbit([r, (x * vx + y * vy) / r, (x * vy - y * vx) / r, z, vz, np.arctan2(y, x)])
    end = myr / GALPY_MYR
    orbit.integrate(np.linspace(0, end, 101), potential, method="dop853_c")
    return 8000 * MIRROR * [orbit.x(end), orbit.y(end), orbit.z(end)]


def listed(rows, units="Msun,pc,km/s", **more):
    return {"model": "stars", "stars": rows, "units": units, **more}


@pytest.mark.parametrize("name", ["bar", "arms", "concentrated"])
def test_bar_and_arms_pull_as_in_galpy(evolve, name):
    field, expected = {
        "bar": (BAR | GROWING, galpy_bar()),
        "arms": (ARMS, galpy_arms()),
        "concentrated": (
            ARMS | {"arms": 3, "shape": "concentrated"},
            galpy_arms(N=3, Cs=[8 / (3 * np.pi), 1 / 2, 8 / (15 * np.pi)]),
        ),
    }[name]
    places = np.random.default_rng(1).normal(size=(40, 3)) * [5000, 5000, 300]
    run = evolve(
        cluster=listed([[1e-20, *place, 0, 0, 0] for place in places]),
        field=field,
        run={"integrator": "euler", "start": "-0.125 Gyr", "dt": "2 Myr", "end": "-123 Myr"}
        | {"max_energy_error": np.inf},
    )
    pulls = MIRROR * run[-1].velocity / (2 * PC_PER_MYR) * 8000 / 220**2
    depths = []
    for (x, y, z), pull in zip(MIRROR * places / 8000, pulls, strict=True):
        r = np.hypot(x, y)
        at = {"R": r, "z": z, "phi": np.arctan2(y, x), "t": -125 / GALPY_MYR}
        outward, around = expected.Rforce(**at) / r, expected.phitorque(**at) / r**2
        wanted = [outward * x - around * y, outward * y + around * x, expected.zforce(**at)]
        assert np.linalg.norm(pull - wanted) < 1e-10 * np.linalg.norm(wanted)
        depths.append(expected(**at) * 220**2)
    assert run.diagnostics["external_energy"][0] == pytest.approx(1e-20 * sum(depths), 1e-10, 0)


@pytest.mark.parametrize("method", [{"integrator": "yoshida6", "dt": "0.25 Myr"}, {}], ids=str)
def test_an_orbit_through_bar_and_arms_is_galpys_for_a_gyr_and_can_be_rewound(evolve, method):
    from galpy.potential import MWPotential2014

    run = evolve(
        cluster=listed([[1, 0, 0, 0, 0, 0, 0]], orbit=DISC_ORBIT | {"rewind": "1 Gyr"}),
        field=[MILKY_WAY, BAR | GROWING, ARMS],
        run={"end": 0} | method,
    )
    today = np.array([-7000, 1000, 50])
    galaxy = MWPotential2014 + galpy_bar() + galpy_arms()
    assert np.linalg.norm(run[0].origin - galpy_orbit(today, [9, 205, 8], galaxy, -1000)) < 1e-5
    assert np.linalg.norm(run[-1].galactocentric().position[0] - today) < 1e-5


def test_a_cluster_in_a_steady_bar_keeps_its_jacobi_integral(evolve):
    run = evolve(
        cluster={"model": "plummer", "n": 60, "total_mass": "100 Msun", "half_mass_radius": "3 pc"}
        | {"orbit": DISC_ORBIT},
        field=[MILKY_WAY, BAR],
        run={"end": "100 Myr"},
        output={"diagnostics_every": "10 Myr"},
    )
    stars = [each.galactocentric() for each in run]
    spin = np.array([each.mass @ np.cross(each.position, each.velocity)[:, 2] for each in stars])
    energy = run.diagnostics["total_energy"]
    assert np.ptp(energy + 0.04 * spin) < 1e-7 * np.ptp(energy)
    assert np.abs(run.diagnostics["energy_error"]).max() < 1e-4


ORDERS = {"euler": 1, "symplectic-euler": 1, "leapfrog": 2, "leapfrog-dkd": 2}
ORDERS |= dict.fromkeys(["forward4", "yoshida4", "yoshida4-dkd", "blanes-moan4", "rk4"], 4)
ORDERS |= {"nested": 4, "yoshida6": 6, "yoshida8": 8}


@pytest.mark.parametrize(("integrator", "order"), ORDERS.items())
def test_integrators_keep_their_order_in_the_orbits_and_in_the_work(
    evolve, tmp_path, integrator, order
):
    """Patterns start and stop growing, gas starts to leave, and a table has rows, on the way."""
    pattern = {"pattern_speed": 0.7, "reference_radius": 3, "growth_start": 0.5, "growth_time": 3}
    table = tmp_path / "tides.txt"
    np.savetxt(table, np.column_stack([[0, 1, 2.5, 4], TENSORS[:4].reshape(-1, 9) / 1e6]))
    field = [
        {"kind": "logarithmic", "circular_velocity": 1, "core_radius": 1},
        {"kind": "bar", "radius": 1, "circular_velocity": 1, "strength": 0.2} | pattern,
        ARMS | {"density": 0.02, "scale_radius": 3, "scale_height": 1} | pattern,
        {"kind": "gas", "mass": 2, "scale_radius": 1.5, "leaves_at": 0.5, "timescale": 9},
        {"kind": "tidal_tensor", "path": table},
    ]
    rows = [[0.1, 0.5, 0, 0.1, 0, 0.5, 0], [0.2, -0.6, 0.2, 0, 0, -0.4, 0.2]]
    orbit = {"position": [3, 0, 0], "velocity": [0, -0.9, 0.1]}
    is_nested = integrator == "nested"
    steps = {1: 128, 8: 4}.get(order, 8)
    runs = [
        evolve(
            cluster=listed(rows, "nbody", orbit=orbit),
            field=field,
            gravity={"softening": 0 if is_nested else 1},
            run={"integrator": integrator, "dt": 1 / (steps * finer), "end": 4}
            | {"max_energy_error": np.inf}
            | ({"tolerance": 1e-3, "split_radius": 3} if is_nested else {}),
            output={"diagnostics_every": 1, "snapshot_every": 4},
        )
        for finer in (1, 2, 4)
    ]
    ends = [run[-1].galactocentric().position for run in runs]
    changes = np.linalg.norm(np.diff(ends, axis=0), axis=(1, 2))
    errors = [np.abs(run.diagnostics["energy_error"]).max() for run in runs]
    assert np.log2(changes[0] / changes[1]) == pytest.approx(order, abs=0.3)
    assert np.log2(errors[0] / errors[1]) > order - 0.3


@pytest.mark.parametrize("end", [3, -3])
def test_the_default_step_follows_a_pattern_that_is_faster_than_the_orbit(evolve, end):
    bar = {"kind": "bar", "radius": 1, "circular_velocity": 1, "reference_radius": 1}
    bar |= {"strength": 1, "pattern_speed": 128 * np.pi, "growth_start": -1, "growth_time": 2}
    scenario = {
        "cluster": listed([[1, 0.6, 0.3, 0, 0, 0.1, 0]], "nbody"),
        "field": bar,
        "gravity": {"softening": 1},
    }
    run = evolve(**scenario, run={"end": end})
    # So fast a bar averages out, unless the step always catches it at the same angle.
    np.testing.assert_allclose(run[-1].position[0], [0.6, 0.3 + 0.1 * end, 0], atol=0.01)


def embedded(evolve, efficiency, timescale, end):
    return evolve(
        cluster={"model": "plummer", "n": 800}
        | {"gas": {"efficiency": efficiency, "delay": 0.3, "timescale": timescale}},
        gravity={"softening": 0.1, "precision": "single"},
        run={"end": end, "dt": 1 / 32, "integrator": "forward4"},
    ).diagnostics


def test_a_cluster_expands_by_one_over_the_efficiency_if_its_gas_leaves_slowly(evolve):
    measured = embedded(evolve, 0.6, timescale=15, end=90)
    assert measured["bound_virial_ratio"][0] == pytest.approx(0.5, abs=0.02)
    radius = measured["half_mass_radius"]
    assert radius[-15:].mean() / radius[0] == pytest.approx(1 / 0.6, rel=0.08)
    assert np.abs(measured["energy_error"]).max() < 1e-4


@pytest.mark.parametrize("timescale", [0, 1e-3])
def test_a_cluster_dissolves_if_most_of_its_mass_leaves_at_once(evolve, timescale):
    measured = embedded(evolve, 0.2, timescale, end=20)
    assert measured["bound_mass"][0] > 0.99 and measured["bound_mass"][-1] < 0.05
    assert np.abs(measured["energy_error"]).max() < 1e-3
    assert measured["exchanged_energy"][-1] == pytest.approx(4, rel=0.1)  # Twice 4 |W|.


def test_gas_follows_the_cluster_through_a_resume_and_a_branch(each_backend):
    cli = each_backend
    small = ["cluster.n=40", "run.end=1 Myr", "output.snapshot_every=0.25 Myr"]
    small += ["output.diagnostics_every=0.25 Myr", "cluster.binaries=default"]
    cli.run("embedded", *small)
    assert np.abs(diagnostics()["energy_error"]).max() < 1e-4
    assert diagnostics()["bound_count"][2] > 30
    cli.run("out/scenario.toml", "run.end=0.75 Myr", output="again")
    cli("resume", "again", *sets("run.end=1 Myr"))
    assert_same_run("out", "again")
    cli("resume", "out", "--from", snapshots()[1], "-o", "branch", *sets("run.tolerance=1e-7"))
    for name in ("Coordinates", "Velocities"):
        assert np.median(np.abs(last_stars("branch")[name] - last_stars()[name])) < 0.01


TIMES = np.array([0, 1, 2.5, 3, 4.2, 6, 7, 8.5, 10])
TENSORS = np.random.default_rng(2).normal(size=(len(TIMES), 3, 3)) * 2e4
TENSORS += TENSORS.transpose(0, 2, 1)
TIDE = {"kind": "tidal_tensor", "time_unit": "Myr", "tensor_unit": "Gyr"}


def in_tide(path, end="10 Myr"):
    star = listed([[1, 1, 2, 3, 0.1, 0, -0.2]])
    return {"cluster": star, "field": TIDE | {"path": Path(path).absolute()}, "run": {"end": end}}


def test_a_table_of_tensors_pulls_as_its_spline_does_however_it_is_saved(cli, evolve):
    whole = np.column_stack([TIMES, TENSORS.reshape(-1, 9)])
    np.savetxt("plain.txt", whole)
    run = evolve(**in_tide("plain.txt"))
    spline = interpolate.PchipInterpolator(TIMES, TENSORS / 1e6)
    exact = integrate.solve_ivp(
        lambda t, y: [*y[3:], *spline(t) @ y[:3]],
        (0, 10),
        [1, 2, 3, 0.1 * PC_PER_MYR, 0, -0.2 * PC_PER_MYR],
        rtol=1e-11,
        atol=1e-11,
    )
    np.testing.assert_allclose(run[-1].position[0], exact.y[:3, -1], rtol=1e-6)
    stretch = np.linalg.eigvalsh(TENSORS[0])[-1] / 1e6 / PC_PER_MYR**2
    assert run.diagnostics["jacobi_radius"][0] == pytest.approx((G / stretch) ** (1 / 3))

    rows = [";".join(map(str, row)).replace(".", ",") for row in whole[:, [1, 5, 9, 2, 3, 6, 0]]]
    header = "My galaxy\r\n\r\nTxx;Tyy;Tzz;Txy;Txz;Tyz;Time (Myr)\r\n"
    saved = evolve(**in_tide(write("sheet.csv", header + "\r\n".join(rows))))
    assert np.array_equal(saved[-1].position, run[-1].position)

    np.savetxt("plain.txt", whole * 1.01)
    assert "finished" in cli("resume", "run0").stderr  # From the run's own copy.
    next(Path("run0").glob("field_*.copy")).unlink()
    assert "the table has changed" in cli.error("resume", "run0")


def test_uneven_rows_never_overshoot_and_a_timestep_is_not_the_time(cli, evolve):
    rows = [(0, 1), (5, 1), (10, 1), (10.1, 4), (10.2, 10), (10.3, 4), (10.4, 1), (20, 1)]
    lines = [f"{k} {time} {1500 * size} -750 -750 0 0 0" for k, (time, size) in enumerate(rows)]
    header = "timestep time T11 T22 T33 T12 T13 T23"
    run = evolve(**in_tide(write("tides.txt", "\n".join([header, *lines]))))
    steady = (G / (1500 / 1e6 / PC_PER_MYR**2)) ** (1 / 3)
    np.testing.assert_allclose(run.diagnostics["jacobi_radius"], steady, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 1 1 1 0 0 0\n20 1 1 1 0 0 0", "tides.txt:1: has 7 values and not 10"),
        ("t xx yy zz xy xz yz\n0 1 1 1 0 0 0\n0 1 1 1 0 0 0", "tides.txt:3: the times must rise"),
        ("t xx yy zz xy xz yz\n0 1 1 nan 0 0 0\n20 1 1 1 0 0 0", "is not a finite number"),
        ("# t xx yy zz xy xz yz\n0 1 1 1 0 0 0\n5 1 1 1 0 0 0", "covers only 0 to 5 Myr"),
        ("0 0 1 0 -1 0 0 0 0 0\n20 0 1 0 -1 0 0 0 0 0", "far from symmetric"),
        ("time_Gyr xx yy zz xy xz yz\n0 1 1 1 0 0 0\n20 1 1 1 0 0 0", "header says Gyr"),
        ("t xx yy zz xy xz yz\nGyr - - - - - -\n0 1 1 1 0 0 0\n20 1 1 1 0 0 0", "header says Gyr"),
        ('t,xx,yy,zz,xy,xz,yz\n0,1,1,1,0,0,0\n20,1,1,1,0,0,"1,500"', "between thousands"),
        ("t time xx yy zz xy xz yz\n0 0 1 1 1 0 0 0\n1 20 1 1 1 0 0 0", "could be time"),
        ("age Txx Tyy Tzz Txy Txz Tyz x y z\n0 1 0 0 0 1 0 0 0 1", "no column named time"),
        ("age a b c d e f g h i\n0 1 0 0 0 1 0 0 0 1", "not known ones"),
        ("t [Gyr] xx yy zz xy xz yz\n0 1 1 1 0 0 0\n20 1 1 1 0 0 0", "header says Gyr"),
        ("t,xx (1/Myr^2),yy,zz,xy,xz,yz\n0,1,1,1,0,0,0\n20,1,1,1,0,0,0", "header says Myr"),
    ],
)
def test_a_bad_table_is_refused(cli, text, words):
    scenario = write("tide.toml", _toml.document(in_tide(write("tides.txt", text))))
    assert words in cli.error("run", scenario)


@pytest.mark.parametrize("integrator", ["forward4", "nested"])
def test_friction_sinks_the_members_as_in_galpy_and_leaves_the_tails(evolve, integrator):
    from galpy.potential import ChandrasekharDynamicalFrictionForce, MWPotential2014

    place, motion = np.array([-6000, 0, 2000]), np.array([20, 170, 60])
    orbit = {"position": list(place * u.pc), "velocity": list(motion * u.km / u.s)}
    is_softened = integrator != "nested"  # So much that the tail feels only the galaxy.
    run = evolve(
        cluster=listed([[1e7, 0, 0, 0, 0, 0, 0], [0, 12000, 0, 0, 0, 0, 0]], orbit=orbit),
        field=MILKY_WAY,
        gravity={"dynamical_friction": True, "softening": "1e6 kpc" if is_softened else 0},
        run={"end": "1 Gyr", "integrator": integrator, "dt": "0.1 Myr"},
    )
    cluster, tail = run[-1].galactocentric().position
    friction = ChandrasekharDynamicalFrictionForce(GMs=1e7 / GALPY_MASS, dens=MWPotential2014)
    sunk = galpy_orbit(place, motion, MWPotential2014 + friction, 1000)
    free = galpy_orbit(place, motion, MWPotential2014, 1000)
    assert np.linalg.norm(cluster - sunk) < 1e-3 * np.linalg.norm(free - sunk)
    free_tail = galpy_orbit(place + np.array([12000, 0, 0]), motion, MWPotential2014, 1000)
    if is_softened:
        assert np.linalg.norm(tail - free_tail) < 0.1
    assert np.abs(run.diagnostics["energy_error"]).max() < 1e-4


def test_mistaken_fields_are_named(cli):
    star = listed([[1, 0, 0, 0, 0, 0, 0]], orbit=DISC_ORBIT)
    write("a.toml", _toml.document({"cluster": star, "field": BAR, "run": {"end": "1 Myr"}}))
    assert "against the bar" in cli.run("a.toml", "field.pattern_speed=-40 km/s/kpc").stderr
    for setting, words in [
        ("gravity.dynamical_friction=true", "round the galactic centre has any matter"),
        ("field.growth_time=1 Gyr", "growth_start is missing"),
        ("cluster.gas.efficiency=0.3", "efficiency is 0.3, but has no effect"),
    ]:
        assert words in cli.error("run", "a.toml", *sets(setting))
    with pytest.raises(kickdrift.InputError, match="makes the cloud already"):
        kickdrift.run("embedded", "twice", settings={"field[1].kind": "gas"})
