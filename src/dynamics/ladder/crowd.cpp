#include "dynamics/ladder/crowd.hpp"

#include <atomic>

namespace kickdrift::ladder {
namespace {

constexpr std::size_t most_crowds = 64;
static_assert(most_crowds < Partition::most_lists);

/// That the members of a crowd are dealt to, of which about a third go down. Each costs as much as
/// a few more members, which only a cluster that has work for many threads can afford.
std::uint32_t crowds_for(std::size_t members, std::size_t stars) {
  if (members < 96) return 1;
  return std::clamp<std::size_t>(members / (stars < 8000 ? 128 : 32), 1, most_crowds);
}

/// Several threads may mark one member.
void mark(std::uint8_t& flag) {
  std::atomic_ref<std::uint8_t>(flag).store(1, std::memory_order_relaxed);
}

void hand_down(const Member& above, Member& below) {
  below = above;
  below.owes_field = above.owes_field && !above.takes_field;
  below.takes_field = false;
}

}  // namespace

void Outcome::clear() {
  effort = {};
  rung_work = 0;
  regroupings.clear();
  impasse.reset();
}

void Outcome::add(const Outcome& other) {
  if (other.impasse) throw Impasse(*other.impasse);
  effort += other.effort;
  rung_work += other.rung_work;
  regroupings.insert(regroupings.end(), other.regroupings.begin(), other.regroupings.end());
}

Crowd& Crowd::first_below() {
  make_room_below(1);
  return *below_.front();
}

void Crowd::make_room_below(std::size_t count) {
  while (below_.size() < count) {
    Crowd& crowd = *below_.emplace_back(std::make_unique<Crowd>());
    crowd.above_ = this;
    crowd.rung.depth = rung.depth + 1;
  }
}

void Crowd::share_out(Slots& bodies, const Plan& plan, double time, double duration) {
  drift_start_ = time;
  task_count_ = 0;
  if (rung.depth + 1 < plan.dense_rungs) return hand_down_all(plan, duration);
  sort_pairs(bodies, plan, duration);
  outcome.effort += passages_.act(rung, bodies, plan, time, duration);
  deal_members(bodies, duration);
  if (below_count_ > 0) deal_pairs(rung.pairs);
}

/// The back end sums the next rung too, so that needs only the pairs that are not like the rest.
void Crowd::hand_down_all(const Plan& plan, double duration) {
  Rung& next = first_below().rung;
  below_count_ = 1;
  below_.front()->is_everywhere = true;
  next.members.resize(rung.members.size());
  for_each_index(rung.members.size(), members_per_batch,
                 [&](std::size_t k) { hand_down(rung.members[k], next.members[k]); });
  const double usual = 1 / plan.radius_of(rung.depth);
  const std::span<const Pair> pairs = rung.corrections;
  dealt_pairs_.count(pairs.size(), pairs_per_batch, 1, [&](std::size_t k) {
    const Pair& pair = pairs[k];
    const double distance2 =
        least_distance2(rung.members[pair.first], rung.members[pair.second], duration);
    return pair.inner != usual && distance2 * pair.inner * pair.inner < 1 ? 0 : Partition::dropped;
  });
  next.pairs.resize(dealt_pairs_.size_of(0));
  dealt_pairs_.place([&](std::size_t k, std::uint8_t /*list*/, std::uint32_t place) {
    next.pairs[place] = {pairs[k].first, pairs[k].second, pairs[k].inner, 0};
  });
}

/// Notes what the members of each pair need if it is whole or comes within its radius, and lists
/// the passages among the others.
void Crowd::sort_pairs(Slots& bodies, const Plan& plan, double duration) {
  const double near2 = plan.listed_radius() * plan.listed_radius();
  lists_ = crowds_for(rung.members.size(), bodies.size());
  linked_.reset(rung.members.size());
  needs_.assign(rung.members.size(), {});
  goes_down_.resize(rung.pairs.size());
  const auto is_near = [&, members = rung.members.data(), pairs = rung.pairs.data(),
                        goes_down = goes_down_.data()](std::size_t k) -> bool {
    const Pair& pair = pairs[k];
    const Member& one = members[pair.first];
    const Member& other = members[pair.second];
    const double distance2 = least_distance2(one, other, duration);
    const bool is_linked = distance2 * pair.inner * pair.inner < 1;  // As is any whole one.
    goes_down[k] = is_linked ? 1 : 0;
    return is_linked | ((distance2 < near2) & (one.has_orbits | other.has_orbits));
  };
  passages_.list(rung.pairs.size(), is_near, [&](std::size_t k, std::vector<Passage>& found) {
    const Pair& pair = rung.pairs[k];
    if (goes_down_[k] == 0) return note_passages(rung, pair, bodies, plan, duration, found);
    if (pair.is_whole() || lists_ > 1) linked_.join(pair.first, pair.second);
    const auto need = pair.is_whole() ? &Needs::solver : &Needs::next_rung;
    mark(needs_[pair.first].*need);
    mark(needs_[pair.second].*need);
  });
}

void Crowd::deal_members(Slots& bodies, double duration) {
  const std::size_t count = rung.members.size();
  places_.resize(count);
  heads_.resize(count);
  // A group goes down as a whole if any of its bodies must.
  for_each_index(count, members_per_batch, [&](std::uint32_t k) {
    heads_[k] = linked_.find(k);
    const bool hands_field_down =
        rung.leaves_field && rung.members[k].owes_field && !rung.members[k].takes_field;
    if (hands_field_down || (heads_[k] != k && needs_[k].next_rung != 0))
      mark(needs_[heads_[k]].next_rung);
  });

  // Even if it is alone: something may happen within it, or the field may tear it apart.
  const auto needs_solver = [&](const Member& member) {
    const Body& body = bodies.interior(member.slot);
    return std::abs(drift_start_ + duration - body.epoch) > body.quiet_time ||
           (rung.depth > 0 && member.takes_field);
  };
  const auto lists = static_cast<std::uint32_t>(lists_);
  dealt_members_.count(count, members_per_batch / 2, lists + 1, [&](std::uint32_t k) {
    const Member& member = rung.members[k];
    const Needs needs = needs_[heads_[k]];
    const bool is_solved =
        needs.solver != 0 || (member.has_orbits && needs.next_rung == 0 && needs_solver(member));
    const std::array<std::uint32_t, 4> list{Partition::dropped, lists, heads_[k] % lists,
                                            heads_[k] % lists};
    const int choice = 2 * needs.next_rung + int{is_solved};
    const std::array<double, 4> straight{duration, 0, 0, 0};
    bodies.position[member.slot] += straight[choice] * bodies.velocity[member.slot];
    return list[choice];
  });

  // A crowd keeps the memory of the last of its rank, so only one ever holds the core.
  boost::container::small_vector<std::uint8_t, most_crowds> by_size;
  for (std::uint32_t list = 0; list < lists; ++list) {
    if (dealt_members_.size_of(list) > 0) by_size.push_back(list);
  }
  std::ranges::sort(by_size, std::greater(), [&](std::uint8_t list) {
    return std::pair(dealt_members_.size_of(list), list);
  });
  make_room_below(below_count_ = by_size.size());
  for (std::size_t rank = 0; rank < below_count_; ++rank) {
    Crowd& crowd = *below_[rank];
    crowd.list_ = by_size[rank];
    crowd.is_everywhere = false;
    crowd.rung.members.resize(dealt_members_.size_of(crowd.list_));
    crowd_of_list_[crowd.list_] = &crowd;
  }
  solved_.resize(dealt_members_.size_of(lists));
  dealt_members_.place([&](std::uint32_t k, std::uint8_t list, std::uint32_t place) {
    places_[k] = place;
    if (list == lists) {
      solved_[place] = k;
      return;
    }
    hand_down(rung.members[k], crowd_of_list_[list]->rung.members[place]);
  });
  for (const std::uint32_t k : solved_) add_to_task(k, heads_[k]);
}

void Crowd::deal_pairs(std::span<const Pair> pairs) {
  dealt_pairs_.count(pairs.size(), 2 * pairs_per_batch, lists_, [&](std::size_t k) {
    const std::uint8_t list = dealt_members_.list_of(pairs[k].first);
    const std::array<std::uint8_t, 2> lists{Partition::dropped, list};
    return lists[goes_down_[k] & int{list < lists_}];
  });
  for (const auto& crowd : below()) crowd->rung.pairs.resize(dealt_pairs_.size_of(crowd->list_));
  dealt_pairs_.place([&](std::size_t k, std::uint8_t list, std::uint32_t place) {
    const Pair& pair = pairs[k];
    crowd_of_list_[list]->rung.pairs[place] = {places_[pair.first], places_[pair.second],
                                               pair.inner, 0};
  });
}

/// A head comes before the rest of its group.
void Crowd::add_to_task(std::uint32_t member, std::uint32_t head) {
  if (member == head) {
    if (tasks_.size() == task_count_) tasks_.emplace_back();
    tasks_[task_count_].slots.clear();
    places_[head] = task_count_++;
  }
  tasks_[places_[head]].slots.push_back(rung.members[member].slot);
}

void Crowd::list_groups(std::span<const std::uint8_t> is_due, double time) {
  drift_start_ = time;
  task_count_ = below_count_ = 0;
  places_.resize(rung.members.size());
  for (std::uint32_t k = 0; k < rung.members.size(); ++k) {
    if (is_due[grouping.head_of(k)] != 0) add_to_task(k, grouping.head_of(k));
  }
}

// Other threads are moving the bodies meanwhile, but no member of this rung or above changes.
void Crowd::look_round(double time, std::span<const std::uint32_t> slots, const Plan& plan,
                       PointMasses& others) const {
  std::size_t count = 0;
  for (const Crowd *crowd = this, *seen = nullptr;; seen = std::exchange(crowd, crowd->above_)) {
    const std::vector<Member>& members = crowd->rung.members;
    if (others.size() < count + members.size()) others.resize(count + members.size());
    for (std::size_t k = 0; k < members.size(); ++k) {
      const Member& member = members[k];
      others.set(count, member.gm, member.probe + (time - crowd->drift_start_) * member.velocity);
      if (seen == nullptr || crowd->dealt_members_.list_of(k) != seen->list_) ++count;
    }
    if (crowd->rung.depth < plan.dense_rungs) break;
  }
  others.resize(count);
  for (const std::uint32_t slot : slots) others.set(rung.index_of(slot), 0, {});
}

}  // namespace kickdrift::ladder
