#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/parallel_lists.hpp"
#include "core/smooth_law.hpp"
#include "dynamics/ladder/residual.hpp"
#include "dynamics/ladder/slots.hpp"

namespace kickdrift::ladder {

/// The inverse radius of a pair whose whole force has been applied.
inline constexpr double applied = 1e60;

/// Two members of a rung. Its kicks apply the smooth law of the inner radius less that of the outer
/// one, which the rungs above have applied. Both are stored as inverses, so zero is no force.
struct Pair {
  Pair() {}  // Sets nothing, so that a list grows at no cost before threads fill it.
  Pair(std::uint32_t one, std::uint32_t other, double above, double own)
      : first(one), second(other), outer(above), inner(own) {}

  std::uint32_t first;
  std::uint32_t second;
  double outer;
  double inner;

  /// Then all of its force is left to what lies below.
  bool is_whole() const { return inner == 0; }
};

/// A body as one rung sees it.
struct alignas(64) Member {
  Vec3 probe;  ///< Where its force is taken.
  double gm = 0;
  Vec3 pull;
  std::uint32_t slot = 0;
  bool owes_field = false;   ///< No rung above has applied the static field to it,
  bool takes_field = false;  ///< and this one does.
  bool has_orbits = false;
  Vec3 velocity;  ///< After the last kick.
  double width = 1;
  Vec3 trend;  ///< From this step's pulls: how much the next half step will add to the last.
};

/// On the top rung.
inline Member member_in(const Slots& bodies, std::uint32_t slot, const Plan& plan) {
  return {.probe = bodies.position[slot],
          .gm = bodies.gm[slot],
          .slot = slot,
          .owes_field = !plan.gravity.field.empty(),
          .has_orbits = bodies.has_orbits(slot),
          .velocity = bodies.velocity[slot]};
}

/// No nearer than this, squared, do two members come within `duration`. It takes no division.
inline double least_distance2(const Member& one, const Member& other, double duration) {
  const Vec3 travel = duration * (other.velocity - one.velocity);
  const Vec3 midway = other.probe - one.probe + 0.5 * travel;
  return norm_squared(midway) - std::abs(dot(midway, travel));
}

/// A star whose body the solver has replaced.
struct Transfer {
  std::uint32_t slot;  ///< Its own.
  double gm;
  std::uint32_t from;  ///< Those of its body, before and after.
  std::uint32_t to;
};

/// All those of one group in one drift.
using Regrouping = boost::container::small_vector<Transfer, 4>;

/// A loop over fewer takes no longer than another thread needs to join in.
inline constexpr std::size_t members_per_batch = 256;
inline constexpr std::size_t pairs_per_batch = 384;

/// The bodies and pairs that share one step.
class Rung {
 public:
  int depth = 0;
  std::vector<Member> members;  ///< In the order of their slots.
  std::vector<Pair> pairs;
  /// On a dense rung, those to which the back end applies another shell than their own.
  std::vector<Pair> corrections;
  double unlisted = 0;     ///< The `outer` of the pairs that are not listed.
  bool has_field = false;  ///< Whether any member's pull differs from the back end's by the field.
  bool leaves_field = false;  ///< Whether any leaves the field to the rungs below.
  std::vector<Trace> traces;
  bool has_plain_traces = true;  ///< One for each member in its order, and none with a partner.

  void list_corrections(const Shell& summed);

  /// Adds the pull of `pairs` at the probes, less that of a shell that the back end has summed.
  void add_pulls(std::span<const Pair> some, const Shell& summed);

  /// Catches up with what the solver has done below. A new body takes the place and the pairs of
  /// the one that its head has left, and a body that is gone leaves none.
  void follow(std::span<const Regrouping> regroupings, const Slots& bodies);

  std::uint32_t index_of(std::uint32_t slot) const;

 private:
  void replay(const Regrouping& transfers);
  void add_newcomer(std::uint32_t slot, std::uint32_t parent);
  void renumber(std::uint32_t from, int shift);

  Collector<Pair> collector_;
  Scatter<Vec3> pulls_;
};

}  // namespace kickdrift::ladder
