#pragma once

#include "kernels/cuda/pair_search.cuh"
#include "kernels/held_passes.hpp"

// The loops of kernels/held_passes.hpp. Each function queues one kernel.
namespace kickdrift::gpu {

/// Loops that add something up write one part for each warp.
inline std::size_t parts_of(std::size_t members) {
  return ceil_div(static_cast<int>(members), warp_size);
}

/// Lets the step stand, and takes `bodies` from the host.
void enqueue_take_back(const held::Arrays& all, DeviceSpan<const HeldBody> bodies);

/// What the host is told first in a step. All that is found is counted, and what fits is written.
struct Tally {
  unsigned long long pairs = 0;
  unsigned long long lent = 0;
  Vec3 middle;
};

void enqueue_widths(const held::Arrays& all, const HeldStep& step, DeviceSpan<Tally> tally);
void enqueue_casting(const held::Arrays& all, const HeldStep& step, DeviceSpan<Tally> tally,
                     DeviceSpan<LentBody> lent);

/// `net_pull` and `radius` are those of the last sum.
void enqueue_moves(const held::Arrays& all, const Moves& moves, Vec3 net_pull, double radius,
                   DeviceSpan<const LentProbe> lent);

void enqueue_notes(const held::Arrays& all, const held::Found& found, DeviceSpan<Vec3> lent_pulls,
                   DeviceSpan<held::Load> loads);

/// The host has not seen the `loads` of the last sum yet, so each warp adds them up.
void enqueue_closing(const held::Arrays& all, const HeldStep& step, const Closing& closing,
                     Vec3 middle, DeviceSpan<const held::Load> loads,
                     DeviceSpan<held::Account> accounts);

}  // namespace kickdrift::gpu
