#include "models/king.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <cmath>
#include <numbers>

#include "models/profiles.hpp"
#include "models/rotating_king.hpp"

namespace kickdrift {
namespace {

/// In King radii. King's own model ends at 550 for a w0 of 12.
constexpr double farthest_edge = 1e6;

/// The exponential without the first `order` terms of its series: E_gamma of Gieles & Zocchi
/// (2015). The distribution function is this of -E, with the truncation as its order.
double lowered_exponential(double order, double x) {
  if (order == 1) return std::expm1(x);
  return std::exp(x) * (order == 0 ? 1 : boost::math::gamma_p(order, std::max(x, 0.0)));
}

/// Up to a constant factor. King's has a closed form (Binney & Tremaine 2008, eq. 4.111).
double density_at_depth(double w, double truncation) {
  if (w <= 0) return 0;
  if (truncation != 1) return lowered_exponential(truncation + 1.5, w);
  const double density =
      std::exp(w) * std::erf(std::sqrt(w)) - std::sqrt(4 * w / std::numbers::pi) * (1 + 2 * w / 3);
  return std::max(density, 0.0);
}

KingShell between(const KingShell& inner, const KingShell& outer, double share) {
  return {std::lerp(inner.radius, outer.radius, share), std::lerp(inner.depth, outer.depth, share),
          std::lerp(inner.enclosed_mass, outer.enclosed_mass, share)};
}

KingShell shell_enclosing(const std::vector<KingShell>& shells, double mass) {
  const auto outer = std::ranges::lower_bound(shells.begin() + 1, shells.end() - 1, mass, {},
                                              &KingShell::enclosed_mass);
  const KingShell& inner = *(outer - 1);
  return between(inner, *outer,
                 (mass - inner.enclosed_mass) / (outer->enclosed_mass - inner.enclosed_mass));
}

/// From the lowered Maxwellian, which for King's model is v^2 (exp(W - v^2 / 2) - 1).
double draw_speed(double w, double truncation, Random& random) {
  const auto density = [&](double v) {
    return v * v * lowered_exponential(truncation, w - v * v / 2);
  };
  // Two bounds on the peak: the first is tight in deep wells, the second in shallow ones.
  const double ceiling = std::min(2 / std::numbers::e, truncation < 1 ? 2 * w : w / 2) *
                         lowered_exponential(truncation, w);
  return random.from_density(density, std::sqrt(2 * w), ceiling);
}

}  // namespace

std::vector<KingShell> solve_king(double w0, double truncation) {
  using State = std::array<double, 2>;  // W and the enclosed mass, as functions of ln r.
  const double central_density = density_at_depth(w0, truncation);
  const auto poisson = [&](const State& state, State& slope, double log_radius) {
    const double r = std::exp(log_radius);
    slope = {-state[1] / r,
             9 * r * r * r * density_at_depth(state[0], truncation) / central_density};
  };

  constexpr double step = 1.0 / 512;
  const double start = 1e-4 * std::sqrt(w0);
  State state{w0 - 1.5 * start * start, 3 * start * start * start};
  std::vector<KingShell> shells{{0, w0, 0}};
  boost::numeric::odeint::runge_kutta4<State> stepper;
  for (int k = 0; state[0] > 0; ++k) {
    const double log_radius = std::log(start) + k * step;
    if (shells.back().radius > farthest_edge) return {};
    stepper.do_step(poisson, state, log_radius, step);
    shells.push_back({std::exp(log_radius + step), state[0], state[1]});
  }
  const KingShell& inside = shells[shells.size() - 2];
  shells.back() = between(inside, shells.back(), inside.depth / (inside.depth - state[0]));
  shells.back().depth = 0;
  return shells;
}

double tidal_radius_of(KingModel model) {
  return model.omega0 == 0 ? solve_king(model.w0, model.truncation).back().radius
                           : RotatingKing(model.w0, model.omega0).tidal_radius();
}

std::vector<MassShell> shells_of(KingModel model) {
  const std::vector<KingShell> solved = solve_king(model.w0, model.truncation);
  const double mass = solved.back().enclosed_mass;
  const double unit =
      9 / (4 * std::numbers::pi * density_at_depth(model.w0, model.truncation) * mass);
  std::vector<MassShell> shells;
  for (std::size_t k = (solved.size() - 1) % 4; k < solved.size(); k += 4) {
    const auto [radius, depth, inside] = solved[k];
    if (radius < 0.01) continue;  // Differences of the potential would be mostly rounding.
    shells.push_back(
        {radius, unit * density_at_depth(depth, model.truncation), inside / mass, depth / mass});
  }
  return shells;
}

std::vector<PhasePoint> draw_points(KingModel model, std::size_t n, Random& random) {
  if (model.omega0 != 0) return RotatingKing(model.w0, model.omega0).draw(n, random);
  const std::vector<KingShell> shells = solve_king(model.w0, model.truncation);
  std::vector<PhasePoint> points(n);
  for (PhasePoint& point : points) {
    const KingShell shell = shell_enclosing(shells, random.uniform(0, shells.back().enclosed_mass));
    const double speed = draw_speed(shell.depth, model.truncation, random);
    point.position = shell.radius * random.direction();
    point.velocity = speed * random.direction();
  }
  return points;
}

}  // namespace kickdrift
