// Every number by which `nested` chooses between two ways of moving stars, with its reason.
// docs/encounters.md says how they fit together.
#pragma once

#include <cstddef>

namespace kickdrift::thresholds {

// The forest.

/// An orbit that turns by more radians in the longest step is too fast for its kicks, which would
/// meet the tide at random phases and heat it. Its two parts become one body.
inline constexpr double fast_orbit = 2;
/// Bodies are joined and parted between steps, where the energy of the tide on them is known
/// exactly, unless an encounter leaves an orbit slower than the first or makes one faster than the
/// second.
inline constexpr double slowest_orbit = 0.5;
inline constexpr double urgent_orbit = 50;
/// They wait for the next interval if that energy is under this share of what one may lose.
inline constexpr double largest_waiting_tide = 0.02;
/// A choice is undone only when its reason has weakened by this factor, so that it cannot flicker.
inline constexpr double hysteresis = 1.4;

/// The log of binaries and stellar evolution leave a pair alone under a stronger tide than this,
/// over its own pull: in the midst of an encounter its elements say little.
inline constexpr double strongest_logged_tide = 0.015;

// Averaging.

/// The strongest tide, over an orbit's own pull, under which it is averaged.
inline constexpr double strongest_averaged_tide = 1e-3;
/// The same in tolerances, if that is less.
inline constexpr double averaged_tide_per_tolerance = 1e3;
/// A perturber counts as this share of the orbit's mass at least, because its own path must feel
/// the orbit as a ring.
inline constexpr double lightest_perturber = 0.2;
/// A passage that is slower than this, over the mean motion, leaves an orbit's energy alone: the
/// exchange falls exponentially (Heggie 1975), and is then about 1% of the tide's own energy.
inline constexpr double adiabatic_haste = 0.1;
/// A tide of strength s changes j by up to about 10 s in one turn. Where that is a third of j, each
/// pericentre must be followed to know whether the stars meet.
inline constexpr double followed_momentum_per_tide = 30;
/// Relativity holds an eccentricity still if it turns the pericentre so many times faster than the
/// tide would. The true one then swings by a few per cent.
inline constexpr double quenching_ratio = 30;

// Stable multiples.

/// The outer orbit of a stable multiple is averaged too if it turns by so many radians in a step.
inline constexpr double secular_orbit = 6;
/// Under this tolerance it never is.
inline constexpr double least_secular_tolerance = 3e-8;
/// A secular multiple stays so down to this share of the clearance that stability needs, which
/// swings with the inclination.
inline constexpr double least_clearance = 0.9;
/// A multiple that the criterion calls unstable is stable all the same if it has been followed for
/// so many radians of its outer orbit, which is 200 turns,
inline constexpr double proving_angle = 1250;
/// and its proportions have changed by less than this factor. Vynatheya et al. (2022) ask 100.
inline constexpr double kept_proportion = 1.1;
/// Its swings are harmless if they should have brought two stars together so often, and have not.
inline constexpr double proving_passages = 30;
/// Bodies under this share of their star's mass are planets,
inline constexpr double heaviest_planet = 0.01;
/// whose orbits are stable if so many mutual Hill radii apart. Gladman (1993) has 3.5 for circles.
inline constexpr double hill_radii = 4;
/// Three or more need so many to last (Pu & Wu 2015).
inline constexpr double crowded_hill_radii = 10;
/// Under this ratio of their axes, which is just beyond 2:1, resonances make averages wrong.
inline constexpr double least_planet_spacing = 1.65;
/// The swing of j within an outer orbit may be this share of the j at which stars meet or radiate.
/// Beyond that the swing decides whether they do, and the outer orbit is followed.
inline constexpr double unfelt_swing = 0.1;
/// Gravitational waves matter if they take 1% of an orbit's energy within so many steps.
inline constexpr double radiating_steps = 1000;
/// After so many radians, some 50 Kozai-Lidov cycles, the errors of averaging have taken their
/// phase. From then on they are slowed down, and keep only their shape,
inline constexpr double timed_cycle_angle = 300;
/// until they take no more than this angle in a step.
inline constexpr double slowed_cycle_angle = 1;

// Tides on bodies.

/// That of the stars in a cluster's core, in Hénon's units, until a body's own has been sampled.
inline constexpr double typical_tide = 10;
/// An orbit's shape is brought up to date once tides have turned it by this angle, and the tide of
/// distant stars is sampled as often.
inline constexpr double largest_turn = 2e-3;
/// A neighbour is left out if it turns it in a step by less than so many of the solver's errors.
inline constexpr double least_turn_per_error = 10;
/// The distant tide is sampled seldom, so one close body would count for far too long. On a GPU,
/// whose radius is small, it leaves out those within the distance of about so many.
inline constexpr double unsampled_neighbours = 16;
/// A tide's energy is left out if it is under this share of what an interval may lose.
inline constexpr double least_tidal_energy = 1e-4;

// Groups.

/// The few-body solver costs the square of its bodies, and more than the ladder beyond so many.
inline constexpr std::size_t largest_group = 10;
/// Two bodies are left to the solver if kicks of their own pull would spoil more than this share of
/// what an interval may lose.
inline constexpr double least_group_error = 0.01;
/// So are two stars that stay within this share of their radius, which would take many rungs.
inline constexpr double lingering_share = 1.0 / 8;
/// Two bodies that turn round each other within so many steps,
inline constexpr double sudden_steps = 2;
/// and by more than about this angle, take the same width.
inline constexpr double sudden_turn = 0.03;
/// So few stars are all one group.
inline constexpr std::size_t handful = 16;

// Widths.

/// The search follows straight lines, and allows this much for bends.
inline constexpr double search_margin = 1.03;
/// A body's own smooth pull, as a squared frequency times the squared step, stays under this.
inline constexpr double stiffest_pull = 2e-3;
/// A body takes at least so many steps to cross its radius.
inline constexpr double fewest_crossing_steps = 3;
/// The field's pull on a body takes at least so many steps to turn by a radian.
inline constexpr double field_steps_per_radian = 12;
/// Errors make a body no wider than this, which may take all the stars down as many steps.
inline constexpr double widest = 256;
inline constexpr int most_doublings = 7;
/// A step is repeated if its residual is over this share of what an interval may lose.
inline constexpr double largest_residual = 0.4;
/// So is one that takes the interval's sum beyond this share.
inline constexpr double largest_sum = 0.8;
/// Beside the point mass a residual is restored, if it is under this share of the kinetic energy.
inline constexpr double largest_restored = 0.01;
/// Of a residual that is restored, this share still counts for what it says of the orbit's shape.
inline constexpr double unrestored_share = 0.01;
/// No width cures rounding, so residuals are held to no less than these shares of the energy scale.
inline constexpr double least_residual = 1e-13;
inline constexpr double least_residual_of_floats = 1e-8;
/// A step that has become so many times dearer is not taken again: the guard can do better.
inline constexpr double dearest_repeat = 8;
inline constexpr int most_repeats = 4;
/// A group is widened for the next step if its residual is over this share,
inline constexpr double rough_residual = 0.1;
/// and narrowed after `calm_steps` under this one.
inline constexpr double calm_residual = 0.02;
inline constexpr int calm_steps = 4;

// The ladder.

inline constexpr double cluster_tolerance = 1e-6;
/// A handful of stars cost little, and are often a problem with a known answer.
inline constexpr double handful_tolerance = 1e-9;
/// The tolerance follows the cluster's energy down to this share of the first.
inline constexpr double least_energy_share = 1.0 / 8;
/// Steps in the time in which a typical body goes the cluster's length, and the top rung's radius.
/// Errors go as the fifth power of the inverse of the second. Both are the cheapest as measured.
inline constexpr double steps_per_crossing = 45.25;
inline constexpr double steps_per_top_radius = 7;
/// Errors also go as one star's share of the mass, so with more stars the radius shrinks,
inline constexpr double most_for_whole_radius = 2000;
/// down to so many steps. Below that the faster half of the stars would be wide.
inline constexpr double fewest_steps_per_top_radius = 4.5;
/// A check of the energy, with the processes, costs about two steps.
inline constexpr double steps_per_interval = 16;
/// A changing field takes at least so many steps to change much.
inline constexpr double changing_steps = 16;
/// A body or a cloud of the field takes at least so many to pass a star.
inline constexpr double passing_steps = 4;
/// The load is what the rungs below, the solvers and the repeats cost, over the top rung. Halving
/// the step leaves a third of it or more, and so can pay only above this. Whether that or doubling
/// it does depends on the cluster, and is tried.
inline constexpr double heavy_load = 2.5;
/// Above this load it is halved in any case.
inline constexpr double overload = 8;
/// A trial takes so many intervals, and the next comes so many after one that has failed.
inline constexpr int trial_intervals = 4;
inline constexpr int resting_intervals = 24;
/// An interval ends at once, for a trial, if its steps have become so many times dearer.
inline constexpr double urgent_load = 8;
/// The load halves the cluster's own step so many times at most.
inline constexpr int most_relief = 8;
/// Each such halving shrinks the radius less, by 2 to this power: it answers a fast, dense part.
inline constexpr double radius_per_relief = 0.4;
/// A GPU's sums over those of one core, by the model.
inline constexpr double gpu_sum_cost = 1.0 / 275;
/// With more pairs for each body, the back end's tiles are faster than a list.
inline constexpr double most_listed = 3;
inline constexpr double most_listed_on_gpu = 0.5;
/// A step costs a GPU about the same for any small cluster, and the host N^2 dt^3 for neighbours.
/// So there the step shrinks as the stars over this number to the power 2/3,
inline constexpr double most_for_long_steps = 64;
/// but by no more than this factor, where the sums take as long as the host.
inline constexpr double most_shortening = 16;
/// Sums take more digits if floats would add this share of what an interval may lose.
inline constexpr double largest_rounding = 0.1;
/// With fewer stars the energy is too small a sum to hide their rounding.
inline constexpr std::size_t fewest_for_floats = 200;
/// The guard's potentials may be rough, which adds about 1e-9 to an error, from this tolerance up
inline constexpr double least_for_rough_potentials = 5e-7;
/// and for so many stars. Fewer take little time in double.
inline constexpr std::size_t fewest_for_rough_potentials = 500;
/// With fewer bodies a sum costs too little to be worth saving.
inline constexpr std::size_t fewest_for_prediction = 128;
/// Enough for a core of 1e-5 of the top radius.
inline constexpr int most_dense_rungs = 16;

}  // namespace kickdrift::thresholds
