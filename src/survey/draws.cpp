#include "survey/draws.hpp"

#include <fmt/core.h>

#include <boost/random/sobol.hpp>
#include <cmath>
#include <random>

#include "scenario/prior.hpp"
#include "scenario/section.hpp"

namespace kickdrift {

// Sobol's sequence covers the priors more evenly than chance does. Flipping the same random bits of
// all its points keeps that, and takes them off the middle and the edges.
Grid draw_grid(std::span<const std::string> priors, std::size_t count,
               std::vector<std::string> lists, Document base) {
  Section cluster(base, "cluster");
  const bool has_seed = !cluster.has("path") && !cluster.has("stars");
  const std::uint64_t seed =
      cluster.fallback("seed", {std::int64_t{1}}).integer("seed", 0, INT64_MAX);

  const std::vector<Prior> laws(priors.begin(), priors.end());
  std::vector<std::string> drawn;
  std::vector<std::uint64_t> flips;
  std::mt19937_64 dice(seed);
  for (const Prior& law : laws) {
    drawn.push_back(law.key());
    flips.push_back(dice());
  }
  boost::random::sobol sequence(laws.size());
  for (std::size_t member = 0; member < count; ++member) {
    for (std::size_t k = 0; k < laws.size(); ++k) {
      const std::uint64_t point = member == 0 ? 0 : sequence();  // Boost leaves out the first.
      const double quantile = std::ldexp(static_cast<double>(point ^ flips[k]), -64);
      drawn[k] += (member == 0 ? '=' : ',') + laws[k].text_at(quantile);
    }
  }
  const auto varies_seed = [](const std::vector<std::string>& some) {
    return std::ranges::any_of(some, [](const std::string& list) {
      return Grid({list}, 1).axes()[0].key == "cluster.seed";
    });
  };
  if (has_seed && !varies_seed(lists) && !varies_seed(drawn)) {
    drawn.push_back(fmt::format("cluster.seed={}..{}", seed, seed + count - 1));
  }
  lists.insert(lists.begin(), drawn.begin(), drawn.end());
  return Grid(std::move(lists), drawn.size());
}

}  // namespace kickdrift
