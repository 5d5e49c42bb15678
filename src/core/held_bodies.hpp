// The seam of a back end that keeps the bodies of `nested` from step to step.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/pairs/contact.hpp"
#include "core/shell_sums.hpp"
#include "core/step_errors.hpp"
#include "core/widths.hpp"

namespace kickdrift {

/// A star, or a binary or multiple as a point, between two steps. Orbits wait on the host.
struct HeldBody {
  Vec3 position;
  Vec3 velocity;
  Vec3 jerk;
  Extent extent;
  double size = 0;  ///< Of its orbits.
  /// Between these times the host has nothing to do with it, unless it has neighbours.
  double calm_from = 0;
  double calm_until = 0;
  std::uint32_t slot = 0;
  int doublings = 0;  ///< Of its width, by its errors.
};

/// What one step goes by.
struct HeldStep {
  double time = 0;
  double dt = 0;
  WidthRule widths;
  ReachRule reaches;
  RoundingRule rounding;
  double calm_residual = 0;  ///< A larger one, times G, is told to the host.

  // A pair is left to the host if it may need more than Kepler's equation.
  double joining_frequency = 0;
  double least_flyby = 0;        ///< The least change of a velocity that is logged, or zero.
  double relativistic_size = 0;  ///< For each unit of G M, the widest orbit that precesses.
  double speed_of_light = 0;     ///< Zero if stars never meet.

  // So is a body on which the steady field's pull may change within `field_time`, if that is not 0.
  double field_time = 0;
  PhasePoint origin;
  Vec3 origin_acceleration;
};

/// A body that the host is to take through a step.
struct LentBody {
  Vec3 position;
  Vec3 velocity;
  Vec3 jerk;
  Vec3 pull;  ///< From the last sum.
  double width = 1;
  std::uint32_t slot = 0;
};

struct Loan {
  std::vector<LentBody> bodies;  ///< In any order.
  std::vector<RowPair> pairs;    ///< The slots of all neighbours, lent or not, in any order.
  Vec3 middle;                   ///< Of the cluster.
};

/// What the held bodies do between two sums, in this order.
struct Moves {
  int kick = -1;  ///< Which of the step's three, if any.
  double kick_dt = 0;
  double drift = 0;
  double look_ahead = 0;    ///< The pull is extrapolated for so long, by the jerk.
  double displacement = 0;  ///< The next sum is taken at x + this times the pull.
};

/// The last kick of a step.
struct Closing {
  double kick_dt = 0;
  bool keeps_jerk = false;  ///< Whether the step's trend gives a new one.
};

struct LentProbe {
  Vec3 position;
  std::uint32_t slot = 0;
};

/// A lone body, which is its own `partner`, or a pair.
struct RoughBody {
  double residual = 0;
  std::uint32_t slot = 0;
  std::uint32_t partner = 0;
  bool is_tracer = false;
};

struct HeldErrors {
  std::vector<RoughBody> rough;  ///< Those over `calm_residual`.
  double residual = 0;           ///< Of all the others.
  Rounding rounding;
};

/// Takes the top rung's steps for the lone bodies and the lone pairs of stars, and lends the others
/// to the host. Which those are, and every result, depends on the bodies alone.
class HeldBodies {
 public:
  virtual ~HeldBodies() = default;

  /// All the bodies, in the order of their slots, of which there are `slots`.
  virtual void load(std::span<const HeldBody> bodies, std::size_t slots) = 0;

  /// After the host has joined or parted bodies within a step: all that there are now.
  virtual void relist(std::span<const std::uint32_t> slots, std::span<const double> gm) = 0;

  /// Makes the `moves`, and sums the smooth law of `radius` and the field for all the bodies. It
  /// gives the `pulls` on those that are lent, and returns the field's power.
  virtual FieldPower sum(const Moves& moves, double radius, const FieldView& field,
                         std::span<const LentProbe> lent, std::span<Vec3> pulls,
                         const Closing* closing) = 0;

  /// Begins a step, at the places of the last sum.
  virtual void lend(const HeldStep& step, Loan& loan) = 0;

  /// After the sum that has closed a step.
  virtual const HeldErrors& errors() = 0;

  /// As `ShellSums::sum_tides`, with the bodies where they were last summed.
  virtual void sum_tides(std::span<const Vec3> places, double nearest,
                         std::span<DistantPull> tides) = 0;

  /// Lets the step stand. `lent` are the bodies that the host has made of those that it was lent.
  virtual void take_back(std::span<const HeldBody> lent) = 0;

  /// By slot, as they were after the last step that stands. Empty slots hold nothing of use.
  virtual void fetch(std::vector<HeldBody>& bodies) = 0;

  virtual std::uint64_t memory_bytes() const = 0;
};

}  // namespace kickdrift
