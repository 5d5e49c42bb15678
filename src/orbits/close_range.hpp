// Collisions and relativity, for every solver. Units are pc and km/s.
#pragma once

#include <optional>
#include <vector>

#include "core/life.hpp"
#include "core/pairs/contact.hpp"
#include "core/pairs/post_newtonian.hpp"
#include "orbits/forest.hpp"

namespace kickdrift::orbits {

/// How long ago two points came within `contact`, if they have on an orbit that they have followed
/// for the last `elapsed`.
std::optional<double> since_contact(const KeplerOrbit& orbit, double contact, double elapsed);

/// The rules for two stars. Those of the default are Newton's points, to which nothing happens.
class ClosePair {
 public:
  /// What relativity makes of a bound orbit in some time, averaged over its period.
  struct Decay {
    Elements orbit;
    double turn = 0;  ///< Of the pericentre, in radians.
  };
  struct Outcome {
    KeplerOrbit orbit;
    std::optional<double> since_collision;
  };

  ClosePair() = default;
  ClosePair(const Extent& first, const Extent& second, bool has_relativity);

  bool is_newtonian() const { return contact_ == 0; }
  double contact() const { return contact_; }

  /// What becomes of an orbit that has followed Newton's law for the last `elapsed`, if anything.
  std::optional<Outcome> after(const KeplerOrbit& orbit, double elapsed) const;

  /// These take bound orbits. The rates are zero for one that is too wide to need relativity.
  double precession_rate(Elements orbit) const;
  Elements decay_rates(Elements orbit) const;
  Decay decay(Elements orbit, double elapsed) const;
  bool merges_on(Elements orbit) const;
  /// For an orbit that has merged, or decays to a merger, within `elapsed`.
  double time_until_merger(Elements orbit, double elapsed) const;

 private:
  bool is_relativistic(double semi_latus_rectum) const;
  KeplerOrbit after_passage(const KeplerOrbit& orbit) const;

  RelativisticPair masses_;
  double contact_ = 0;
  double plunge_ = 0;
  bool has_relativity_ = false;
  bool radiates_ = false;  ///< Not if stellar evolution counts that with all else that shrinks it.
};

/// How fast a shape changes while its eccentricity decays at that rate.
inline OrbitShape damping_of(const OrbitShape& shape, Elements rates) {
  if (rates.eccentricity == 0) return {};
  const double e = norm(shape.e);
  return rates.eccentricity * OrbitShape{shape.e / e, (-e / norm_squared(shape.j)) * shape.j};
}

/// The stars' sizes, by row.
class CloseRange {
 public:
  CloseRange() = default;
  CloseRange(std::span<const Life> lives, ClosePhysics physics);

  bool any() const { return !extents_.empty(); }
  bool has_relativity() const { return has_relativity_; }

  /// Without its mass.
  Extent extent_of(std::uint32_t row) const {
    return row < extents_.size() ? extents_[row] : Extent{};
  }
  /// For each unit of G M, the largest semi-latus rectum that relativity acts on.
  double relativistic_size() const;

  /// For the parts of an orbit, if both are single stars.
  ClosePair pair_of(const Orbit& orbit) const;
  /// For those of a tree's outermost orbit, whatever they are.
  ClosePair pair_of(Tree tree) const { return tree.size() == 1 ? pair_of(tree[0]) : ClosePair{}; }

  /// Until a process has made their product, two stars that have met are one of about its size.
  void stick(const Orbit& orbit);

 private:
  std::vector<Extent> extents_;
  bool has_relativity_ = false;
};

}  // namespace kickdrift::orbits
