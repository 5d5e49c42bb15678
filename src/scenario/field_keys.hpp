#pragma once

#include "core/gravity.hpp"
#include "io/kept_file.hpp"
#include "scenario/section.hpp"

namespace kickdrift {

/// The sum of every [[field]], read and checked.
class StatedField {
 public:
  StatedField(Document& document, RunUnits units);

  /// Gives the terms, sized by the units, to a gravity that has none. `start` is the run's, in its
  /// units.
  void add_to(Gravity& gravity, const UnitSystem& units, double start) const;

  const std::vector<KeptFile>& files() const { return files_; }

  /// The Sun of a physical run: that of the first model of the Milky Way, or else the usual one.
  /// In a table it has the usual peculiar motion, on top of the circular velocity at its
  /// `position`.
  Vec3 sun_position() const;
  Vec3 sun_velocity(Vec3 position) const;

 private:
  struct Part;

  std::vector<std::shared_ptr<const Part>> parts_;
  std::optional<PhasePoint> sun_;
  bool has_table_ = false;
  std::vector<KeptFile> files_;
  std::vector<std::shared_ptr<const std::vector<double>>> arrays_;
};

/// Refuses a second whole Milky Way in the place of the first, as each has all of its mass.
void require_one_milky_way(Document& document);

/// Whether a [[field]] stands for the galaxy, and is not something in it or beside it.
bool is_galaxy(const Section& term);

}  // namespace kickdrift
