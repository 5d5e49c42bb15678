"""Scenarios that between them have every released key. A run refuses a key that it does not know,
and also one that it does not use."""

from pathlib import Path

from made_up_tracks import write_tracks

AGAMA = Path(__file__).parents[1] / "samples/fields/agama.ini"


def scenarios_of_0_1(star_file):
    bodies = {"model": "stars", "stars": [[1, 0, 0, 0, 0, 0, 0], [1, 1, 0, 0, 0, 1, 0]]}
    yield {
        "cluster": bodies | {"orbit": {"position": [9, 0, 0], "velocity": [0, 1, 0]}},
        "field": [
            {"kind": "miyamoto_nagai", "mass": 1, "scale_radius": 3, "scale_height": 1},
            {"kind": "logarithmic", "circular_velocity": 1, "core_radius": 1, "flattening": 0.9},
            {"kind": "harmonic", "omega": 0.01},
        ],
        "run": {"start": 1, "end": 1.1, "dt": 0.01, "split_radius": 5, "tolerance": 1e-5},
        "output": {"snapshot_every": 0.1, "diagnostics_every": 0.05},
    }
    yield {
        "cluster": {"model": "file", "path": str(star_file), "units": "nbody"},
        "gravity": {"softening": 0.1, "precision": "mixed"},
        "run": {"integrator": "leapfrog", "end": 0, "max_energy_error": 0.1},
    }
    sky = {"ra": "66 deg", "dec": "16 deg", "distance": "47 pc", "radial_velocity": "39 km/s"}
    axes = {"min_semi_major_axis": "1 au", "max_semi_major_axis": "9 au"}
    yield {
        "cluster": {"model": "king", "n": 20, "seed": 2, "w0": 5, "virial_ratio": 0.4}
        | {"total_mass": "20 Msun", "half_mass_radius": "1 pc", "exact_scaling": True}
        | {"imf": {"kind": "power_law", "slope": 2, "min": "0.5 Msun", "max": "2 Msun"}}
        | {"binaries": {"fraction": 0.2, "eccentricities": "circular", "pairing": "equal", **axes}}
        | {"component": [{"name": "heavy", "n": 1, "mass": "3 Msun"}]}
        | {"orbit": {"pm_ra_cosdec": "9 mas/yr", "pm_dec": "2 mas/yr", "rewind": "1 kyr", **sky}},
        "sun": {"position": ["-8 kpc", 0, 0], "velocity": [0, "230 km/s", 0]},
        "field": [{"kind": "mw2014"}],
        "run": {"end": 0},
    }


def scenarios_of_0_2(star_file, tide_file, tracks):
    small = {"n": 40, "imf": {"kind": "kroupa", "max": "5 Msun"}}
    orbit = {"position": ["-8 kpc", 0, 0], "velocity": [0, "220 km/s", 0]}
    pattern = {"pattern_speed": "30 km/s/kpc", "angle": "10 deg", "reference_radius": "8 kpc"}
    growth = {"growth_start": "1 Myr", "growth_time": "9 Myr"}
    arms = {"arms": 4, "pitch_angle": "14 deg", "density": "0.02 Msun/pc3", "shape": "concentrated"}
    holes = {"name": "heavy", "n": 2, "min_mass": "5 Msun", "max_mass": "9 Msun", "slope": 1}
    yield {
        "cluster": {"model": "king", "w0": 5, "roche_filling": 0.5, "orbit": orbit, **small}
        | {"segregation": 0.5, "rotation": 0.2, "anisotropy_radius": 5}
        | {"binaries": {"fraction": 0.2, "periods": "field", "sana_above": "3 Msun"}}
        | {"component": [holes | {"place": "spread"}]},
        "field": [
            {"kind": "mw2014"},
            {"kind": "bar", "radius": "3 kpc", "strength": 0.02, **pattern, **growth},
            {"kind": "spiral_arms", "scale_radius": "7 kpc", "scale_height": "0.2 kpc"}
            | arms
            | pattern,
        ],
        "gravity": {"dynamical_friction": True, "relativity": True},
        "stellar_evolution": {"metallicity": 0.01, "age": "1 Myr", "supernova": "rapid", "seed": 3}
        | {
            "kick_sigma": "9 km/s",
            "black_hole_spin": 0.2,
            "tracks": tracks,
        }
        | {"envelope_alpha": 2, "envelope_lambda": 0.4},
        "collisions": {"enabled": True, "swallowed_fraction": 0.4},
        "escapers": {"remove_beyond": "30 pc"},
        "run": {"end": 0, "stop_at_bound_fraction": 0.1},
    }
    yield {
        "cluster": {"model": "plummer", "jacobi_filling": 0.1, "orbit": orbit, **small}
        | {"gas": {"efficiency": 0.5, "delay": "1 Myr", "timescale": "1 Myr"}}
        | {"binaries": {"fraction": 0.2, "min_hardness": 1}},
        "field": [{"kind": "mw2014"}],
        "run": {"end": 0},
    }
    clumpy = {"model": "fractal", "n": 20, "fractal_dimension": 2}
    yield {
        "cluster": [clumpy, clumpy | {"position": [9, 0, 0], "velocity": [0, 1, 0]}],
        "run": {"end": 0},
    }
    yield {
        "cluster": {"model": "file", "path": str(star_file), "units": "Msun,pc,km/s"}
        | {"columns": "m,x,y,z,vx,vy,vz", "stellar_type": "white_dwarf"},
        "field": [
            {"kind": "tidal_tensor", "path": str(tide_file), "time_unit": "Myr"}
            | {"tensor_unit": "Gyr"}
        ],
        "stellar_evolution": {},
        "run": {"end": 0},
    }


