// What a body that has orbits and a neighbour outside its group do to each other in a drift, beyond
// what points would.
#pragma once

#include "dynamics/ladder/plan.hpp"
#include "dynamics/ladder/rung.hpp"

namespace kickdrift::ladder {

struct Passage {
  std::uint32_t host;  ///< The member whose orbit is turned.
  std::uint32_t perturber;
};

/// Adds those of a pair that turn an orbit by enough to matter.
void note_passages(const Rung& rung, const Pair& pair, const Slots& bodies, const Plan& plan,
                   double duration, std::vector<Passage>& found);

/// All those of one drift.
class Passages {
 public:
  /// `find(pair, found)` is called for each of `count` pairs that `is_near`.
  template <class IsNear, class Find>
  void list(std::size_t count, const IsNear& is_near, const Find& find) {
    collector_.collect_where(count, pairs_per_batch / 2, list_, is_near, find);
  }

  /// Turns the orbits and kicks both bodies. A host's energy makes up for the work of those kicks.
  Effort act(const Rung& rung, Slots& bodies, const Plan& plan, double time, double duration);

 private:
  /// The change of one body's velocity.
  struct Kick {
    Vec3 change;
    double work = 0;
    std::uint32_t slot = 0;
  };

  void sort_by_host(std::size_t members);

  Collector<Passage> collector_;
  std::vector<Passage> list_;
  std::vector<std::uint32_t> hosts_;
  std::vector<std::uint32_t> ends_;    ///< By member: of its kicks, if it is a host.
  std::vector<std::uint32_t> kicked_;  ///< For each host its perturbers, and then itself.
  std::vector<Kick> kicks_;
  Scatter<Kick*> scatter_;
};

}  // namespace kickdrift::ladder
