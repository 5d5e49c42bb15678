#include "fields/trajectories.hpp"

#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_cash_karp54.hpp>
#include <deque>
#include <mutex>

#include "analysis/friction.hpp"
#include "core/flat.hpp"
#include "fields/splines.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::fields {
namespace {

class SplinePath final : public Trajectory {
 public:
  PhasePoint at(double time, std::size_t row) const override {
    return between(knots[row - 1], knots[row], time);
  }

  std::vector<Knot> knots;
};

/// Of the polynomial through up to four points from `end` on, in that `direction`.
double end_slope(const Values& x, const Values& y, std::size_t end, std::ptrdiff_t direction) {
  const std::ptrdiff_t count = std::min<std::ptrdiff_t>(std::ssize(x), 4);
  double slope = 0;
  for (std::ptrdiff_t k = 1; k < count; ++k) {
    const std::size_t own = end + k * direction;
    double part = (y[own] - y[end]) / (x[own] - x[end]);
    for (std::ptrdiff_t j = 1; j < count; ++j) {
      const std::size_t other = end + j * direction;
      if (j != k) part *= (x[end] - x[other]) / (x[own] - x[other]);
    }
    slope += part;
  }
  return slope;
}

/// The bodies' orbits, as the knots of one integration into the future and one into the past.
class BodyOrbits {
 public:
  BodyOrbits(std::vector<FreeBody> bodies, Gravity gravity)
      : bodies_(std::move(bodies)), gravity_(std::move(gravity)) {}

  PhasePoint at(std::size_t body, double time) {
    if (time == 0) return bodies_[body].at_time_zero;
    const std::scoped_lock lock(mutex_);
    Side& side = time > 0 ? future_ : past_;
    if (side.knots.empty()) begin(side, time > 0 ? 1 : -1);
    // Values in the cluster's own units are not known until it has been made.
    if (std::isnan(time) || !side.is_known) return {{NAN, NAN, NAN}, {NAN, NAN, NAN}};
    const auto elapsed = [](const std::vector<Knot>& knots) { return std::abs(knots[0].time); };
    while (elapsed(side.knots.back()) < std::abs(time)) extend(side);
    const auto after = std::ranges::lower_bound(side.knots, std::abs(time), {}, elapsed);
    return between((*std::prev(after))[body], (*after)[body], time);
  }

 private:
  /// Knots of all the bodies together: 800 MB.
  static constexpr std::size_t most_knots = 10'000'000;

  struct Side {
    std::deque<std::vector<Knot>> knots;
    Values state;  ///< Each body's position and then its velocity.
    Values rates;
    double dt = 0;
    bool is_known = false;
  };

  void begin(Side& side, double direction) const {
    for (const FreeBody& body : bodies_) {
      std::ranges::copy(flatten({body.at_time_zero.position, body.at_time_zero.velocity}),
                        std::back_inserter(side.state));
    }
    add_knots(side, 0);
    side.is_known = std::ranges::none_of(side.rates, [](double rate) { return std::isnan(rate); });
    side.dt = direction * 1e-6;
  }

  void add_knots(Side& side, double time) const {
    take_rates(side.state, side.rates, time);
    const std::vector<Vec3> points = unflatten(side.state);
    const std::vector<Vec3> rates = unflatten(side.rates);
    std::vector<Knot>& knots = side.knots.emplace_back();
    for (std::size_t k = 0; k < points.size(); k += 2)
      knots.push_back({time, {points[k], points[k + 1]}, rates[k + 1]});
  }

  void extend(Side& side) const {
    namespace odeint = boost::numeric::odeint;
    using Stepper = odeint::controlled_runge_kutta<odeint::runge_kutta_cash_karp54<Values>>;
    const bool is_braked = std::ranges::any_of(bodies_, &FreeBody::braked_gm);
    const double tolerance = is_braked ? 1e-10 : 1e-12;  // Densities have fewer digits.
    Stepper stepper(Stepper::error_checker_type(tolerance, tolerance));
    const auto system = [this](const Values& state, Values& rates, double time) {
      take_rates(state, rates, time);
    };
    double time = side.knots.back()[0].time;
    do {
      if (side.knots.size() * bodies_.size() > most_knots ||
          !(std::abs(time + side.dt) > std::abs(time))) {
        throw InputError(
            "a [[field]] with a position cannot be followed so far: it falls into the centre of "
            "another, or makes too many turns");
      }
    } while (stepper.try_step(system, side.state, side.rates, time, side.dt) == odeint::fail);
    add_knots(side, time);
  }

