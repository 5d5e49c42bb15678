#include "stellar/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kickdrift::stellar {
namespace {

/// Under this mass a star is mostly convective, and Hurley's type is 0.
constexpr double convective_mass = 0.7;

constexpr std::size_t index_of(Type phase) { return static_cast<std::size_t>(phase) - 1; }
constexpr Type phase_with(std::size_t index) { return static_cast<Type>(index + 1); }

double blend(double low, double high, double weight) { return low + weight * (high - low); }

TrackPoint blend(const TrackPoint& low, const TrackPoint& high, double weight, double mass_weight) {
  return {blend(low.elapsed, high.elapsed, weight), blend(low.mass, high.mass, mass_weight),
          blend(low.core_mass, high.core_mass, weight),
          blend(low.log_radius, high.log_radius, weight),
          blend(low.log_luminosity, high.log_luminosity, weight)};
}

/// A track has a say in the shape of a phase only for the time that it spends there. The mass
/// keeps the plain weight, and so stays continuous from phase to phase.
double weight_in_phase(double low_share, double high_share, double weight) {
  const double high = weight * high_share;
  return high > 0 ? high / ((1 - weight) * low_share + high) : 0;
}

/// Between two rows or columns of a table, and how near to the second.
struct Bracket {
  std::size_t low = 0;
  std::size_t high = 0;
  double weight = 0;
};

/// Brackets `x` among `count` rising values, of which there are at least two. Every star takes
/// another way through the search, so it is written to compile without branches.
template <class ValueAt>
Bracket bracket(std::size_t count, const ValueAt& value_at, double x) {
  std::size_t low = 0;
  for (std::size_t left = count - 1; left > 1; left -= left / 2) {
    low += value_at(low + left / 2) <= x ? left / 2 : 0;
  }
  const double start = value_at(low);
  const double width = value_at(low + 1) - start;
  return {low, low + 1, width > 0 ? std::clamp((x - start) / width, 0.0, 1.0) : 1};
}

/// Linear in the logarithm.
Bracket bracket_metallicity(const std::vector<double>& metallicities, double metallicity) {
  if (metallicities.size() == 1) return {};
  return bracket(
      metallicities.size(), [&](std::size_t k) { return std::log(metallicities[k]); },
      std::log(metallicity));
}

}  // namespace

Tracks::Tracks(const TrackGrid& grid, double metallicity) : first_point_(grid.first_point) {
  const Bracket rows = bracket_metallicity(grid.metallicities, metallicity);
  const auto between = [&](double low, double high) { return blend(low, high, rows.weight); };
  for (std::size_t k = 0; k < grid.rows[rows.low].size(); ++k) {
    const TabulatedTrack& low = grid.rows[rows.low][k];
    const TabulatedTrack& high = grid.rows[rows.high][k];
    const double low_life = std::accumulate(low.durations.begin(), low.durations.end(), 0.0);
    const double high_life = std::accumulate(high.durations.begin(), high.durations.end(), 0.0);
    Column column{.log_lifetime = between(std::log(low_life), std::log(high_life)),
                  .fate = rows.weight <= 0.5 ? low.fate : high.fate,
                  .helium_core = between(low.helium_core / low.initial_mass,
                                         high.helium_core / high.initial_mass),
                  .carbon_core = between(low.carbon_core / low.initial_mass,
                                         high.carbon_core / high.initial_mass)};
    for (std::size_t phase = 0; phase < track_phases; ++phase) {
      const double low_share = low.durations[phase] / low_life;
      const double high_share = high.durations[phase] / high_life;
      column.shares[phase] = rows.weight == 1 ? high_share : between(low_share, high_share);
      const double say = weight_in_phase(low_share, high_share, rows.weight);
      for (std::size_t p = first_point_[phase]; p < first_point_[phase + 1]; ++p) {
        TrackPoint point = blend(low.points[p], high.points[p], say, rows.weight);
        point.log_radius *= std::numbers::ln10;
        point.log_luminosity *= std::numbers::ln10;
        column.points.push_back(point);
      }
    }
    columns_.push_back(std::move(column));
    log_masses_.push_back(between(std::log(low.initial_mass), std::log(high.initial_mass)));
  }
  lightest_ = std::exp(log_masses_.front());
  heaviest_ = std::exp(log_masses_.back());
}

