#include "dynamics/ladder/rung.hpp"

namespace kickdrift::ladder {
namespace {

/// Of some pairs: the separation, and what multiplies it and a mass to give a pull.
struct Batch {
  static constexpr std::size_t size = 64;

  double x[size], y[size], z[size], factor[size];
};

/// In two passes, so that the second is done by vectors.
[[gnu::target_clones("avx2", "default")]] void weigh_pairs(const Member* members,
                                                           std::span<const Pair> pairs,
                                                           const Shell& summed, Batch& batch) {
  using smooth_law::force_factor;
  double inners[Batch::size];
  double outers[Batch::size];
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const Vec3 offset = members[pairs[k].second].probe - members[pairs[k].first].probe;
    batch.x[k] = offset.x;
    batch.y[k] = offset.y;
    batch.z[k] = offset.z;
    inners[k] = pairs[k].inner;
    outers[k] = pairs[k].outer;
  }
  const bool is_correction = !std::isinf(summed.inner);
  const double inner = is_correction ? 1 / summed.inner : 0;
  const double outer = is_correction ? 1 / summed.outer : 0;
  const auto weigh = [&](bool less_summed) __attribute__((always_inline)) {
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      const double r2 = norm_squared({batch.x[k], batch.y[k], batch.z[k]});
      const double newton = 1 / (r2 * std::sqrt(r2));
      double factor = force_factor(r2, inners[k], newton) - force_factor(r2, outers[k], newton);
      if (less_summed) factor -= force_factor(r2, inner, newton) - force_factor(r2, outer, newton);
      batch.factor[k] = factor;
    }
  };
  is_correction ? weigh(true) : weigh(false);
}

}  // namespace

void Rung::list_corrections(const Shell& summed) {
  const double inner = 1 / summed.inner;
  const double outer = 1 / summed.outer;
  collector_.collect_where(
      pairs.size(), 4 * pairs_per_batch, corrections,
      [&](std::size_t k) -> bool { return (pairs[k].inner != inner) | (pairs[k].outer != outer); },
      [&](std::size_t k, std::vector<Pair>& found) { found.push_back(pairs[k]); });
}

void Rung::add_pulls(std::span<const Pair> some, const Shell& summed) {
  const auto send = [&](std::size_t first, std::size_t end, const auto& post) {
    Batch batch;
    for (; first < end; first += Batch::size) {
      const std::span part = some.subspan(first, std::min(Batch::size, end - first));
      weigh_pairs(members.data(), part, summed, batch);
      for (std::size_t k = 0; k < part.size(); ++k) {
        const Vec3 pull = batch.factor[k] * Vec3{batch.x[k], batch.y[k], batch.z[k]};
        post(part[k].first, members[part[k].second].gm * pull);
        post(part[k].second, -members[part[k].first].gm * pull);
      }
    }
  };
  pulls_.run(some.size(), pairs_per_batch, members.size(), send,
             [all = members.data()](std::uint32_t k, Vec3 pull) { all[k].pull += pull; });
}

/// Adds `shift` to every mention of a member from `from` on.
void Rung::renumber(std::uint32_t from, int shift) {
  const auto move = [&](std::uint32_t& member) {
    if (member >= from && member != no_member) member += shift;
  };
  for_each_index(pairs.size(), 8 * pairs_per_batch, [&](std::size_t k) {
    move(pairs[k].first);
    move(pairs[k].second);
  });
  for_each_index(traces.size(), 8 * members_per_batch, [&](std::size_t k) {
    move(traces[k].member);
    move(traces[k].partner);
  });
}

void Rung::add_newcomer(std::uint32_t slot, std::uint32_t parent) {
  const std::uint32_t child = index_of(slot);
  Member newcomer = members[parent];
  newcomer.slot = slot;
  members.insert(members.begin() + child, newcomer);
  renumber(child, 1);
  if (parent >= child) ++parent;
  const auto add_pair = [&](std::uint32_t other, double outer, double inner) {
    pairs.push_back({std::min(other, child), std::max(other, child), outer, inner});
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (std::size_t k = 0, count = pairs.size(); k < count; ++k) {
    const Pair pair = pairs[k];
    if (pair.first != parent && pair.second != parent) continue;
    add_pair(pair.first + pair.second - parent, pair.outer, pair.inner);
  }
  add_pair(parent, 0, 0);
}

void Rung::replay(const Regrouping& transfers) {
  for (const Transfer& star : transfers) {
    if (star.slot == star.to && star.from != star.to) add_newcomer(star.to, index_of(star.from));
  }
  for (const Transfer& star : transfers) {
    const std::uint32_t from = index_of(star.from);
    const std::uint32_t to = index_of(star.to);
    hand_over(traces, star.slot, star.gm, from, to);
    if (star.slot != star.from || from == to) continue;
    for (Trace& trace : traces) trace.partner = trace.partner == from ? to : trace.partner;
  }
  std::erase_if(traces, [&](const Trace& trace) {
    return trace.is_of_body &&
           std::ranges::find(transfers, trace.slot, &Transfer::from) != transfers.end();
  });
  for (const Transfer& star : transfers) {
    if (star.slot != star.from || star.from == star.to) continue;
    const std::uint32_t gone = index_of(star.from);
    members.erase(members.begin() + gone);
    std::erase_if(pairs,
                  [&](const Pair& pair) { return pair.first == gone || pair.second == gone; });
    renumber(gone + 1, -1);
  }
}

void Rung::follow(std::span<const Regrouping> regroupings, const Slots& bodies) {
  for (const Regrouping& each : regroupings) replay(each);
  has_plain_traces = false;
  for_each_index(members.size(), 4 * members_per_batch, [&](std::size_t k) {
    members[k].gm = bodies.gm[members[k].slot];
    members[k].has_orbits = bodies.has_orbits(members[k].slot);
  });
}

std::uint32_t Rung::index_of(std::uint32_t slot) const {
  return std::ranges::lower_bound(members, slot, {}, &Member::slot) - members.begin();
}

}  // namespace kickdrift::ladder
