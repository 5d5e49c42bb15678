#include "models/pairing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/interpolate.hpp"
#include "models/free_slots.hpp"
#include "models/periods.hpp"

namespace kickdrift {
namespace {

constexpr double smallest_mass_ratio = 0.1;

/// The heaviest star that is still single draws a mass ratio, and takes the single star nearest to
/// it.
void pair_by_ratio(std::span<double> masses, Random& random) {
  std::ranges::sort(masses);
  std::multiset<double> single(masses.begin(), masses.end());
  for (std::size_t i = 0; i < masses.size(); i += 2) {
    const double primary = single.extract(std::prev(single.end())).value();
    const double lightest = std::max(smallest_mass_ratio * primary, *single.begin());
    const double wanted = random.uniform(lightest, primary);
    auto nearest = single.lower_bound(wanted);
    if (nearest == single.end() ||
        (nearest != single.begin() && wanted - *std::prev(nearest) < *nearest - wanted)) {
      --nearest;
    }
    masses[i] = primary;
    masses[i + 1] = single.extract(nearest).value();
  }
}

/// The rank, among the `free` of the `ascending` masses, of the star that `primary` takes.
std::size_t choose_companion(double primary, std::span<const double> ascending,
                             const FreeSlots& free, const BinaryPopulation& population,
                             Random& random) {
  const bool is_random =
      population.pairing == Pairing::random ||
      (population.pairing == Pairing::observed && law_for(population, primary) == Periods::kroupa);
  if (is_random) return random.below(free.count());
  if (population.pairing == Pairing::equal) return free.count() - 1;

  const auto mass_of = [&](std::size_t rank) { return ascending[free.find(rank)]; };
  const double wanted =
      random.uniform(std::max(smallest_mass_ratio * primary, mass_of(0)), primary);
  const std::size_t above =
      free.count_before(std::ranges::lower_bound(ascending, wanted) - ascending.begin());
  if (above == 0) return 0;
  const bool is_below_nearer =
      above == free.count() || wanted - mass_of(above - 1) < mass_of(above) - wanted;
  return is_below_nearer ? above - 1 : above;
}

/// From the heaviest down, each star that is still free becomes a primary by chance.
Pairs pair_by_primary(std::span<double> masses, const BinaryPopulation& population,
                      Random& random) {
  std::vector<FractionAtMass> by_log_mass = population.fractions;
  if (by_log_mass.empty()) by_log_mass = {{1, population.fraction}};
  for (FractionAtMass& row : by_log_mass) row.mass = std::log(row.mass);

  std::vector<double> ascending(masses.begin(), masses.end());
  std::ranges::sort(ascending);
  FreeSlots free(masses.size());
  Pairs pairs;
  std::vector<double> thirds;
  std::size_t paired = 0;
  std::size_t first_single = masses.size();
  while (free.count() > 0) {
    const double mass = ascending[free.take(free.count() - 1)];
    const double chance =
        interpolate(by_log_mass, &FractionAtMass::mass, &FractionAtMass::fraction, std::log(mass));
    if (free.count() > 0 && random.uniform() < chance) {
      const auto companion = [&] {
        return ascending[free.take(choose_companion(mass, ascending, free, population, random))];
      };
      masses[paired++] = mass;
      masses[paired++] = companion();
      const double triples = population.triple_fraction;
      if (triples > 0 && free.count() > 0 && random.uniform() < triples) {
        pairs.with_third.push_back(pairs.count);
        thirds.push_back(companion());
      }
      ++pairs.count;
    } else {
      masses[--first_single] = mass;
    }
  }
  std::ranges::copy(thirds, masses.subspan(paired).begin());
  return pairs;
}

}  // namespace

std::size_t count_binaries(std::size_t n, double fraction) {
  const auto nearest = static_cast<std::size_t>(std::llround(fraction * n / (1 + fraction)));
  return std::min(nearest, n / 2);
}

void pair_masses(std::span<double> masses, Pairing pairing, Random& random) {
  if (pairing == Pairing::uniform_ratio) pair_by_ratio(masses, random);
  if (pairing == Pairing::equal) std::ranges::sort(masses, std::greater());
  for (std::size_t i = 0; i < masses.size(); i += 2) {
    if (masses[i] < masses[i + 1]) std::swap(masses[i], masses[i + 1]);
  }
}

Pairs form_multiples(std::span<double> masses, const BinaryPopulation& population, Random& random) {
  if (population.periods || !population.fractions.empty() || population.triple_fraction > 0) {
    return pair_by_primary(masses, population, random);
  }
  const std::size_t count = count_binaries(masses.size(), population.fraction);
  pair_masses(masses.first(2 * count), population.pairing, random);
  return {count};
}

}  // namespace kickdrift
