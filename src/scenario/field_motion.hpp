#pragma once

#include "fields/trajectories.hpp"
#include "scenario/field_kinds.hpp"
#include "scenario/orbit_keys.hpp"

namespace kickdrift {

/// The keys by which a [[field]] of any kind changes its strength.
class StatedStrength {
 public:
  explicit StatedStrength(const Section& term);
  void apply(TermLaw& law, const UnitSystem& units) const;

 private:
  std::optional<std::pair<Amount, Amount>> growth_;
  std::shared_ptr<const MassTable> masses_;
};

/// The keys that make a [[field]] of matter into a body that moves.
class StatedMotion {
 public:
  StatedMotion() = default;
  StatedMotion(Section& term, FieldSources& sources);

  bool has_reflex() const { return has_reflex_; }

  /// Makes the laws a body's. One that is to orbit has no path yet, and is returned.
  std::optional<fields::FreeBody> apply(std::vector<TermLaw>& laws, const UnitSystem& units) const;

 private:
  std::optional<StatedPoint> point_;
  std::shared_ptr<const Trajectory> path_;
  bool has_reflex_ = false;
  std::optional<std::string> friction_;  ///< Its key and place, if it is braked.
};

}  // namespace kickdrift