def scenarios_of_0_3(folder):
    small = {"n": 40, "half_mass_radius": "1 pc"}
    yield {
        "cluster": {"like": "Alpha", "catalogue": str(folder / "clusters.csv"), "extinction": 0.1}
        | {"model": "lowered_isothermal", "w0": 5, "truncation": 2, **small}
        | {"imf": {"kind": "chabrier", "characteristic_mass": "0.2 Msun", "width": 0.5}}
        | {"binaries": {"fraction": 0.2, "periods": "field", "triple_fraction": 0.3}}
        | {"orbit": {"rewind": "1 kyr", "arrive": True}},
        "gravity": {"dynamical_friction": True},
        "stellar_evolution": {"cosmic": {"neta": 0.4}},
        "collisions": {"mass_loss_fraction": 0.1},
        "escapers": {"detach_beyond": "20 pc"},
        "output": {"slope_min_mass": "0.2 Msun", "slope_max_mass": "1 Msun"},
    }
    planets = {"fraction": 0.1, "mass": "1 Mjup", "semi_major_axis": "5 au", "eccentricity": 0.1}
    body = {"kind": "hernquist", "mass": "1e9 Msun", "scale_radius": "1 kpc"}
    units = {"length_unit": "kpc", "time_unit": "Myr"}
    clouds = {"min_mass": "1e5 Msun", "max_mass": "1e6 Msun", "slope": 1.7, "seed": 2}
    yield {
        "cluster": {"model": "king", "w0": 3, "omega0": 0.1, "planets": planets, **small}
        | {"imf": {"kind": "broken_power_law", "slopes": [1, 2], "breaks": ["0.5 Msun"]}}
        | {"orbit": {"position": ["-8 kpc", 0, 0], "velocity": [0, "220 km/s", 0]}},
        "field": [
            {"kind": "mw2022"},
            {"kind": "table", "path": str(AGAMA), "length_unit": "kpc", "velocity_unit": "km/s"},
            {"kind": "clouds", "dispersion": "5 km/s", "cloud_radius": "20 pc", **clouds},
            body | {"mass_times": ["0 Myr", "1 Myr"], "mass_fractions": [1, 0.5]},
            body | {"trajectory": str(folder / "path.txt"), **units},
            body
            | {"position": ["50 kpc", 0, 0], "velocity": [0, "200 km/s", 0]}
            | {"reflex": True, "dynamical_friction": True},
        ],
        "run": {"end": 0},
    }


def scenarios_with_every_key(folder):
    star_file, tide_file = folder / "stars.txt", folder / "tides.txt"
    star_file.write_text("m x y z vx vy vz\n1 0 0 0 0 0 0\n1 1 0 0 0 1 0\n")
    tide_file.write_text("".join(f"{time} 2 0 0 0 -1 0 0 0 -1\n" for time in range(3)))
    tracks = write_tracks(folder / "tracks.hdf5")
    (folder / "path.txt").write_text("".join(f"{time} 30 0 0 0 0 0\n" for time in range(-1, 3)))
    (folder / "clusters.csv").write_text(
        "name,ra,dec,distance_pc,pmra,pmdec,radial_velocity,age_myr\nAlpha,50,20,130,20,-40,5,0.001\n"
    )
    yield from scenarios_of_0_1(star_file)
    yield from scenarios_of_0_2(star_file, tide_file, tracks)
    yield from scenarios_of_0_3(folder)
