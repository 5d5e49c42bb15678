#pragma once

#include <array>

// The stand-in takes minutes for one pair sum of a large cluster. So in the model a run gets its
// results from the CPU's kernels. Now and then each kind of call is also made to the real CUDA back
// end, and the calls between are booked at what that one cost.
namespace kickdrift::model {

struct CardModel {
  const char* name;
  double multiprocessors;
  double fp64_lanes;  ///< Of each. All have 128 for floats.
  double hertz;
};

inline constexpr std::array cards{CardModel{"H100 SXM", 132, 64, 1.98e9},
                                  CardModel{"RTX 4090", 128, 2, 2.52e9}};

/// A third of a survey of 64: a step has three parts, and its runs are not in step.
inline constexpr double shared_clusters = 64.0 / 3;

struct Cost {
  double launches = 0;
  double jobs = 0;  ///< The launches that runs can share.
  double copies = 0;
  double waits = 0;
  double bytes = 0;
  double host_seconds = 0;                            ///< In the back end's own code.
  std::array<double, cards.size()> kernel_seconds{};  ///< On each card.
  double shared_seconds = 0;  ///< On the first, if `shared_clusters` shared each launch.

  void add(const Cost& more, double times);
  void operator+=(const Cost& more) { add(more, 1); }
  void operator-=(const Cost& less) { add(less, -1); }
};

/// Of the calls so far.
struct Books {
  Cost forces;
  Cost potentials;
  Cost others;
  double lent_bodies = 0;  ///< Summed over the steps.
};

Books& books();

/// Otherwise nothing is booked, and the stand-in runs no kernel.
inline bool is_counting = false;

}  // namespace kickdrift::model
