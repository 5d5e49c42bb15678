#include "run/orbit.hpp"

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_runge_kutta_fehlberg78.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>
#include <vector>

#include "kickdrift/error.hpp"

namespace kickdrift {

GalacticPath::GalacticPath(const PhasePoint& at_time_zero, Gravity gravity, double end,
                           const Satellite& satellite)
    : gravity_(std::move(gravity)),
      satellite_(satellite),
      steps_{{0, at_time_zero}},
      at_end_(follow(at_time_zero, 0, end, steps_)) {}

PhasePoint GalacticPath::at(double time) const {
  const auto& [elapsed, point] = *std::prev(steps_.upper_bound(std::abs(time)));
  Steps unused;
  return follow(point, std::copysign(elapsed, time), time, unused);
}

PhasePoint GalacticPath::follow(const PhasePoint& from, double begin, double end,
                                Steps& steps) const {
  namespace odeint = boost::numeric::odeint;
  using OrbitPoint = std::vector<double>;
  const double start = gravity_.history.start;
  const double tolerance = satellite_.gm > 0 ? 1e-11 : 1e-13;  // Densities have fewer digits.
  constexpr int most_evaluations = 10'000'000;
  if (begin == end) return from;

  const auto point_of = [](const OrbitPoint& now) {
    return PhasePoint{{now[0], now[1], now[2]}, {now[3], now[4], now[5]}};
  };
  int evaluations = 0;
  const auto rates = [&](const OrbitPoint& now, OrbitPoint& rate, double time) {
    const PhasePoint point = point_of(now);
    const Field field = gravity_.field_at({time - start, time - start});
    Vec3 pull = field_acceleration(field, point.position);
    if (satellite_.gm > 0) pull += friction(field, satellite_, point);
    if (++evaluations > most_evaluations || !is_finite(pull)) {
      throw InputError(
          "cluster.orbit cannot be followed from time 0 to the start: it falls into the field's "
          "centre, or makes too many turns");
    }
    rate = {now[3], now[4], now[5], pull.x, pull.y, pull.z};
  };
  const auto& [x, v] = from;
  OrbitPoint state{x.x, x.y, x.z, v.x, v.y, v.z};
  odeint::integrate_adaptive(
      odeint::make_controlled<odeint::runge_kutta_fehlberg78<OrbitPoint>>(tolerance, tolerance),
      rates, state, begin, end, (end - begin) / 1024,
      [&](const OrbitPoint& now, double time) { steps[std::abs(time)] = point_of(now); });
  return point_of(state);
}

}  // namespace kickdrift
