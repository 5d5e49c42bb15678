#include "dynamics/tails/detaching.hpp"

#include "dynamics/tails/tails.hpp"

namespace kickdrift::tails {
namespace {

/// The stars that pull, as a state of their own.
class Attached {
 public:
  explicit Attached(const State& whole) : state(whole) {
    std::vector<std::uint32_t> detached;
    for (std::uint32_t row = 0; row < whole.stars.size(); ++row)
      (whole.tails.holds(row) ? detached : rows_).push_back(row);
    drop_stars(detached, state);
    state.tails = {};
    known_collisions_ = state.collisions.size();
  }

  /// Turns one of its rows into that of the whole. The point mass keeps its own.
  void widen(std::uint32_t& row) const { row = row < rows_.size() ? rows_[row] : pinned_row; }

  template <class T>
  std::vector<T> part_of(std::span<const T> column) const {
    std::vector<T> part(rows_.size());
    for (std::size_t k = 0; k < rows_.size(); ++k) part[k] = column[rows_[k]];
    return part;
  }

  /// Writes its column into one of `count` stars. One that is not in use stays so.
  template <class T>
  void spread(const std::vector<T>& part, std::vector<T>& column, std::size_t count) const {
    column.resize(part.empty() ? 0 : count);
    for (std::size_t k = 0; k < part.size(); ++k) column[rows_[k]] = part[k];
  }

  /// Gives the whole all that a method has made of this state.
  void return_to(State& whole) && {
    const std::size_t count = whole.stars.size();
    const auto take = [&](auto& part, auto& column) {
      spread(part, column, count);
      part = std::move(column);
    };
    Particles& stars = whole.stars;
    spread(state.stars.mass, stars.mass, count);
    spread(state.stars.position, stars.position, count);
    spread(state.stars.position_low, stars.position_low, count);
    spread(state.stars.velocity, stars.velocity, count);
    stars.origin = state.stars.origin;
    state.stars = std::move(stars);
    take(state.widening, whole.widening);
    take(state.jerk, whole.jerk);

    for (RowPair& pair : state.bound_pairs) widen(pair.first, pair.second);
    for (Collision& each : std::span(state.collisions).subspan(known_collisions_)) {
      widen(each.row, each.other_row);
      whole.collisions.push_back(each);
    }
    for (Body& body : state.forest) {
      widen(body.row);
      for (Orbit& orbit : body.orbits) widen(orbit.first, orbit.second);
    }
    std::erase_if(whole.forest, [&](const Body& body) { return !whole.tails.holds(body.row); });
    Forest forest;
    forest.reserve(state.forest.size() + whole.forest.size());
    std::ranges::merge(state.forest, whole.forest, std::back_inserter(forest), {}, &Body::row,
                       &Body::row);
    state.forest = std::move(forest);

    state.collisions = std::move(whole.collisions);
    state.lives = std::move(whole.lives);
    state.flybys = std::move(whole.flybys);
    state.notes = std::move(whole.notes);
    state.tails = std::move(whole.tails);
    whole = std::move(state);
  }

  void widen(std::uint32_t& one, std::uint32_t& other) const {
    widen(one);
    widen(other);
  }

  State state;

 private:
  std::vector<std::uint32_t> rows_;
  std::size_t known_collisions_ = 0;
};

bool has_tails(const State& state) { return !state.tails.is_detached.empty(); }

class Detaching final : public Method {
 public:
  Detaching(std::unique_ptr<Method> inner, const Gravity& gravity, const Stepping& stepping,
            double distance)
      : inner_(std::move(inner)), stepping_(stepping), terms_{gravity, stepping_, distance} {}

  State first_state(Particles stars) override { return inner_->first_state(std::move(stars)); }

  void retune(const Moment& now, State& state) const override {
    if (!has_tails(state)) return inner_->retune(now, state);
    Attached part(state);
    const std::vector<double> potential = part.part_of(now.potential);
    Moment moment(part.state, potential, now.gravity, now.timeline);
    moment.follows_edit = now.follows_edit;
    inner_->retune(moment, part.state);
    std::move(part).return_to(state);
  }

  bool must_retune(const State& now) const override { return inner_->must_retune(now); }

  void regroup(State& state) override {
    on_attached(state, [&](State& part) { inner_->regroup(part); });
    if (has_tails(state)) anchor(terms_, state);
  }

  void enter(const State& state) override {
    entered_.reset();
    inner_->enter(has_tails(state) ? entered_.emplace(state).state : state);
  }

  StepReport step(double dt, const State& now, bool may_stop) override {
    if (!entered_) return inner_->step(dt, now, may_stop);
    entered_->state.time = now.time;
    entered_->state.errors = now.errors;
    StepReport report = inner_->step(dt, entered_->state, may_stop);
    for (NamedPair* pair : {&report.roughest, &report.effort.costliest})
      entered_->widen(pair->first_row, pair->second_row);
    for (Collision& each : report.effort.collisions) entered_->widen(each.row, each.other_row);
    for (Flyby& each : report.flybys) entered_->widen(each.row, each.other_row);
    return report;
  }

  void leave(State& state) override {
    on_attached(state, [&](State& part) { inner_->leave(part); });
  }

  void settle(State& state, bool exactly) override {
    on_attached(state, [&](State& part) { inner_->settle(part, exactly); });
    if (has_tails(state)) catch_up(terms_, exactly, state);
  }

  Balance balance(const State& state) override {
    if (!has_tails(state)) return inner_->balance(state);
    const Attached part(state);
    Balance found = inner_->balance(part.state);
    found.potential = with_tails(part, found.potential, state);
    const Energy more = energy_of(terms_, state);
    const Energy& own = found.energy;
    found.energy = {own.potential + more.potential, own.external + more.external,
                    own.total + more.total, own.magnitude + more.magnitude};
    return found;
  }

  std::vector<double> potentials(const State& state) override {
    if (!has_tails(state)) return inner_->potentials(state);
    const Attached part(state);
    return with_tails(part, inner_->potentials(part.state), state);
  }

 private:
  static void on_attached(State& state, const std::function<void(State&)>& work) {
    if (!has_tails(state)) return work(state);
    Attached part(state);
    work(part.state);
    std::move(part).return_to(state);
  }

  std::vector<double> with_tails(const Attached& part, const std::vector<double>& potential,
                                 const State& state) const {
    std::vector<double> all;
    part.spread(potential, all, state.stars.size());
    set_potentials(terms_, state, all);
    return all;
  }

  std::unique_ptr<Method> inner_;
  Stepping stepping_;
  Terms terms_;
  std::optional<Attached> entered_;
};

}  // namespace

std::unique_ptr<Method> with_detached_tails(std::unique_ptr<Method> inner, const Gravity& gravity,
                                            const Stepping& stepping, double distance) {
  return std::make_unique<Detaching>(std::move(inner), gravity, stepping, distance);
}

}  // namespace kickdrift::tails
