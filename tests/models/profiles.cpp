#include "models/profiles.hpp"

#include <array>

#include "analysis/radii.hpp"
#include "analysis/support.hpp"
#include "kolmogorov.hpp"
#include "models/king.hpp"

using namespace kickdrift;
using namespace kickdrift::analysis_test;
using namespace kickdrift::model_test;

namespace {

constexpr std::size_t large_n = 30000;

struct KingReference {
  double w0;
  double concentration;
  double half_mass_radius;  ///< Over the virial radius, as are the next two.
  double radius_10;
  double radius_90;
};

// From an independent integration, whose concentrations agree with galpy's.
constexpr std::array<KingReference, 4> king_references{{{3, 0.6720, 0.8388, 0.3686, 1.6043},
                                                        {5, 1.0293, 0.8137, 0.3111, 1.8844},
                                                        {7, 1.5277, 0.8113, 0.2235, 2.5903},
                                                        {9, 2.1185, 0.9799, 0.1325, 3.2986}}};

Particles large_cluster(const Profile& profile) {
  return generate_cluster({.profile = profile, .n = large_n}, estimate_potentials);
}

/// Jeans's equation, multiplied by r^3 w(r) and integrated, says that a steady sphere of equal
/// masses has sum (w v^2 + r w' v_r^2) = sum w G M(<r) / r for any w. This is the ratio of the two
/// for a w that peaks at `radius`.
double jeans_ratio(const Particles& stars, double radius) {
  std::vector<std::pair<double, std::size_t>> outwards;
  for (std::size_t i = 0; i < stars.size(); ++i) outwards.emplace_back(norm(stars.position[i]), i);
  std::ranges::sort(outwards);
  double motion = 0;
  double gravity = 0;
  double enclosed = 0;
  for (const auto& [r, i] : outwards) {
    const double x = std::log(r / radius);
    const double w = std::exp(-x * x);
    const double radial_speed = dot(stars.velocity[i], stars.position[i]) / r;
    motion += w * (norm_squared(stars.velocity[i]) - 2 * x * radial_speed * radial_speed);
    gravity += w * enclosed / r;
    enclosed += stars.mass[i];
  }
  return motion / gravity;
}

void check_equilibrium(const Particles& stars) {
  MassProfile profile(stars.position, stars.mass, {});
  for (const double fraction : {0.1, 0.5, 0.9}) {
    CHECK(jeans_ratio(stars, profile.lagrangian_radius(fraction)) == near(1, 0.04));
  }
}

}  // namespace

TEST_CASE("a Plummer sphere has the analytic Lagrangian radii, and is in equilibrium") {
  constexpr std::array radii{0.129959, 0.233425, 0.308678, 0.477806, 0.768571, 1.281104, 2.183670};
  constexpr std::array scatter{0.45, 0.39, 0.39, 0.46, 0.69, 1.41, 3.58};  // Times sqrt(N).
  const Particles stars = large_cluster(PlummerModel{});
  MassProfile profile(stars.position, stars.mass, {});
  for (std::size_t k = 0; k < radii.size(); ++k) {
    const double radius = profile.lagrangian_radius(lagrangian_percentages[k] / 100.0);
    CHECK(std::abs(radius - radii[k]) < 3.5 * scatter[k] / std::sqrt(large_n));
  }
  check_equilibrium(stars);
}

TEST_CASE("King models have their known concentrations and radii, and are in equilibrium") {
  for (const KingReference& king : king_references) {
    INFO("W0 = ", king.w0);
    CHECK(std::abs(std::log10(solve_king(king.w0).back().radius) - king.concentration) < 1e-4);
    const Particles stars = large_cluster(KingModel{king.w0});
    MassProfile profile(stars.position, stars.mass, {});
    CHECK(profile.lagrangian_radius(0.1) == near(king.radius_10, 0.03));
    CHECK(profile.lagrangian_radius(0.5) == near(king.half_mass_radius, 0.02));
    CHECK(profile.lagrangian_radius(0.9) == near(king.radius_90, 0.025));
    check_equilibrium(stars);
  }
}

TEST_CASE("the shallowest and deepest King models are in equilibrium before any scaling") {
  for (const double w0 : {1.0, 12.0}) {
    INFO("W0 = ", w0);
    const double mass = solve_king(w0).back().enclosed_mass / large_n;
    Random random(1, Random::Stream::profile);
    Particles stars;
    for (const PhasePoint& point : draw_points(KingModel{w0}, large_n, random)) {
      stars.add(mass, point.position, point.velocity);
    }
    check_equilibrium(stars);
  }
}

TEST_CASE("a uniform sphere fills the radius 6/5 evenly, with Gaussian velocities") {
  const Particles stars = large_cluster(UniformModel{});
  std::vector<double> radii;
  std::vector<double> speeds;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    radii.push_back(norm(stars.position[i]));
    speeds.push_back(stars.velocity[i].y);
  }
  CHECK(kolmogorov(radii, [](double r) { return std::min(std::pow(r / 1.2, 3), 1.0); }) <
        kolmogorov_limit);
  CHECK(kolmogorov(speeds, [](double v) { return std::erfc(-v * std::sqrt(3.0)) / 2; }) <
        kolmogorov_limit);
}

TEST_CASE("random directions are isotropic") {
  Random random(1, Random::Stream::profile);
  for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 0, 1}, Vec3{0.48, -0.64, 0.6}}) {
    std::vector<double> cosines(20000);
    for (double& cosine : cosines) cosine = dot(random.direction(), axis);
    CHECK(kolmogorov(cosines, [](double c) { return (1 + c) / 2; }) < kolmogorov_limit);
  }
}
