#include "models/rotating_king.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/legendre.hpp>
#include <cmath>
#include <numeric>

namespace kickdrift {
namespace {

constexpr double log_step = 1.0 / 64;  ///< Between the radii of two shells.
constexpr std::size_t most_shells = 1024;
constexpr int highest_multipole = 12;
constexpr int most_iterations = 100;

/// The density of the speed v at the depth w, where `spin` is omega0 R. Over all directions,
/// exp(spin v_phi) has the mean sinh(spin v) / (spin v).
double speed_density(double v, double w, double spin) {
  const double x = spin * v;
  return v * v * std::expm1(w - v * v / 2) * (x == 0 ? 1 : std::sinh(x) / x);
}

double density_at(double w, double spin) {
  if (w <= 0) return 0;
  return boost::math::quadrature::gauss<double, 15>::integrate(
      [&](double v) { return speed_density(v, w, spin); }, 0.0, std::sqrt(2 * w));
}

/// In cylindrical components: outward, round the axis, and up.
Vec3 draw_velocity(double w, double spin, Random& random) {
  const auto density = [&](double v) { return speed_density(v, w, spin); };
  const double escape_speed = std::sqrt(2 * w);
  double peak = 0;
  for (int k = 1; k < 16; ++k) peak = std::max(peak, density(escape_speed * k / 16));
  const double v = random.from_density(density, escape_speed, 1.25 * peak);
  // The cosine of its angle to the rotation has the density exp(spin v cosine).
  const double cosine = 1 + std::log1p(random.uniform() * std::expm1(-2 * spin * v)) / (spin * v);
  const double across = v * std::sqrt(std::max(1 - cosine * cosine, 0.0));
  const double angle = random.angle();
  return {across * std::cos(angle), v * cosine, across * std::sin(angle)};
}

}  // namespace

// The mean of the potential on each shell follows from the shells within. The rest, which flattens
// it, depends on all of them, and is iterated (Prendergast & Tomer 1970).
RotatingKing::RotatingKing(double w0, double omega0) : w0_(w0), omega0_(omega0) {
  std::vector<Zones> flattening(most_shells);
  for (int iteration = 0; iteration < most_iterations && !is_solved_; ++iteration) {
    march_outwards(flattening);
    if (depth_.size() == most_shells) return;
    const std::vector<Zones> next = higher_multipoles();
    double largest = 0;
    for (std::size_t i = 0; i < most_shells; ++i) {
      for (std::size_t j = 0; j < zones; ++j) {
        const double change = next[i][j] - flattening[i][j];
        if (!(std::abs(change) < w0)) return;  // It runs away.
        largest = std::max(largest, std::abs(change));
        flattening[i][j] += 0.7 * change;
      }
    }
    is_solved_ = largest < 1e-4;
  }
}

double RotatingKing::radius_of(double shell) const {
  return 0.01 * std::sqrt(w0_) * std::exp(shell * log_step);
}

double RotatingKing::tidal_radius() const {
  const double inside = depth_[depth_.size() - 2].front();
  return radius_of(static_cast<double>(depth_.size() - 2) +
                   inside / (inside - depth_.back().front()));
}

/// A leapfrog in ln r, for dW/dr = -M / r^2 and dM/dr = 9 r^2 rho.
void RotatingKing::march_outwards(const std::vector<Zones>& flattening) {
  depth_.clear();
  density_.clear();
  const double central_density = density_at(w0_, 0);
  double mean_depth = w0_ - 1.5 * std::pow(radius_of(0), 2);
  double mass = 3 * std::pow(radius_of(-0.5), 3);
  for (double shell = 0; depth_.size() < most_shells; ++shell) {
    const double r = radius_of(shell);
    const Zones& beyond_mean = flattening[depth_.size()];
    Zones& depth = depth_.emplace_back();
    Zones& density = density_.emplace_back();
    for (std::size_t j = 0; j < zones; ++j) {
      const double cosine = (j + 0.5) / zones;
      depth[j] = mean_depth + beyond_mean[j];
      density[j] =
          density_at(depth[j], omega0_ * r * std::sqrt(1 - cosine * cosine)) / central_density;
    }
    const double mean_density = std::accumulate(density.begin(), density.end(), 0.0) / zones;
    if (mean_density == 0) return;
    mass += 9 * r * r * r * mean_density * log_step;
    mean_depth -= mass / radius_of(shell + 0.5) * log_step;
  }
}

/// W_l(r) = 9 / (2l + 1) times the integral of rho_l(s) s^2 min(r, s)^l / max(r, s)^(l + 1) ds.
std::vector<RotatingKing::Zones> RotatingKing::higher_multipoles() const {
  using boost::math::legendre_p;
  std::vector<Zones> sum(most_shells);
  for (int l = 2; l <= highest_multipole; l += 2) {
    const auto integral = [&](double x) { return legendre_p(l + 1, x) - legendre_p(l - 1, x); };
    Zones weight{};  // 2l + 1 times the integral of P_l over each zone.
    for (std::size_t j = 0; j < zones; ++j) {
      weight[j] = integral((j + 1.0) / zones) - integral((j + 0.0) / zones);
    }
    std::vector<double> own(most_shells);
    for (std::size_t i = 0; i < density_.size(); ++i) {
      own[i] = 9.0 / (2 * l + 1) * std::pow(radius_of(i), 2) * log_step *
               std::inner_product(weight.begin(), weight.end(), density_[i].begin(), 0.0);
    }
    std::vector<double> outside(most_shells);
    for (std::size_t i = density_.size() - 1; i-- > 0;) {
      outside[i] = (outside[i + 1] + own[i + 1]) * std::exp(-l * log_step);
    }
    double inside = 0;
    for (std::size_t i = 0; i < most_shells; ++i) {
      inside = inside * std::exp(-(l + 1) * log_step) + own[i];
      for (std::size_t j = 0; j < zones; ++j) {
        sum[i][j] += (inside + outside[i]) * weight[j] * zones / (2 * l + 1);
      }
    }
  }
  return sum;
}

std::vector<PhasePoint> RotatingKing::draw(std::size_t n, Random& random) const {
  std::vector<double> mass_up_to;
  double mass = 0;
  for (std::size_t i = 0; i < density_.size(); ++i) {
    for (const double density : density_[i]) {
      mass_up_to.push_back(mass += density * std::pow(radius_of(i), 3));
    }
  }
  std::vector<PhasePoint> points(n);
  for (PhasePoint& point : points) {
    const std::size_t cell =
        std::ranges::lower_bound(mass_up_to, random.uniform(0, mass)) - mass_up_to.begin();
    const std::size_t shell = cell / zones;
    const std::size_t zone = cell % zones;
    const double r = radius_of(static_cast<double>(shell) + random.uniform(-0.5, 0.5));
    const double cosine = (static_cast<double>(zone) + random.uniform()) / zones;
    const double from_axis = r * std::sqrt(1 - cosine * cosine);
    const double azimuth = random.angle();
    const Vec3 outward{std::cos(azimuth), std::sin(azimuth), 0};
    const Vec3 up{0, 0, random.uniform() < 0.5 ? 1.0 : -1.0};
    const Vec3 v = draw_velocity(depth_[shell][zone], std::abs(omega0_) * from_axis, random);
    const Vec3 around = std::copysign(1.0, omega0_) * Vec3{-outward.y, outward.x, 0};
    point = {from_axis * outward + r * cosine * up, v.x * outward + v.y * around + v.z * up};
  }
  return points;
}

}  // namespace kickdrift
