#include "io/timed_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "io/tables/words.hpp"

namespace kickdrift {
namespace {

using tables::Cells;
using tables::HeadLine;

/// "Gyr" for 1/Gyr^2 and for Gyr-2 too. Empty if the text is not a power of one unit of time.
std::string time_unit_in(std::string_view text) {
  std::string letters = tables::squeezed(text);
  std::erase_if(letters, [](char c) { return c <= '9'; });
  if (letters.starts_with("per") || letters.starts_with("in"))
    letters.erase(0, letters[0] == 'p' ? 3 : 2);
  const auto unit = tables::look_up("unit", letters);
  return unit && (unit->key == "s" || unit->key.ends_with("yr")) ? std::string(unit->key) : "";
}

/// "T_xx [Gyr^-2]" and "T11" are xx, and "time_Myr" is time. "timestep" is nothing.
TimedName tensor_name(std::string_view cell) {
  const std::size_t bracket = std::min(cell.find_first_of("[("), cell.size());
  const std::string word = tables::squeezed(cell.substr(0, bracket));
  static const std::regex pattern("(?:t?([xyz]{2})|t([123]{2})|time|t)(.*)");
  std::smatch parts;
  if (word.size() > 32 || !std::regex_match(word, parts, pattern)) return {};
  const std::string suffix = time_unit_in(parts.str(3));
  if (parts.length(3) > 0 && suffix.empty() && parts.str(3) != "nbody") return {};
  std::string name = parts.str(1) + parts.str(2);
  for (char& c : name) c += c <= '3' ? 'x' - '1' : 0;
  return {name.empty() ? "time" : name,
          suffix.empty() ? time_unit_in(cell.substr(bracket)) : suffix};
}

/// "kpc" for (kpc) too. Any word is taken for a unit, so that a strange one is not passed over.
std::string length_unit_in(std::string_view text) {
  std::string word = tables::squeezed(text);
  if (word.starts_with("in")) word.erase(0, 2);
  const auto unit = tables::look_up("unit", word);
  return !unit ? word : unit->key == "nbody" ? "" : std::string(unit->key);
}

/// "X [kpc]" and "x_kpc" are x. "vx" and "type" are nothing.
TimedName trajectory_name(std::string_view cell) {
  if (TimedName time = tensor_name(cell); time.name == "time") return time;
  const std::size_t bracket = std::min(cell.find_first_of("[("), cell.size());
  const std::string word = tables::squeezed(cell.substr(0, bracket));
  if (word.empty() || word[0] < 'x') return {};
  const std::string suffix = word.substr(1);
  if (!suffix.empty() && !tables::look_up("unit", suffix)) return {};
  return {word.substr(0, 1), length_unit_in(suffix.empty() ? cell.substr(bracket) : suffix)};
}

Cells filled_names(const HeadLine& line, tables::Separator separator) {
  Cells cells = tables::split_names(line.text, separator);
  cells.resize(tables::filled_width(cells));
  return cells;
}

/// One line above the rows, as it would name the columns.
class TimedHeader {
 public:
  TimedHeader(const TimedLayout& layout, const HeadLine& line, const std::string& source)
      : layout_(&layout), line_(&line), source_(&source) {
    for (const tables::Separator separator : tables::separators) {
      const Cells cells = filled_names(line, separator);
      std::vector<TimedName> names(cells.size());
      std::ranges::transform(cells, names.begin(), layout.name_in);
      if (count_known(names) > count_known(names_)) names_ = std::move(names);
    }
  }

  std::size_t known_count() const { return count_known(names_); }

  /// `units` are the cells of a line of units below it, if there is one.
  TimedColumns columns(const Cells& units) const {
    TimedColumns columns{.width = names_.size()};
    const std::vector<std::string>& wanted = layout_->wanted;
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      const std::size_t column = columns.of.emplace_back(column_of(wanted[k]));
      std::string unit = names_[column].unit;
      if (unit.empty() && units.size() == names_.size())
        unit = (k == 0 ? time_unit_in : layout_->unit_in)(units[column]);
      std::string& shared = k == 0 ? columns.time_unit : columns.value_unit;
      if (!unit.empty() && !shared.empty() && unit != shared)
        fail("gives the components different units");
      if (!unit.empty()) shared = unit;
    }
    return columns;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    tables::refuse(
        *source_, line_->number,
        fmt::format("{} {}; {}", tables::excerpt(line_->text), problem, layout_->expected));
  }

