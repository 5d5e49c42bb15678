#include "models/mass_function.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kickdrift {
namespace {

/// A range of masses in which dN / d ln m is proportional to m^power.
struct Piece {
  double low;
  double high;
  double power;
  double cumulative_weight;
};

/// The integral of exp(power x) from 0 to `width`, which loses no digits as `power` nears zero.
double integral(double power, double width) {
  return power == 0 ? width : std::expm1(power * width) / power;
}

std::vector<Piece> pieces_in_range(const MassFunction& function, double tilt = 0) {
  std::vector<Piece> pieces;
  double low = function.min;
  double height = 1;
  double weight = 0;
  for (std::size_t k = 0; k < function.slopes.size(); ++k) {
    const double high =
        k < function.breaks.size() ? std::min(function.breaks[k], function.max) : function.max;
    if (high <= low) continue;
    const double power = 1 - function.slopes[k] - tilt;
    weight += height * integral(power, std::log(high / low));
    pieces.push_back({low, high, power, weight});
    height *= std::pow(high / low, power);
    low = high;
  }
  return pieces;
}

/// The mass beyond which lies a share 1 - `u` of the piece, counted from its fuller end so that no
/// slope can overflow.
double from_fuller_end(const Piece& piece, double u) {
  const double width = std::log(piece.high / piece.low);
  const double decay = -std::abs(piece.power);
  const double x = decay == 0 ? u * width : std::log1p(u * std::expm1(decay * width)) / decay;
  const double mass = piece.power > 0 ? piece.high * std::exp(-x) : piece.low * std::exp(x);
  return std::clamp(mass, piece.low, piece.high);
}

using Pieces = std::vector<Piece>;

Pieces::const_iterator piece_at(const Pieces& pieces, double value, double Piece::*end) {
  return std::ranges::lower_bound(pieces.begin(), pieces.end() - 1, value, {}, end);
}

double weight_below(const Pieces& pieces, Pieces::const_iterator piece) {
  return piece == pieces.begin() ? 0 : (piece - 1)->cumulative_weight;
}

double quantile_of(const Pieces& pieces, double mass) {
  const auto piece = piece_at(pieces, mass, &Piece::high);
  const double share = integral(piece->power, std::log(mass / piece->low)) /
                       integral(piece->power, std::log(piece->high / piece->low));
  return std::lerp(weight_below(pieces, piece), piece->cumulative_weight, share) /
         pieces.back().cumulative_weight;
}

double mass_at(const Pieces& pieces, double quantile) {
  const double weight = quantile * pieces.back().cumulative_weight;
  const auto piece = piece_at(pieces, weight, &Piece::cumulative_weight);
  const double below = weight_below(pieces, piece);
  const double share = std::clamp((weight - below) / (piece->cumulative_weight - below), 0.0, 1.0);
  return from_fuller_end(*piece, piece->power > 0 ? 1 - share : share);
}

}  // namespace

MassFunction kroupa(double min, double max) { return {{0.3, 1.3, 2.3}, {0.08, 0.5}, min, max}; }

MassFunction salpeter(double min, double max) { return {{2.35}, {}, min, max}; }

MassFunction chabrier(double characteristic_mass, double width, double min, double max) {
  // Chords of the parabola in log-log. Twenty to a width are within 0.03% of it.
  const double variance = std::pow(width * std::numbers::ln10, 2);
  const double step = std::sqrt(variance) / 20;
  MassFunction function{.min = min, .max = max};
  for (auto k = static_cast<int>(std::ceil(-std::log(min) / step)); k > 0; --k) {
    function.slopes.push_back(1 - ((k - 0.5) * step + std::log(characteristic_mass)) / variance);
    function.breaks.push_back(std::exp(-(k - 1) * step));
  }
  function.slopes.push_back(2.3);
  return function;
}

std::vector<double> draw_masses(const MassFunction& function, std::size_t n, Random& random) {
  std::vector<double> masses(n, function.min);
  const std::vector<Piece> pieces = pieces_in_range(function);
  if (pieces.empty()) return masses;
  for (double& mass : masses) {
    const double weight = random.uniform(0, pieces.back().cumulative_weight);
    mass = from_fuller_end(*piece_at(pieces, weight, &Piece::cumulative_weight), random.uniform());
  }
  return masses;
}

double mean_mass(const MassFunction& function, double tilt) {
  return function.min * pieces_in_range(function, tilt - 1).back().cumulative_weight /
         pieces_in_range(function, tilt).back().cumulative_weight;
}

void tilt_to_total(std::vector<double>& masses, const MassFunction& function, double total) {
  const Pieces drawn = pieces_in_range(function);
  std::vector<double> quantiles(masses.size());
  std::ranges::transform(masses, quantiles.begin(),
                         [&](double mass) { return quantile_of(drawn, mass); });
  const auto excess = [&](double tilt) {
    const Pieces tilted = pieces_in_range(function, tilt);
    std::ranges::transform(quantiles, masses.begin(), [&](double u) { return mass_at(tilted, u); });
    return std::log(static_cast<double>(std::accumulate(masses.begin(), masses.end(), 0.0L)) /
                    total);
  };
  const double steepest = 400 / std::log(function.max / function.min);  // Short of an overflow.
  const double direction = excess(0) > 0 ? 1 : -1;
  double reach = std::min(1.0, steepest);
  while (direction * excess(direction * reach) > 0) {
    if (reach == steepest) return;
    reach = std::min(2 * reach, steepest);
  }
  std::uintmax_t most_tries = 100;
  const auto [low, high] = std::minmax({0.0, direction * reach});
  excess(boost::math::tools::toms748_solve(
             excess, low, high, [](double a, double b) { return b - a < 1e-14; }, most_tries)
             .first);
}

std::size_t count_to_reach(const MassFunction& function, double total_mass, std::size_t most,
                           Random random) {
  std::size_t count = 0;
  for (double sum = 0;;) {
    for (const double mass : draw_masses(function, /*n=*/1024, random)) {
      if (sum + mass / 2 > total_mass || count == most) return count;
      sum += mass;
      ++count;
    }
  }
}

}  // namespace kickdrift
