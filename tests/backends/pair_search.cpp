// The search for close pairs on every back end.
#include <limits>

#include "backends/support.hpp"

namespace kickdrift {
namespace {

struct Travellers {
  Particles stars;
  std::vector<double> reach;

  Path path(std::uint32_t row) const {
    return {stars.position[row], stars.velocity[row], reach[row]};
  }
};

/// Far from zero and fast, with tracers, tight pairs, and a few that are wide, quick or lost.
Travellers awkward_travellers(std::size_t n) {
  Travellers all{uneven_trial_cluster(n)};
  Particles& stars = all.stars;
  add_close_pairs(stars, 1e-9);
  for (std::size_t i = 0; i < n; ++i) {
    if (i % 3 == 2) stars.mass[i] = 0;
    stars.position[i].x += 8000;
    stars.velocity[i].y += 220;
    all.reach.push_back(i % 5 == 1 ? 1e-9 : 30.0 / std::max<std::size_t>(n, 300));
  }
  if (n > 30) {
    all.reach[10] = 50;
    stars.velocity[20].x = -1000;
    stars.position[30].x = std::numeric_limits<double>::quiet_NaN();
    stars.position[31].z = std::numeric_limits<double>::infinity();
  }
  return all;
}

std::vector<RowPair> try_every_pair(const Travellers& all, double duration) {
  const std::vector<double>& mass = all.stars.mass;
  std::vector<RowPair> pairs;
  for (std::uint32_t i = 0; i < mass.size(); ++i) {
    for (std::uint32_t j = i + 1; j < mass.size(); ++j) {
      if (mass[i] + mass[j] > 0 && come_close(all.path(i), all.path(j), duration)) {
        pairs.push_back({i, j});
      }
    }
  }
  return pairs;
}

}  // namespace

TEST_CASE("the search finds the close pairs that trying them all does") {
  for (const auto& each : usable_backends()) {
    const auto backend = each.make(uneven_trial_cluster(1), {});
    const auto sums = backend->shell_sums(Precision::fp32);
    std::vector<RowPair> found{{0, 1}};
    for (const std::size_t n : {1, 600, 2100, 33, 2}) {
      const Travellers all = awkward_travellers(n);
      const Particles& stars = all.stars;
      sums->load(stars.mass, stars.position);
      sums->find_pairs(stars.position, stars.velocity, std::vector<double>(n), 0, found);
      CHECK(found.empty());
      for (const double duration : {0.0, 0.1, -0.1, 2.0}) {
        INFO(each.name, ", N = ", n, ", within ", duration);
        sums->find_pairs(stars.position, stars.velocity, all.reach, duration, found);
        std::ranges::sort(found);
        CHECK((found == try_every_pair(all, duration)));
        sums->load(stars.mass, stars.velocity);  // From now on the order is a useless one.
      }
    }
  }
}

}  // namespace kickdrift
