#include "kernels/cuda/held_kernels.cuh"

#include "kernels/cuda/jobs.cuh"
#include "kernels/cuda/warp.cuh"

namespace kickdrift::gpu {
namespace {

// In a loop over both, the members and the bodies from the host are never the same.

struct TakeBack : ForEach {
  held::Arrays all;
  DeviceSpan<const HeldBody> bodies;

  __device__ void operator()() const {
    const std::size_t k = item_index();
    if (k < all.count) held::keep_step(all, k);
    if (k < bodies.size()) held::receive(all, bodies[k]);
  }
};

struct ChooseWidths : ForEach {
  held::Arrays all;
  HeldStep step;
  DeviceSpan<Tally> tally;

  __device__ void operator()() const {
    const PhasePoint middle{warp_centre(held::Column<true>{all}),
                            warp_centre(held::Column<false>{all})};
    const std::size_t k = item_index();
    if (k < all.count) held::prepare_search(all, step, middle, k);
    if (k == 0) tally[0] = {0, 0, middle.position};
  }
};

struct CastMembers : ForEach {
  held::Arrays all;
  HeldStep step;
  DeviceSpan<Tally> tally;
  DeviceSpan<LentBody> lent;

  __device__ void operator()() const {
    const std::size_t k = item_index();
    if (k >= all.count || !held::cast(all, step, k)) return;
    const std::size_t place = atomicAdd(&tally[0].lent, 1ULL);
    if (place < lent.size()) lent[place] = held::lent_form(all, k);
  }
};

struct MoveMembers : ForEach {
  held::Arrays all;
  Moves moves;
  Vec3 net_pull;
  double radius;
  DeviceSpan<const LentProbe> lent;

  __device__ void operator()() const {
    const std::size_t k = item_index();
    if (k < all.count) held::move(all, moves, net_pull, radius, k);
    if (k < lent.size()) held::place_lent(all, lent[k], k);
  }
};

struct NoteSums : ForEach {
  held::Arrays all;
  held::Found found;
  DeviceSpan<Vec3> lent_pulls;
  DeviceSpan<held::Load> loads;

  __device__ void operator()() const {
    const std::size_t k = item_index();
    if (k / warp_size >= loads.size()) return;  // Whole warps leave.
    held::Load load;
    if (k < all.count) load = held::note_sum(all, found, lent_pulls.data(), lent_pulls.size(), k);
    load.force = warp_sum(load.force);
    load.mass = warp_sum(load.mass);
    if (found.powers != nullptr)
      load.power = {warp_sum(load.power.rate), warp_sum(load.power.carried_pull)};
    if (lane_index() == 0) loads[k / warp_size] = load;
  }
};

struct CloseSteps : ForEach {
  held::Arrays all;
  HeldStep step;
  Closing closing;
  Vec3 middle;
  DeviceSpan<const held::Load> loads;
  DeviceSpan<held::Account> accounts;

  __device__ void operator()() const {
    const std::size_t k = item_index();
    if (k / warp_size >= accounts.size()) return;  // Whole warps leave.
    Vec3 force;
    double mass = 0;
    for (std::size_t part = lane_index(); part < loads.size(); part += warp_size) {
      force += loads[part].force;
      mass += loads[part].mass;
    }
    const Vec3 net_pull = from_lane(held::net_pull_of(warp_sum(force), warp_sum(mass)), 0);
    held::Account own;
    if (k < all.count) own = held::close_step(all, step, closing, net_pull, middle, k);
    const held::Account sum{warp_sum(own.residual),
                            warp_sum(own.rough_count),
                            {warp_sum(own.rounding.of_positions), warp_sum(own.rounding.of_pulls)}};
    if (lane_index() == 0) accounts[k / warp_size] = sum;
  }
};

}  // namespace

void enqueue_take_back(const held::Arrays& all, DeviceSpan<const HeldBody> bodies) {
  add_job_for_each(all.count, TakeBack{{}, all, bodies});
}

void enqueue_widths(const held::Arrays& all, const HeldStep& step, DeviceSpan<Tally> tally) {
  add_job_for_each(all.count, ChooseWidths{{}, all, step, tally});
}

void enqueue_casting(const held::Arrays& all, const HeldStep& step, DeviceSpan<Tally> tally,
                     DeviceSpan<LentBody> lent) {
  add_job_for_each(all.count, CastMembers{{}, all, step, tally, lent});
}

void enqueue_moves(const held::Arrays& all, const Moves& moves, Vec3 net_pull, double radius,
                   DeviceSpan<const LentProbe> lent) {
  add_job_for_each(all.count, MoveMembers{{}, all, moves, net_pull, radius, lent});
}

void enqueue_notes(const held::Arrays& all, const held::Found& found, DeviceSpan<Vec3> lent_pulls,
                   DeviceSpan<held::Load> loads) {
  add_job_for_each(all.count, NoteSums{{}, all, found, lent_pulls, loads});
}

void enqueue_closing(const held::Arrays& all, const HeldStep& step, const Closing& closing,
                     Vec3 middle, DeviceSpan<const held::Load> loads,
                     DeviceSpan<held::Account> accounts) {
  add_job_for_each(all.count, CloseSteps{{}, all, step, closing, middle, loads, accounts});
}

}  // namespace kickdrift::gpu
