#include "analysis/mass_slope.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/planets.hpp"

namespace kickdrift {
namespace {

constexpr std::size_t fewest_for_slope = 10;

/// The mean of x between 0 and 1, if its density is proportional to exp(-rate x).
double truncated_mean(double rate) {
  return std::abs(rate) < 1e-4 ? 0.5 - rate / 12 : 1 / rate - 1 / std::expm1(rate);
}

}  // namespace

double members_mass_slope(const Particles& stars, std::span<const Life> lives,
                          std::span<const std::uint8_t> bound, const MassRange& range) {
  std::vector<double> logs;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double mass = stars.mass[i];
    if (bound[i] == 0 || mass == 0 || is_planet(stars, i)) continue;
    if (!lives.empty() && is_remnant(lives[i].type)) continue;
    if (mass >= range.min.value_or(0) && mass <= range.max.value_or(mass)) {
      logs.push_back(std::log(mass));
    }
  }
  if (logs.size() < fewest_for_slope) return NAN;
  const auto [lightest, heaviest] = std::ranges::minmax(logs);
  if (heaviest - lightest < 1e-12) return NAN;
  const double low = range.min ? std::log(*range.min) : lightest;
  const double width = (range.max ? std::log(*range.max) : heaviest) - low;
  const double mean =
      std::accumulate(logs.begin(), logs.end(), 0.0) / static_cast<double>(logs.size());

  // The likeliest law has the stars' own mean of ln m. That falls as the rate rises.
  const double wanted = (mean - low) / width;
  double below = -1 / (1 - wanted);
  double above = 1 / wanted;
  for (int halving = 0; halving < 100; ++halving) {
    const double rate = std::midpoint(below, above);
    (truncated_mean(rate) > wanted ? below : above) = rate;
  }
  return 1 + below / width;
}

}  // namespace kickdrift
