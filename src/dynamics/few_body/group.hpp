#pragma once

#include "dynamics/effort.hpp"
#include "dynamics/few_body/member.hpp"
#include "dynamics/few_body/rules.hpp"

namespace kickdrift::few_body {

/// The stars and rings of a few bodies. It joins, parts, averages and merges them, and each of
/// those keeps the total energy: what a transformation misses is restored to the tightest orbit
/// concerned.
class Group {
 public:
  /// Takes the bodies apart as far as they are followed. They are up to date.
  void open(std::span<const Body> bodies, const Rules& rules, Effort& effort);

  /// The reverse. Orbits for which `is_fast(orbit)` are joined, and first those that are `kept`.
  /// The rings are up to date.
  template <class IsFast>
  void close(std::vector<Body>& bodies, const IsFast& is_fast, std::span<const RowPair> kept) {
    nested(bodies, is_fast, kept);
    std::sort(bodies.begin(), bodies.end(), [](auto& a, auto& b) { return a.row < b.row; });
    for (std::size_t k = bodies.size(); k-- > 0;) make_point_of(bodies[k]);
  }

  /// Averages the orbits for which `is_fast`, where nothing disturbs them. The last call was
  /// `elapsed` ago.
  template <class IsFast>
  void average_quiet(const IsFast& is_fast, double elapsed) {
    if (!has_pair(is_fast)) return;
    update_rings();
    nested(candidates_, is_fast);
    keep_records(elapsed);
    for (const Body& body : candidates_) average_within(body);
  }

  /// Follows those that can no longer be averaged, or are not `is_fast`.
  template <class IsFast>
  void release_disturbed(const IsFast& is_fast) {
    for (std::size_t k = 0; k < members.size();) {
      if (members[k].is_ring() && !(is_fast(members[k].outer()) && stays_averaged(k))) {
        release(k);
        k = 0;
      } else {
        ++k;
      }
    }
  }

  void release(std::size_t index);
  /// Brings the `orbits` of the rings up to date.
  void update_rings();
  /// Makes one star of the two parts of an `orbit`: a binary's ring, or two single members.
  void merge(const Orbit& orbit, double time);

  /// Times G.
  double energy() const;
  std::size_t index_of(std::uint32_t row) const;
  Member member_of(const Body& body) const;

  Members members;

 private:
  template <class IsFast>
  void nested(std::vector<Body>& bodies, const IsFast& is_fast,
              std::span<const RowPair> kept = {}) const {
    bodies.clear();
    for (const Member& member : members) bodies.push_back(member.body);
    const auto is_kept_fast = [&](const Orbit& orbit) {
      return is_kept(orbit, kept) && is_fast(orbit);
    };
    if (!kept.empty()) orbits::nest(bodies, is_kept_fast);
    orbits::nest(bodies, is_fast);
    recall_records(bodies);
  }

  template <class IsFast>
  bool has_pair(const IsFast& is_fast) const {
    for (std::size_t k = 0; k < members.size(); ++k) {
      for (std::size_t i = 0; i < k; ++i) {
        const Orbit orbit = orbits::orbit_between(members[i].body, members[k].body);
        if (orbit.kepler.energy() < 0 && is_fast(orbit)) return true;
      }
    }
    return false;
  }

  void recall_records(std::span<Body> bodies) const;
  void remember(const Orbit& orbit);
  void keep_records(double elapsed);
  void add(const Body& body);
  void add_with_energy(Body body, double total);
  Body take(std::size_t index);
  void update(Member& member);
  static bool is_kept(const Orbit& orbit, std::span<const RowPair> kept) {
    return std::ranges::find(kept, orbits::rows_of(orbit)) != kept.end();
  }
  void make_point_of(Body& body);
  void add_short_period(Body& body, double sign);
  void average(const Body& body, Motion motion);
  void average_within(const Body& body);
  bool stays_averaged(std::size_t index);
  bool is_quiet(const Member& ring, double margin) const;
  bool must_quench(const Member& ring, double margin) const;

  Rules rules_;
  Effort* effort_ = nullptr;
  std::vector<Body> candidates_;
  std::vector<Orbit> followed_;  ///< Those of multiples as last seen, for their records.
};

}  // namespace kickdrift::few_body
