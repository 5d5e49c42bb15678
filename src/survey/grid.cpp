#include "survey/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/limits.hpp"
#include "kickdrift/error.hpp"
#include "scenario/key_path.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

[[noreturn]] void refuse_list(std::string_view list, std::string_view rule) {
  throw InputError(fmt::format("--vary {}: {}", text::excerpt(list), rule));
}

std::string trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return std::string(text);
}

/// Cuts at the commas that are outside TOML's brackets and quotes.
std::vector<std::string> items_of(std::string_view list) {
  std::vector<std::string> items;
  std::size_t begin = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t k = 0; k < list.size(); ++k) {
    const char c = list[k];
    if (quote != 0) {
      if (c == '\\' && quote == '"') ++k;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == ',' && depth == 0) {
      items.push_back(trimmed(list.substr(begin, k - begin)));
      begin = k + 1;
    } else {
      depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    }
  }
  items.push_back(trimmed(list.substr(begin)));
  return items;
}

std::optional<std::int64_t> whole_number(const std::string& text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// A path may have two dots as well.
bool is_meant_as_range(const std::string& item) {
  return item.find("..") != std::string::npos && item.find_first_of("/\"'") == std::string::npos;
}

void add_range(const std::string& item, std::string_view list, std::vector<std::string>& values) {
  const std::size_t dots = item.find("..");
  const auto first = whole_number(trimmed(item.substr(0, dots)));
  const auto last = whole_number(trimmed(item.substr(dots + 2)));
  if (!first || !last || *last < *first) {
    refuse_list(list, "a range goes up from one whole number of 64 bits to another, as in 1..100");
  }
  const std::uint64_t span = static_cast<std::uint64_t>(*last) - static_cast<std::uint64_t>(*first);
  if (span >= limits::survey_members || values.size() + span >= limits::survey_members) {
    refuse_list(list,
                fmt::format("that is more than the limit of {} members", limits::survey_members));
  }
  for (std::int64_t k = 0; k <= static_cast<std::int64_t>(span); ++k) {
    values.push_back(std::to_string(*first + k));
  }
}

Grid::Axis axis_of(std::string_view list) {
  const std::size_t equals = list.find('=');
  if (equals == std::string_view::npos) {
    refuse_list(list, "expected KEY=VALUE,VALUE,..., as in cluster.seed=1..100");
  }
  if (std::ranges::any_of(list, [](unsigned char c) { return c < ' '; })) {
    refuse_list(list, "it has a line break, a tab or another control character");
  }
  Grid::Axis axis{text::folded(list.substr(0, equals))};
  for (const std::string& item : items_of(list.substr(equals + 1))) {
    if (item.empty()) refuse_list(list, "a value is missing");
    if (is_meant_as_range(item)) {
      add_range(item, list, axis.values);
    } else {
      axis.values.push_back(item);
    }
  }
  return axis;
}

void refuse_twins(std::string_view list, std::vector<std::string> values) {
  std::ranges::sort(values);
  if (const auto twin = std::ranges::adjacent_find(values); twin != values.end()) {
    refuse_list(list, fmt::format("{} is given twice", text::excerpt(*twin)));
  }
}

/// Whether setting `later` would undo all that `earlier` has set.
bool overrides(const std::string& later, const std::string& earlier) {
  const std::string table = KeyPath(later).text();
  const std::string key = KeyPath(earlier).text();
  return key == table || key.starts_with(table + '.');
}

}  // namespace

Grid::Grid(std::vector<std::string> lists, std::size_t together)
    : lists_(std::move(lists)), together_(std::min(together, lists_.size())) {
  double members = 1;
  for (const std::string& list : lists_) {
    Axis axis = axis_of(list);
    for (const Axis& earlier : axes_) {
      if (overrides(axis.key, earlier.key)) refuse_list(list, earlier.key + " is varied already");
    }
    if (axes_.size() >= together_) refuse_twins(list, axis.values);
    if (axes_.empty() || axes_.size() >= together_) {
      members *= static_cast<double>(axis.values.size());
    } else if (axis.values.size() != axes_.front().values.size()) {
      refuse_list(list, fmt::format("with --together it needs {} values, as the first list has",
                                    axes_.front().values.size()));
    }
    axes_.push_back(std::move(axis));
  }
  if (members > limits::survey_members) {
    throw InputError(fmt::format("--vary makes {:.6g} members, and the limit is {}", members,
                                 limits::survey_members));
  }
  size_ = static_cast<std::size_t>(members);
}

std::vector<std::string> Grid::values_of(std::size_t member) const {
  std::vector<std::string> values(axes_.size());
  for (std::size_t k = axes_.size(); k-- > 0;) {
    values[k] = axes_[k].values[member % axes_[k].values.size()];
    if (k >= together_) member /= axes_[k].values.size();
  }
  return values;
}

Document Grid::scenario_of(std::size_t member, Document base) const {
  const std::vector<std::string> values = values_of(member);
  for (std::size_t k = 0; k < axes_.size(); ++k) base.set(axes_[k].key + '=' + values[k], "--vary");
  return base;
}

std::string Grid::describe(std::size_t member) const {
  const std::vector<std::string> values = values_of(member);
  std::string words = fmt::format("member {} (", member);
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    words += fmt::format("{}{}={}", k == 0 ? "" : ", ", axes_[k].key, text::excerpt(values[k]));
  }
  return words + ')';
}

bool Grid::continues(const Grid& earlier) const {
  if (axes_.size() != earlier.axes_.size() || size_ < earlier.size_) return false;
  std::vector<Axis> start = axes_;
  for (std::size_t k = 0; k < start.size() && (k == 0 || k < together_); ++k) {
    start[k].values.resize(earlier.axes_[k].values.size());
  }
  return together_ == earlier.together_ && start == earlier.axes_;
}

}  // namespace kickdrift