/// The points of one phase of a track, blended when they are asked for.
class Track::Phase {
 public:
  Phase(const Track& track, std::size_t index)
      : size(track.tracks_->first_point_[index + 1] - track.tracks_->first_point_[index]),
        low_(track.low_->points.data() + track.tracks_->first_point_[index]),
        high_(track.high_->points.data() + track.tracks_->first_point_[index]),
        weight_(
            weight_in_phase(track.low_->shares[index], track.high_->shares[index], track.weight_)),
        mass_weight_(track.weight_) {}

  TrackPoint operator[](std::size_t k) const {
    return blend(low_[k], high_[k], weight_, mass_weight_);
  }

  TrackPoint at(double elapsed) const {
    const Bracket points = bracket(
        size, [&](std::size_t k) { return blend(low_[k].elapsed, high_[k].elapsed, weight_); },
        elapsed);
    return blend((*this)[points.low], (*this)[points.high], points.weight, points.weight);
  }

  std::size_t size;

 private:
  const TrackPoint* low_;
  const TrackPoint* high_;
  double weight_;
  double mass_weight_;
};

Track::Track(const Tracks& tracks, double initial_mass)
    : tracks_(&tracks), initial_mass_(initial_mass) {
  const std::vector<double>& grid = tracks.log_masses_;
  const double log_mass = std::log(initial_mass);
  const Bracket columns = bracket(
      grid.size(), [&](std::size_t k) { return grid[k]; }, log_mass);
  low_ = &tracks.columns_[columns.low];
  high_ = &tracks.columns_[columns.high];
  weight_ = columns.weight;
  lifetime_ = std::exp(blend(low_->log_lifetime, high_->log_lifetime, weight_));
}

double Track::duration(Type phase) const {
  const std::size_t k = index_of(phase);
  return lifetime_ * ((1 - weight_) * low_->shares[k] + weight_ * high_->shares[k]);
}

Stage Track::stage_at(double age) const {
  Stage last;
  double start = 0;
  for (std::size_t k = 0; k < track_phases; ++k) {
    const double length = duration(phase_with(k));
    if (length == 0) continue;
    if (age < start + length) return {phase_with(k), std::max(age - start, 0.0) / length};
    start += length;
    last = {phase_with(k), 1};
  }
  return last;
}

double Track::age_at(Stage stage) const {
  double start = 0;
  for (std::size_t k = 0; k < index_of(stage.phase); ++k) start += duration(phase_with(k));
  return start + stage.elapsed * duration(stage.phase);
}

Appearance Track::at(Stage stage) const {
  const TrackPoint point = Phase(*this, index_of(stage.phase)).at(stage.elapsed);
  const bool is_convective = stage.phase == Type::main_sequence && initial_mass_ < convective_mass;
  return {is_convective ? Type::low_mass_main_sequence : stage.phase, initial_mass_ * point.mass,
          initial_mass_ * std::min(point.core_mass, point.mass), std::exp(point.log_radius),
          std::exp(point.log_luminosity)};
}

std::vector<Stage> Track::stages() const {
  std::vector<Stage> all;
  for (std::size_t k = 0; k < track_phases; ++k) {
    if (duration(phase_with(k)) == 0) continue;
    const Phase phase(*this, k);
    for (std::size_t p = 0; p < phase.size; ++p) all.push_back({phase_with(k), phase[p].elapsed});
  }
  return all;
}

double Track::final_mass() const {
  return initial_mass_ * blend(low_->points.back().mass, high_->points.back().mass, weight_);
}

double Track::helium_core() const {
  return initial_mass_ * blend(low_->helium_core, high_->helium_core, weight_);
}

double Track::carbon_core() const {
  return initial_mass_ * blend(low_->carbon_core, high_->carbon_core, weight_);
}

}  // namespace kickdrift::stellar
