#pragma once

#include <array>
#include <vector>

#include "core/stellar_types.hpp"
#include "core/track_table.hpp"

namespace kickdrift::stellar {

/// A place on a track.
struct Stage {
  Type phase = Type::main_sequence;  ///< From `main_sequence` to `helium_giant`.
  double elapsed = 0;                ///< The part of the phase that has gone.
};

class Track;

/// The tracks of a grid, blended to one metallicity.
class Tracks {
 public:
  /// A metallicity outside the grid gets the nearest row.
  Tracks(const TrackGrid& grid, double metallicity);

  double lightest() const { return lightest_; }
  double heaviest() const { return heaviest_; }

  /// The mass must be within the table. The result refers to this object.
  Track of(double initial_mass) const;

 private:
  friend Track;

  /// A track with its cores over its initial mass, and natural logarithms in its points.
  struct Column {
    double log_lifetime = 0;
    std::array<double, track_phases> shares{};  ///< Of the lifetime.
    Fate fate = Fate::helium_white_dwarf;
    double helium_core = 0;
    double carbon_core = 0;
    std::vector<TrackPoint> points;
  };

  std::array<std::size_t, track_phases + 1> first_point_;
  std::vector<double> log_masses_;
  std::vector<Column> columns_;
  double lightest_ = 0;
  double heaviest_ = 0;
};

/// The life of one star until its last moment before death: a blend of two neighbouring tracks.
class Track {
 public:
  double initial_mass() const { return initial_mass_; }
  double lifetime() const { return lifetime_; }
  double duration(Type phase) const;

  /// Ages beyond either end count as that end.
  Stage stage_at(double age) const;
  double age_at(Stage stage) const;

  /// Those of its points, from its birth to its last moment.
  std::vector<Stage> stages() const;

  /// The phase must have a duration.
  Appearance at(Stage stage) const;
  Appearance at(double age) const { return at(stage_at(age)); }

  Fate fate() const { return weight_ <= 0.5 ? low_->fate : high_->fate; }
  double final_mass() const;
  double helium_core() const;
  double carbon_core() const;

 private:
  friend Tracks;
  class Phase;

  Track(const Tracks& tracks, double initial_mass);

  const Tracks* tracks_;
  const Tracks::Column* low_;
  const Tracks::Column* high_;
  double weight_;
  double initial_mass_;
  double lifetime_;
};

inline Track Tracks::of(double initial_mass) const { return {*this, initial_mass}; }

}  // namespace kickdrift::stellar