 private:
  static std::size_t count_known(const std::vector<TimedName>& names) {
    return std::ranges::count_if(names, [](const TimedName& each) { return !each.name.empty(); });
  }

  /// A component may be named by its transpose.
  std::size_t column_of(const std::string& name) const {
    for (const std::string& each : {name, std::string(name.rbegin(), name.rend())}) {
      const auto count = std::ranges::count(names_, each, &TimedName::name);
      if (count > 1) fail(fmt::format("has {} columns that could be {}", count, each));
      if (count == 1) return std::ranges::find(names_, each, &TimedName::name) - names_.begin();
    }
    fail("has no column named " + name);
  }

  const TimedLayout* layout_;
  const HeadLine* line_;
  const std::string* source_;
  std::vector<TimedName> names_;
};

/// Whether most of its words are short or have a digit or a sign in them, unlike a title's.
bool looks_like_names(const Cells& cells) {
  const auto is_symbol = [](std::string_view cell) {
    return cell.size() <= 3 || cell.find_first_of("_[(0123456789") != std::string_view::npos;
  };
  return 4 * static_cast<std::size_t>(std::ranges::count_if(cells, is_symbol)) > 3 * cells.size();
}

}  // namespace

const TimedLayout& tensor_layout() {
  static const TimedLayout layout{
      "expected rows of a time and a whole 3 x 3 tensor, or a header that names time, xx, yy, zz, "
      "xy, xz and yz",
      {"time", "xx", "xy", "xz", "yx", "yy", "yz", "zx", "zy", "zz"},
      0,
      tensor_name,
      time_unit_in};
  return layout;
}

const TimedLayout& trajectory_layout() {
  static const TimedLayout layout{
      "expected rows of a time, x, y and z, which three velocities may follow, or a header that "
      "names those four",
      {"time", "x", "y", "z"},
      3,
      trajectory_name,
      length_unit_in};
  return layout;
}

TimedColumns timed_columns(const TimedLayout& layout, std::span<const HeadLine> text,
                           std::string_view row, tables::Separator separator,
                           const std::string& source) {
  constexpr std::size_t telling_count = 4;
  const std::size_t width = tables::filled_width(tables::split(row, separator));
  std::optional<std::size_t> best;
  for (std::size_t k = 0, most = telling_count; k < text.size(); ++k) {
    const std::size_t known = TimedHeader(layout, text[k], source).known_count();
    if (known < most) continue;
    most = known;
    best = k;
  }
  TimedColumns columns;
  if (best) {
    for (const HeadLine& line : text.subspan(*best + 1)) {
      if (line.is_comment || tables::count_numbers(tables::split(line.text, separator)) == 0)
        continue;
      tables::refuse(source, line.number,
                     "has cells that are not numbers; " + std::string(layout.expected));
    }
    const bool has_next = *best + 1 < text.size();
    columns = TimedHeader(layout, text[*best], source)
                  .columns(has_next ? filled_names(text[*best + 1], separator) : Cells());
  } else {
    for (const HeadLine& line : text) {
      const Cells cells = filled_names(line, separator);
      if (cells.size() != width ||
          (separator == tables::Separator::blanks && !looks_like_names(cells)))
        continue;
      TimedHeader(layout, line, source).fail("looks like names of columns, but not known ones");
    }
    const std::size_t count = layout.wanted.size();
    columns.width = width == count + layout.optional_width ? width : count;
    for (std::size_t k = 0; k < count; ++k) columns.of.push_back(k);
  }
  columns.separator = separator;
  return columns;
}

}  // namespace kickdrift
