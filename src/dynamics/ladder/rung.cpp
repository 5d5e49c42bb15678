#include "dynamics/ladder/rung.hpp"

#include <numeric>

#include "core/smooth_law.hpp"

namespace kickdrift::ladder {
namespace {

constexpr std::uint32_t gone = pinned_row;

/// In three passes over a batch, so that the middle one is done by vectors.
template <bool is_correction>
[[gnu::always_inline]] inline void pull_batches(std::span<Member> members,
                                                std::span<const Pair> pairs, double inner,
                                                double outer) {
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
      Member& first = members[pair[k].first];
      Member& second = members[pair[k].second];
      const Vec3 pull = factors[k] * Vec3{x[k], y[k], z[k]};
      first.pull += second.gm * pull;
      second.pull -= first.gm * pull;
    }
  }
}

[[gnu::target_clones("avx2", "default")]] void pull_pairs(std::span<Member> members,
                                                          std::span<const Pair> pairs,
                                                          const Shell& summed) {
  if (std::isinf(summed.inner)) return pull_batches<false>(members, pairs, 0, 0);
  pull_batches<true>(members, pairs, 1 / summed.inner, 1 / summed.outer);
}

void add_newcomer(Rung& rung, std::uint32_t slot, std::uint32_t parent) {
  const auto child = static_cast<std::uint32_t>(rung.members.size());
  rung.members.push_back(rung.members[parent]);
  rung.members.back().slot = slot;
  for (std::size_t k = 0, count = rung.pairs.size(); k < count; ++k) {
    const Pair pair = rung.pairs[k];
    if (pair.first != parent && pair.second != parent) continue;
    rung.pairs.push_back({pair.first + pair.second - parent, child, pair.outer, pair.inner});
  }
  rung.pairs.push_back({parent, child, 0, 0});
}

/// The members are in no order meanwhile.
void replay(Rung& rung, const Regrouping& transfers) {
  const auto index_of = [&](std::uint32_t slot) -> std::uint32_t {
    return std::ranges::find(rung.members, slot, &Member::slot) - rung.members.begin();
  };
  for (const Transfer& star : transfers) {
    if (star.slot == star.to && star.from != star.to)
      add_newcomer(rung, star.to, index_of(star.from));
  }
  for (const Transfer& star : transfers) {
    const std::uint32_t from = index_of(star.from);
    const std::uint32_t to = index_of(star.to);
    hand_over(rung.traces, star.slot, star.gm, from, to);
    if (star.slot != star.from) continue;
    for (Trace& trace : rung.traces) trace.partner = trace.partner == from ? to : trace.partner;
  }
  std::erase_if(rung.traces, [&](const Trace& trace) {
    return trace.is_of_body &&
           std::ranges::find(transfers, trace.slot, &Transfer::from) != transfers.end();
  });
  for (const Transfer& star : transfers) {
    if (star.slot == star.from && star.from != star.to)
      rung.members[index_of(star.from)].slot = gone;
  }
}

void put_in_order(Rung& rung) {
  std::vector<std::uint32_t> order(rung.members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t k) { return rung.members[k].slot; });
  std::vector<std::uint32_t> place(order.size(), gone);
  std::vector<Member> sorted;
  for (const std::uint32_t k : order) {
    if (rung.members[k].slot == gone) break;
    place[k] = sorted.size();
    sorted.push_back(rung.members[k]);
  }
  rung.members.assign(sorted.begin(), sorted.end());
  for (Pair& pair : rung.pairs) {
    std::tie(pair.first, pair.second) = std::minmax(place[pair.first], place[pair.second]);
  }
  std::erase_if(rung.pairs, [](const Pair& pair) { return pair.second == gone; });
  for (Trace& trace : rung.traces) {
    trace.member = place[trace.member];
    if (trace.partner != gone) trace.partner = place[trace.partner];
  }
}

}  // namespace

void Rung::list_corrections(const Shell& summed) {
  const double inner = 1 / summed.inner;
  const double outer = 1 / summed.outer;
  corrections.clear();
  std::ranges::copy_if(pairs, std::back_inserter(corrections), [&](const Pair& pair) {
    return pair.inner != inner || pair.outer != outer;
  });
}

void Rung::add_pulls(std::span<const Pair> some, const Shell& summed) {
  pull_pairs(members, some, summed);
}

void Rung::follow(std::span<const Regrouping> regroupings, const Slots& bodies) {
  for (const Regrouping& each : regroupings.subspan(regroupings_seen)) replay(*this, each);
  regroupings_seen = regroupings.size();
  put_in_order(*this);
  for (Member& member : members) {
    member.gm = bodies.gm[member.slot];
    member.has_orbits = bodies.has_orbits(member.slot);
  }
}

std::uint32_t Rung::index_of(std::uint32_t slot) const {
  return std::ranges::lower_bound(members, slot, {}, &Member::slot) - members.begin();
}

}  // namespace kickdrift::ladder
