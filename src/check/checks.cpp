#include "check/checks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "analysis/energy.hpp"
#include "check/nested_trial.hpp"
#include "check/trial_cluster.hpp"
#include "dynamics/fixed/scheduler.hpp"
#include "kernels/reference.hpp"

namespace kickdrift {
namespace {

constexpr std::size_t stars_compared = 128;

/// Like std::max, but a NaN stays.
double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

struct Trial {
  Hardware hardware;
  Particles stars;
};

/// Sizes beside the edges of vectors and tiles. On a GPU, also the kernels of a large cluster.
std::vector<Trial> awkward_trials(const Hardware& hardware, Precision precision) {
  std::vector<Trial> trials;
  const auto add = [&](std::size_t n, std::optional<LaunchShape> shape) {
    trials.push_back({hardware, uneven_trial_cluster(n)});
    trials.back().hardware.shape = shape;
  };
  for (const std::size_t n : {1, 2, 3, 31, 33, 255, 257, 1000}) add(n, std::nullopt);
  if (hardware.processor == Processor::cpu) {
    add(5003, std::nullopt);
    return trials;
  }
  for (const auto& [groups, tiles] : {std::pair{1, 4}, {2, 3}, {4, 2}}) {
    const SymmetricShape shape{groups, /*blocks_per_launch=*/8};
    add(tiles * tile_size(shape, precision) - 5, shape);
  }
  return trials;
}

double force_error(const Hardware& hardware, Precision precision) {
  const std::pair<Gravity, std::optional<Shell>> laws[]{
      {{.precision = precision}, {}},
      {{.softening = 0.05, .precision = precision, .field = {Nfw{5, 3}}}, {}},
      {{.precision = precision, .field = {Nfw{5, 3}}}, Shell{0.3}}};
  double worst = 0;
  for (const auto& [where, stars] : awkward_trials(hardware, precision)) {
    for (const auto& [gravity, shell] : laws) {
      const std::vector<Vec3> forces =
          first_forces(*make_backend(where, stars, gravity), stars, shell);
      worst =
          worse(worst,
                compare_with_reference(stars, gravity, forces, stars_compared, shell).of_tolerance);
    }
  }
  return worst;
}

double potential_error(const Hardware& hardware) {
  double worst = 0;
  for (const auto& [where, stars] : awkward_trials(hardware, Precision::fp64)) {
    const std::vector<double> potentials = make_backend(where, stars, {})->potentials();
    for (std::size_t i = 0; i < stars.size(); i += 1 + stars.size() / stars_compared) {
      const double expected = reference_force(stars, {}, i).potential;
      if (potentials[i] != expected) worst = worse(worst, std::abs(potentials[i] / expected - 1));
    }
  }
  return worst;
}

double rough_energy_error(const Hardware& hardware) {
  double worst = 0;
  for (const auto& [where, stars] : awkward_trials(hardware, Precision::mixed)) {
    if (stars.size() < 1000) continue;
    const auto energy_of = [&mass = stars.mass](const std::vector<double>& potential) {
      return std::inner_product(mass.begin(), mass.end(), potential.begin(), 0.0);
    };
    const double exact = energy_of(make_backend({}, stars, {})->potentials());
    worst = worse(
        worst, std::abs(energy_of(make_backend(where, stars, {})->rough_potentials()) / exact - 1));
  }
  return worst;
}

/// The stars that end up elsewhere when the same steps are taken again.
double unrepeatable_stars(const Hardware& hardware, Precision precision) {
  const Trial trial = awkward_trials(hardware, precision).back();
  const auto run = [&] {
    const auto backend =
        make_backend(trial.hardware, trial.stars, {.softening = 0.01, .precision = precision});
    Scheduler(*backend, *find_recipe("leapfrog")).step(0.01);
    Particles after;
    backend->download(after);
    return after.velocity;
  };
  const std::vector<Vec3> first = run();
  return std::inner_product(first.begin(), first.end(), run().begin(), 0.0, std::plus(),
                            std::not_equal_to());
}

/// How far from its apocentre a binary with a = 1 and e = 1/2 is after one period.
double orbit_error(const Hardware& hardware, Precision precision) {
  constexpr int steps = 400;
  const double speed = std::sqrt(1.0 / 3);
  Particles stars;
  stars.add(0.75, {-0.25 * 1.5, 0, 0}, {0, -0.25 * speed, 0});
  stars.add(0.25, {0.75 * 1.5, 0, 0}, {0, 0.75 * speed, 0});
  const auto backend = make_backend(hardware, stars, {.precision = precision});
  Scheduler scheduler(*backend, *find_recipe("forward4"));
  for (int step = 0; step < steps; ++step) scheduler.step(2 * std::numbers::pi / steps);
  backend->download(stars);
  return norm(stars.separation(0, 1) - Vec3{1.5, 0, 0});
}

/// The pairs that the neighbour search finds or misses wrongly.
double wrong_neighbours(const Hardware& hardware) {
  constexpr std::uint32_t n = 6000;  // Enough for a GPU to sort in several passes.
  constexpr double duration = 0.02;
  const Particles stars = trial_cluster(n);
  const std::vector<double> reach(n, 0.05);
  const auto backend = make_backend(hardware, stars, {});
  const auto sums = backend->shell_sums(Precision::fp32);
  sums->load(stars.mass, stars.position);
  std::vector<RowPair> found;
  sums->find_pairs(stars.position, stars.velocity, reach, duration, found);
  std::ranges::sort(found);
  const auto path = [&](std::uint32_t i) {
    return Path{stars.position[i], stars.velocity[i], reach[i]};
  };

  std::size_t next = 0;
  double missed = 0;
  for (std::uint32_t i = 0; i < n; ++i) {
    for (std::uint32_t j = i + 1; j < n; ++j) {
      if (!come_close(path(i), path(j), duration)) continue;
      const bool is_found = next < found.size() && found[next] == RowPair{i, j};
      is_found ? ++next : ++missed;
    }
  }
  return missed + (found.size() - next);
}

double drifted_shell_error(const Hardware& hardware, Precision precision) {
  const Particles stars = uneven_trial_cluster(531);
  return shell_error(*make_backend(hardware, stars, {}), stars, precision, 0.05);
}

double energy_of(const Particles& stars) {
  std::vector<double> potential = make_backend({}, stars, {})->potentials();
  refine_potentials(stars, {}, potential);
  return total_energy(stars, potential, {}).total;
}

/// Over the energy of the cluster, without that of its binaries.
double nested_energy_error(const Hardware& hardware, int dense_rungs) {
  const Particles stars = trial_cluster_with_binaries(200, 0.25);
  const auto backend = make_backend(hardware, stars, {.precision = Precision::fp32});
  const Particles after = take_trial_steps(*backend, stars, dense_rungs);
  return std::abs(energy_of(after) - energy_of(stars)) / 0.25;
}

}  // namespace

void run_checks(const Hardware& hardware, const std::function<void(const Finding&)>& report) {
  for (const Precision precision : precisions) {
    const std::string name(name_of(precision));
    report(
        {name + " forces", "error over what rounding allows", force_error(hardware, precision), 1});
    report({name + " repeats", "stars that differ", unrepeatable_stars(hardware, precision), 0});
    report({name + " shells", "error of the force", drifted_shell_error(hardware, precision),
            largest_shell_error(precision)});
    // The integrator itself misses by 1.3e-7.
    report({name + " orbit", "miss after one period", orbit_error(hardware, precision),
            precision == Precision::fp64 ? 2e-7 : 2e-5});
  }
  report({"potentials", "relative error", potential_error(hardware), 1e-14});
  report({"guard", "error of the energy", rough_energy_error(hardware), 1e-7});
  report({"tides", "relative error",
          tide_error(*make_backend(hardware, trial_cluster(2), {}), uneven_trial_cluster(333)),
          1e-5});
  report({"neighbours", "pairs missed or invented", wrong_neighbours(hardware), 0});
  report({"nested", "energy error", nested_energy_error(hardware, 1), 1e-6});
  report({"nested in shells", "energy error", nested_energy_error(hardware, 3), 1e-6});
}

}  // namespace kickdrift
