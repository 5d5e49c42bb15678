#pragma once

#include <span>
#include <string>
#include <vector>

#include "scenario/document.hpp"

namespace kickdrift {

/// Every combination of the values of some keys. Members are numbered from 0, and the last key
/// changes fastest.
class Grid {
 public:
  struct Axis {
    std::string key;
    std::vector<std::string> values;  ///< As `--set` takes them.

    bool operator==(const Axis&) const = default;
  };

  /// Each of `lists` is a KEY=VALUE,VALUE,... in which a value may be a range, as in 1..100. Throws
  /// InputError, and at once for a grid that is too large. The first lists, as many as go
  /// `together`, are not combined with each other: a member takes the same place in each.
  explicit Grid(std::vector<std::string> lists, std::size_t together = 0);

  std::size_t size() const { return size_; }
  const std::vector<std::string>& lists() const { return lists_; }
  std::size_t together() const { return together_; }
  const std::vector<Axis>& axes() const { return axes_; }

  /// One for each axis.
  std::vector<std::string> values_of(std::size_t member) const;
  Document scenario_of(std::size_t member, Document base) const;

  /// As in "member 3 (cluster.seed=4)".
  std::string describe(std::size_t member) const;

  /// Whether the members of `earlier` are the first of this grid's.
  bool continues(const Grid& earlier) const;

 private:
  std::vector<std::string> lists_;
  std::size_t together_;
  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

}  // namespace kickdrift
