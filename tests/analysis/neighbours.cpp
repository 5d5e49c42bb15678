#include "analysis/neighbours.hpp"

#include <algorithm>

#include "analysis/averages.hpp"
#include "support.hpp"

using namespace kickdrift;
using namespace kickdrift::analysis_test;

TEST_CASE("neighbours are those that sorting all the massive stars by distance gives") {
  Particles stars = plummer(700);
  for (std::size_t i = 0; i < stars.size(); i += 3) stars.mass[i] = 0;
  const Neighbours neighbours(stars);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    std::vector<std::uint32_t> others;
    for (std::uint32_t j = 0; j < stars.size(); ++j) {
      if (j != i && stars.mass[j] > 0) others.push_back(j);
    }
    std::ranges::partial_sort(others, others.begin() + Neighbours::wanted, {},
                              [&](std::size_t j) { return norm_squared(stars.separation(i, j)); });
    others.resize(Neighbours::wanted);
    REQUIRE(std::ranges::equal(neighbours.of(i), others));
  }
}

TEST_CASE("the closest pair may hold a tracer, and its distance has every stored digit") {
  Particles stars = with_binaries(plummer(300), 1, 1e-13);
  stars.mass[0] = 0;
  const ClosestPair pair = closest_pair(stars).value();
  CHECK(pair.first == 0);
  CHECK(pair.second == 300);
  CHECK(pair.distance == near(1e-13));
  CHECK_FALSE(closest_pair(plummer(1)));
}

TEST_CASE("a weighted quantile is the first value at which the weight reaches the fraction") {
  std::vector<Weighted> equal;
  for (int k = 100; k > 0; --k) equal.push_back({1.0 * k, 0.01});
  for (int k = 1; k <= 100; ++k) CHECK(weighted_quantile(equal, k / 100.0) == k);

  std::vector<Weighted> uneven{{4, 1}, {0, 0}, {1, 1}, {3, 7}, {2, 1}, {5, 0}};
  CHECK(weighted_quantile(uneven, 0.01) == 1);
  CHECK(weighted_quantile(uneven, 0.21) == 3);
  CHECK(weighted_quantile(uneven, 1) == 4);
}
