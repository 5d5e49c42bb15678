#include <algorithm>
#include <cmath>

#include "fields/expansion.hpp"

namespace kickdrift::fields {
namespace {

/// A harmonic beyond the radius r0 at the end of the grid, with x = ln(r / r0):
///
///   Phi = exp(v x) (value + excess (exp((s - v) x) - 1) / (s - v)).
///
/// v is its power in a vacuum, and s the power that matter adds.
struct PowerLaws {
  double v = 0;
  double s = 0;
  double value = 0;
  double excess = 0;

  PowerLaws() = default;

  /// With the `slope` by x at the end, through the `next` node at `x`. s is kept from `least` to
  /// `most`.
  PowerLaws(double vacuum, double at_end, double slope, double x, double next, double least,
            double most)
      : v(vacuum), value(at_end), excess(slope - v * at_end) {
    const double wanted = (next * std::exp(-v * x) - value) / (excess * x);
    if (!(wanted > 0 && std::isfinite(wanted))) excess = 0;
    for (int halving = 0; halving < 60; ++halving) {
      s = (least + most) / 2;
      ((growth(x) / x > wanted) == (x > 0) ? most : least) = s;
    }
  }

  double growth(double x) const { return s == v ? x : std::expm1((s - v) * x) / (s - v); }
  double at(double x) const {
    if (std::abs((s - v) * x) < 1) return std::exp(v * x) * (value + excess * growth(x));
    return value * std::exp(v * x) + excess * (std::exp(s * x) - std::exp(v * x)) / (s - v);
  }
};

/// Quintic splines in ln r. If the monopole is negative, its spline is of ln(1 / Phi(0) - 1 / Phi),
/// which is nearly straight at both ends, and those of the others are of their ratios to it.
class Multipole final : public Expansion {
 public:
  explicit Multipole(const AgamaMultipole& file)
      : degree_(static_cast<int>(std::lround(std::sqrt(file.potential[0].size()))) - 1) {
    for (const double radius : file.radii) logs_.push_back(std::log(radius));
    for (int l = 0; l <= degree_; ++l) {
      for (int m = -l; m <= l; ++m) add_term(file, l, m);
    }
    const Term monopole = terms_.front();
    is_scaled_ = std::ranges::max(monopole.values) < 0;
    if (const PowerLaws& inner = monopole.inner; inner.s > 0) {
      const double central = inner.value - inner.excess / inner.s;
      if (central < std::ranges::min(monopole.values)) inverse_central_ = 1 / central;
    }
    for (Term& term : terms_) {
      for (std::size_t k = 0; k < logs_.size() && is_scaled_; ++k) {
        const double whole = monopole.values[k];
        double& value = term.values[k];
        double& slope = term.slopes[k];
        value = term.l == 0 ? std::log(inverse_central_ - 1 / whole) : value / whole;
        slope = term.l == 0 ? slope / (whole * (inverse_central_ * whole - 1))
                            : (slope - value * monopole.slopes[k]) / whole;
      }
      term.curvatures = quintic_curvatures(logs_, term.values, term.slopes);
    }
  }

  bool is_mirrored() const override {
    return std::ranges::all_of(terms_, [](const Term& term) { return (term.l + term.m) % 2 == 0; });
  }

  void add_at(double radius, double height, Harmonics& sum) const override {
    const double r = std::hypot(radius, height);
    const double x = std::log(r);
    const QuinticWeights weights(logs_, x);
    const auto spline_of = [&](const Term& term) {
      double value = 0;
      for (std::size_t end = 0; end < 2; ++end) {
        const std::size_t k = weights.cell + end;
        value += weights.of[end][0] * term.values[k] + weights.of[end][1] * term.slopes[k] +
                 weights.of[end][2] * term.curvatures[k];
      }
      return value;
    };
    const double whole = is_scaled_ ? 1 / (inverse_central_ - std::exp(spline_of(terms_[0]))) : 1;
    for (const auto& [m, order] : orders_) {
      const Values& angular = order.legendre.at(radius / r, height / r);
      double& harmonic = sum[m];
      for (const std::size_t index : order.terms) {
        const Term& term = terms_[index];
        const double radial = x < logs_.front()           ? term.inner.at(x - logs_.front())
                              : x > logs_.back()          ? term.outer.at(x - logs_.back())
                              : is_scaled_ && term.l == 0 ? whole
                                                          : whole * spline_of(term);
        harmonic += radial * angular[term.l];
      }
    }
  }

 private:
  struct Term {
    int l;
    int m;
    Values values;
    Values slopes;
    Values curvatures;
    PowerLaws inner;
    PowerLaws outer;
  };
  struct Order {
    Legendre legendre;
    std::vector<std::size_t> terms;
  };

  void add_term(const AgamaMultipole& file, int l, int m) {
    Term term{l, m};
    for (std::size_t k = 0; k < logs_.size(); ++k) {
      term.values.push_back(file.potential[k][l * (l + 1) + m]);
      term.slopes.push_back(file.by_radius[k][l * (l + 1) + m] * file.radii[k]);
    }
    if (l > 0 && std::ranges::count(term.values, 0) == std::ssize(logs_)) return;
    const auto beyond = [&](std::size_t end, std::size_t next, int v, double least, double most) {
      return PowerLaws(v, term.values[end], term.slopes[end], logs_[next] - logs_[end],
                       term.values[next], least, most);
    };
    // No harmonic outgrows the monopole, and no density is steeper than r^-3 or rises outward.
    constexpr double steepest = 100;
    const std::size_t last = logs_.size() - 1;
    term.inner = beyond(0, 1, l, l == 0 ? -1 : terms_[0].inner.s, steepest);
    term.outer = beyond(last, last - 1, -l - 1, -steepest, l == 0 ? 2 : terms_[0].outer.s);
    orders_.try_emplace(m, Order{Legendre(m, degree_)})
        .first->second.terms.push_back(terms_.size());
    terms_.push_back(std::move(term));
  }

  int degree_;
  Values logs_;  ///< Of the radii.
  std::vector<Term> terms_;
  std::map<int, Order> orders_;
  bool is_scaled_ = false;
  double inverse_central_ = 0;
};

}  // namespace

std::unique_ptr<Expansion> expansion_of(const AgamaMultipole& multipole) {
  return std::make_unique<Multipole>(multipole);
}

Legendre::Legendre(int m, int degree) : order_(std::abs(m)), factors_(degree + 1) {
  for (int k = 1; k <= order_; ++k)
    first_ *= -std::sqrt((k == 1 ? 2 : 1) * (2.0 * k + 1) / (2 * k));
  for (int l = order_ + 1; l <= degree; ++l) {
    factors_[l] = std::sqrt((4.0 * l * l - 1) / (l * l - m * m));
  }
}

const Values& Legendre::at(double across, double up) const {
  thread_local Values values;
  values.assign(factors_.size(), 0);
  values[order_] = first_;
  for (int k = 0; k < order_; ++k) values[order_] *= across;
  for (int l = order_ + 1; l < std::ssize(values); ++l) {
    const double earlier = l > order_ + 1 ? values[l - 2] / factors_[l - 1] : 0;
    values[l] = factors_[l] * (up * values[l - 1] - earlier);
  }
  return values;
}

}  // namespace kickdrift::fields
