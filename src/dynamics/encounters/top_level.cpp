#include "dynamics/encounters/top_level.hpp"

#include <numeric>
#include <utility>

#include "core/stopwatch.hpp"

namespace kickdrift::encounters {
namespace {

/// The search looks a whole step ahead along straight lines, and allows this much for bends.
constexpr double search_margin = 1.05;

}  // namespace

TopLevel::TopLevel(Backend& backend, const Particles& stars, NestedTimes* times)
    : backend_(backend),
      identities_{.ids = stars.ids,
                  .mass = stars.mass,
                  .component = stars.component,
                  .component_names = stars.component_names},
      times_(times) {}

Phase TopLevel::first_phase(const Particles& stars, const Splitting& splitting) {
  splitting_ = splitting;
  place(stars);
  Phase first{stars, backend_.close_pairs(0)};
  first.stars.position_low.resize(stars.size());
  return first;
}

void TopLevel::place(const Particles& stars) {
  backend_.upload(stars);
  rows_.resize(stars.size());
  std::iota(rows_.begin(), rows_.end(), 0);
  states_.resize(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double radius = splitting_.radii.of(backend_.gravity().constant * stars.mass[i]);
    states_[i] = {stars.position[i], stars.velocity[i], {}, search_margin * radius};
  }
  backend_.write_stars(rows_, states_);
}

void TopLevel::enter(const Phase& phase, const Splitting& splitting) {
  splitting_ = splitting;
  place(phase.stars);
  rows_.clear();
  members_.clear();
  update_forces(0);
  change_members(phase.pairs);
  for (std::size_t k = 0; k < rows_.size(); ++k) {
    members_[k].position_low = phase.stars.position_low[rows_[k]];
  }
  prepare_search();
}

Phase TopLevel::phase() {
  Phase now{identities_, close_};
  backend_.download(now.stars);
  now.stars.position_low.resize(now.stars.size());
  for (std::size_t k = 0; k < rows_.size(); ++k) {
    now.stars.position_low[rows_[k]] = members_[k].position_low;
    now.stars.velocity[rows_[k]] = members_[k].velocity;
  }
  return now;
}

void TopLevel::step(double dt) {
  const Stopwatch stopwatch;
  std::vector<RowPair> close = backend_.close_pairs(dt);
  if (times_ != nullptr) times_->search += stopwatch.seconds();

  change_members(std::move(close));
  level_.prepare({members_, pairs_}, splitting_);
  roughest_ = level_.roughest_pair();
  level_.update_forces(0, states_);
  forward_step(*this, dt);
  prepare_search();
}

/// Lists the stars of `close`. Those that were members before keep all their digits.
void TopLevel::change_members(std::vector<RowPair> close) {
  old_rows_.swap(rows_);
  old_members_.swap(members_);
  list_members(std::move(close));
  states_.resize(rows_.size());
  backend_.read_stars(rows_, states_);
  members_.clear();
  std::size_t old = 0;
  for (std::size_t k = 0; k < rows_.size(); ++k) {
    const std::uint32_t row = rows_[k];
    while (old < old_rows_.size() && old_rows_[old] < row) ++old;
    if (old < old_rows_.size() && old_rows_[old] == row) {
      members_.push_back(old_members_[old]);
    } else {
      members_.push_back({.gm = backend_.gravity().constant * identities_.mass[row],
                          .position = states_[k].position,
                          .velocity = states_[k].velocity,
                          .id = identities_.ids[row]});
    }
  }
}

void TopLevel::list_members(std::vector<RowPair> close) {
  close_ = std::move(close);
  member_of_row_.assign(identities_.size(), 0);
  for (const RowPair& pair : close_) member_of_row_[pair.first] = member_of_row_[pair.second] = 1;
  rows_.clear();
  for (std::uint32_t row = 0; row < member_of_row_.size(); ++row) {
    if (member_of_row_[row] == 0) continue;
    member_of_row_[row] = rows_.size();
    rows_.push_back(row);
  }
  pairs_.clear();
  for (const RowPair& pair : close_) {
    pairs_.push_back(
        {member_of_row_[pair.first], member_of_row_[pair.second], backend_.gravity().split_radius});
  }
}

void TopLevel::kick(double dt) {
  backend_.kick(dt);
  level_.kick(dt);
}

void TopLevel::drift(double duration) {
  backend_.drift(duration);
  level_.drift(duration, backend_.team());
}

void TopLevel::update_forces(double lookahead) {
  states_.resize(members_.size());
  for (std::size_t k = 0; k < members_.size(); ++k) {
    states_[k].position = members_[k].position;
    states_[k].acceleration = members_[k].acceleration;
  }
  backend_.write_stars(rows_, states_);

  const Stopwatch stopwatch;
  backend_.update_forces(lookahead);
  if (times_ != nullptr) {
    backend_.synchronize();
    times_->sums += stopwatch.seconds();
  }

  if (members_.empty()) return;
  backend_.read_stars(rows_, states_);
  level_.update_forces(lookahead, states_);
}

/// The stars of a knot move as one and reach each other, so they are sure to stay members.
void TopLevel::prepare_search() {
  knots_.tie(members_, pairs_, splitting_.dt);
  radii_.choose(pairs_, knots_, splitting_.radii, splitting_.dt, splitting_.dt);
  for (std::uint32_t k = 0; k < members_.size(); ++k) {
    const Body& body = knots_.body_of(k);
    states_[k].velocity = body.velocity;
    states_[k].reach = search_margin * radii_.of_star(k) + 2 * body.size;
  }
  backend_.write_stars(rows_, states_);
}

std::vector<double> TopLevel::potentials() {
  const Stopwatch stopwatch;
  std::vector<double> potential = backend_.potentials();
  if (times_ != nullptr) times_->sums += stopwatch.seconds();
  return potential;
}

}  // namespace kickdrift::encounters
