#include "dynamics/ladder/rung.hpp"

namespace kickdrift::ladder {
namespace {

/// In three passes over a batch, so that the middle one is done by vectors.
template <bool is_correction, class Post>
[[gnu::target_clones("avx2", "default")]] void pull_pairs(std::span<const Member> members,
                                                          std::span<const Pair> pairs, double inner,
                                                          double outer, const Post& post) {
  constexpr std::size_t batch = 64;
  double x[batch], y[batch], z[batch], inners[batch], outers[batch], factors[batch];  // NOLINT
  for (std::size_t start = 0; start < pairs.size(); start += batch) {
    const Pair* pair = &pairs[start];
    const std::size_t count = std::min(batch, pairs.size() - start);
    for (std::size_t k = 0; k < count; ++k) {
      const Vec3 offset = members[pair[k].second].probe - members[pair[k].first].probe;
      x[k] = offset.x;
      y[k] = offset.y;
      z[k] = offset.z;
      inners[k] = pair[k].inner;
      outers[k] = pair[k].outer;
    }
    for (std::size_t k = 0; k < count; ++k) {
      using smooth_law::force_factor;
      const double r2 = x[k] * x[k] + y[k] * y[k] + z[k] * z[k];
      const double newton = 1 / (r2 * std::sqrt(r2));
      factors[k] = force_factor(r2, inners[k], newton) - force_factor(r2, outers[k], newton);
      if (is_correction)
        factors[k] -= force_factor(r2, inner, newton) - force_factor(r2, outer, newton);
    }
    for (std::size_t k = 0; k < count; ++k) {
      const Vec3 pull = factors[k] * Vec3{x[k], y[k], z[k]};
      post(pair[k].first, members[pair[k].second].gm * pull);
      post(pair[k].second, -members[pair[k].first].gm * pull);
    }
  }
}

}  // namespace

void Rung::list_corrections(const Shell& summed) {
  const double inner = 1 / summed.inner;
  const double outer = 1 / summed.outer;
  collector_.collect(pairs.size(), 4 * pairs_per_batch, corrections,
                     [&](std::size_t k, std::vector<Pair>& found) {
                       const Pair& pair = pairs[k];
                       if (pair.inner != inner || pair.outer != outer) found.push_back(pair);
                     });
}

void Rung::add_pulls(std::span<const Pair> some, const Shell& summed) {
  const auto send = [&](std::size_t first, std::size_t end, const auto& post) {
    const std::span part = some.subspan(first, end - first);
    if (std::isinf(summed.inner)) return pull_pairs<false>(members, part, 0, 0, post);
    pull_pairs<true>(members, part, 1 / summed.inner, 1 / summed.outer, post);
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
