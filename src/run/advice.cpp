#include "run/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kickdrift {
namespace {

/// Fewer stars are a problem set up by hand, and not a cluster.
constexpr std::size_t smallest_cluster = 16;

/// In Msun. Lighter stars lose little of a cluster's mass, and a heavier point is no star.
constexpr double least_massive_star = 2;
constexpr double most_massive_star = 1000;

/// The masses of those points that stand for massive stars, and not for remnants.
std::vector<double> massive_stars(const Setup& setup) {
  const Particles& stars = setup.stars;
  std::vector<double> masses;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double mass = stars.mass[i];
    if (mass < least_massive_star || mass > most_massive_star) continue;
    if (!setup.lives.empty() && !stellar::is_main_sequence(setup.lives[i].type)) continue;
    if (!stars.component.empty() && remnant_named(stars.component_names[stars.component[i]]))
      continue;
    masses.push_back(mass);
  }
  return masses;
}

}  // namespace

std::optional<std::string> immortal_stars(const Setup& setup) {
  const Settings& settings = setup.settings;
  const double duration = setup.timeline.end - setup.timeline.start;
  if (!setup.units.run.physical || settings.stellar.evolves || !(duration > 0)) return std::nullopt;
  // Softened points of one mass only sample a distribution.
  const auto [lightest, heaviest] = std::ranges::minmax(setup.stars.mass);
  if (settings.gravity.softening > 0 && lightest == heaviest) return std::nullopt;
  const bool are_types_unknown = setup.population && setup.lives.empty();
  std::vector<double> masses = massive_stars(setup);
  if (are_types_unknown || masses.empty()) return std::nullopt;

  const double turn_off = usual_turn_off_mass(settings.stellar.model.metallicity, duration);
  std::erase_if(masses, [&](double mass) { return mass < turn_off; });
  if (masses.empty()) return std::nullopt;
  return fmt::format(
      "{} star{} of up to {:.3g} Msun would die within the run's {:g} Myr, but will live on with "
      "{:.3g}% of the mass; add [stellar_evolution], or keep the stars under {:.3g} Msun",
      masses.size(), masses.size() == 1 ? "" : "s", std::ranges::max(masses), duration,
      100 * std::reduce(masses.begin(), masses.end()) / total_mass(setup.stars),
      std::max(turn_off, least_massive_star));
}

void advise_on_virial_ratio(const Particles& stars, const Diagnostics& measured,
                            Reporter& reporter) {
  // Tails, or a field that holds the stars, raise the ratio of a cluster that is in equilibrium.
  const bool has_settled_members =
      measured.bound_count >= smallest_cluster && std::abs(measured.bound_virial_ratio - 0.5) < 0.4;
  if (has_settled_members) return;
  const double virial_ratio = internal_virial_ratio(measured);
  const bool is_absurd = virial_ratio > 5 || (virial_ratio > 0 && virial_ratio < 0.02);
  if (!is_absurd || count_massive(stars) < smallest_cluster) return;
  reporter.warning(fmt::format(
      "the virial ratio is {:.5g}, far from the 0.5 of equilibrium; are the units right?",
      virial_ratio));
}

void advise_on_settings(const Setup& setup, const Hardware& hardware, Reporter& reporter) {
  for (const std::string& warning : setup.warnings) reporter.warning(warning);
  if (const auto warning = immortal_stars(setup)) reporter.warning(*warning);
  const Gravity& gravity = setup.settings.gravity;
  const Integrator& integrator = *setup.settings.integrator;
  if (gravity.softening > 0 && setup.makes_binaries) {
    reporter.warning(
        "gravity.softening unbinds every binary that is closer than it; set it to 0 to keep them");
  } else if (setup.at_start && !setup.is_evolved) {
    advise_on_virial_ratio(setup.stars, *setup.at_start, reporter);
  }
  if (!integrator.is_collisional && gravity.softening == 0) {
    if (count_massive(setup.stars) >= smallest_cluster) {
      reporter.warning(
          fmt::format("{} cannot follow close encounters without softening; the nested "
                      "integrator can",
                      integrator.name));
    }
    if (gravity.precision == Precision::fp32) {
      reporter.warning(
          "single precision cannot tell close stars apart without softening; mixed can");
    }
  }
  if (setup.cost_of_orbit >= 8 && integrator.recipe->order < 4) {
    reporter.warning(
        fmt::format("to follow the orbit in the field, {} needs {} times more steps than the "
                    "cluster does; --set run.integrator=forward4 needs far fewer",
                    integrator.name, setup.cost_of_orbit));
  }
  const HardwareInfo info = describe(hardware);
  if (gravity.precision == Precision::fp64 && info.peak_fp32_flops && info.peak_fp64_flops &&
      *info.peak_fp32_flops > 8 * *info.peak_fp64_flops) {
    reporter.warning(
        fmt::format("the {} is {:.0f} times slower in double than in single precision; try "
                    "--set gravity.precision=mixed",
                    info.name, *info.peak_fp32_flops / *info.peak_fp64_flops));
  }
}

void advise_on_patterns(const PhasePoint& orbit, const FieldHistory& history,
                        std::vector<std::string>& warnings) {
  const Vec3 momentum = cross(orbit.position, orbit.velocity);
  const auto is_against = [&](const TermLaw& law) {
    const double speed = std::holds_alternative<Clouds>(law.term.shape) ? 1 : law.speed;
    return !law.path && momentum.z * speed > 0.95 * norm(momentum) * std::abs(speed);
  };
  if (std::ranges::any_of(history.laws, is_against)) {
    warnings.emplace_back(
        "the cluster circles against the bar, the arms or the clouds; clouds and a positive "
        "pattern_speed turn as the "
        "Milky Way does, toward +y at negative x");
  }
}

void advise_on_space(const Timeline& timeline, double now, const std::filesystem::path& checkpoint,
                     Reporter& reporter) {
  const double snapshots = std::ceil(std::abs(timeline.end - now) / timeline.snapshot_every);
  const double needed = snapshots * static_cast<double>(file_size(checkpoint));
  const auto available = static_cast<double>(space(checkpoint).available);
  if (needed <= available) return;
  reporter.warning(
      fmt::format("{} more snapshots need {:.3g} GB, but the disk has {:.3g} GB free; raise "
                  "output.snapshot_every",
                  snapshots, needed / 1e9, available / 1e9));
}

}  // namespace kickdrift