  void take_rates(const Values& state, Values& rates, double time) const {
    const std::vector<Vec3> points = unflatten(state);
    const std::vector<TermLaw>& laws = gravity_.history.laws;
    Field moving;
    for (const TermLaw& law : laws) moving.push_back(law.at({time, time}, 0));
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      for (std::size_t law = bodies_[k].first_law; law < bodies_[k].end_law; ++law)
        moving[law].pose.centre = points[2 * k];
    }
    Vec3 of_centre;
    for (std::size_t law = 0; law < laws.size(); ++law) {
      if (laws[law].has_reflex) of_centre += term_acceleration(moving[law], {}, {});
    }
    Field all = gravity_.field;
    all.insert(all.end(), moving.begin(), moving.end());

    std::vector<Vec3> changes;
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      const FreeBody& body = bodies_[k];
      const PhasePoint point{points[2 * k], points[2 * k + 1]};
      Vec3 pull = field_acceleration(gravity_.field, point.position) - of_centre;
      for (std::size_t law = 0; law < laws.size(); ++law) {
        const FieldTerm& term = moving[law];
        const bool is_own = law >= body.first_law && law < body.end_law;
        if (is_own || term.is_carried() || std::holds_alternative<Clouds>(term.shape)) continue;
        pull += term_acceleration(term, point.position, {});
      }
      if (body.braked_gm > 0) {
        const double gm = moving[body.first_law].pose.share * body.braked_gm;
        pull += friction(all, {gm, body.half_mass_radius}, point);
      }
      changes.insert(changes.end(), {point.velocity, pull});
    }
    rates = flatten(changes);
  }

  std::vector<FreeBody> bodies_;
  Gravity gravity_;  ///< In which they have no paths.
  std::mutex mutex_;
  Side future_;
  Side past_;
};

class BodyPath final : public Trajectory {
 public:
  BodyPath(std::shared_ptr<BodyOrbits> orbits, std::size_t body)
      : orbits_(std::move(orbits)), body_(body) {}

  PhasePoint at(double time, std::size_t /*row*/) const override {
    return orbits_->at(body_, time);
  }

 private:
  std::shared_ptr<BodyOrbits> orbits_;
  std::size_t body_;
};

}  // namespace

std::shared_ptr<const Trajectory> spline_through(const std::vector<double>& times,
                                                 const std::vector<std::array<double, 3>>& rows) {
  const auto path = std::make_shared<SplinePath>();
  path->joints = times;
  for (const double time : times) path->knots.push_back({time});
  std::size_t column = 0;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    Values values(rows.size());
    std::ranges::transform(rows, values.begin(), [&](const auto& row) { return row[column]; });
    ++column;
    const Values slopes = cubic_slopes(times, values, end_slope(times, values, 0, 1),
                                       end_slope(times, values, times.size() - 1, -1));
    const Values curvatures = cubic_curvatures(times, values, slopes);
    for (std::size_t k = 0; k < times.size(); ++k) {
      path->knots[k].point.position.*axis = values[k];
      path->knots[k].point.velocity.*axis = slopes[k];
      path->knots[k].acceleration.*axis = curvatures[k];
    }
  }
  return path;
}

void set_orbits(const std::vector<FreeBody>& bodies, Gravity& gravity) {
  if (bodies.empty()) return;
  const auto orbits = std::make_shared<BodyOrbits>(bodies, gravity);
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    const auto path = std::make_shared<const BodyPath>(orbits, k);
    for (std::size_t law = bodies[k].first_law; law < bodies[k].end_law; ++law)
      gravity.history.laws[law].path = path;
  }
}

}  // namespace kickdrift::fields
