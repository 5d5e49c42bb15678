#include "io/tables/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "core/limits.hpp"
#include "core/stellar_types.hpp"
#include "io/tables/decimal_marks.hpp"
#include "io/tables/ids.hpp"
#include "io/tables/placeholders.hpp"
#include "io/tables/remarks.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::tables {
namespace {

/// Gathers stars from one row after another.
class RowReader {
 public:
  RowReader(const LineReader& lines, const Layout& layout)
      : lines_(lines), layout_(layout), marks_(lines.source()), ids_(lines.source(), layout) {
    stars_.origin = layout.origin;
  }

  void read(std::string_view line) {
    if (stars_.size() == limits::stars) {
      fail(fmt::format("more than the limit of {} stars", limits::stars));
    }
    split(line, layout_.separator, cells_);
    if (cells_.size() < layout_.width || filled_width(cells_) > layout_.width) {
      const bool is_next_header = layout_.stated_count == static_cast<double>(stars_.size());
      fail(
          fmt::format("expected {} columns, but found {} in {}{}", layout_.width,
                      filled_width(cells_), excerpt(line),
                      is_next_header ? "; if another time begins here, keep the rows of one" : ""));
    }
    refuse_summary();
    const double mass = number(quantity::mass);
    if (mass < 0 && layout_.order_assumed) {
      fail_on(quantity::mass,
              fmt::format("but a mass cannot be negative; if that column is not the mass, {}",
                          name_them));
    }
    if (mass < 0) fail_on(quantity::mass, "but a mass cannot be negative");
    const Vec3 position = vector(quantity::position);
    stars_.add(mass, position, vector(quantity::velocity));
    if (has_any_axis(quantity::position_low)) {
      stars_.position_low.push_back(vector(quantity::position_low));
    }
    if (has_any_axis(quantity::origin_position) || has_any_axis(quantity::origin_velocity)) {
      read_origin();
    }
    ids_.read(cells_, lines_.number());
    if (layout_.column_of[quantity::time]) read_time();
    if (layout_.column_of[quantity::component]) read_component();
    if (layout_.column_of[quantity::stellar_type]) read_type();
  }

  void read_comment(std::string_view line, std::string_view comment) {
    if (could_be_star(line)) {
      fail(
          fmt::format("{} could be a star or a comment; put its first cell in quotes, or a space "
                      "after the sign",
                      excerpt(line)));
    }
    if (!states_time(comment)) return;
    if (stars_.size() > 0 && !time_comments_.contains(std::string(comment))) {
      fail(
          fmt::format("{} begins another time, but a table must hold one; keep the rows of one, "
                      "or remove this comment",
                      excerpt(comment)));
    }
    time_comments_.emplace(comment);
  }

  StarFile finish() && {
    marks_.finish(layout_.separator);
    const auto count = static_cast<double>(stars_.size());
    StarFile file{std::move(stars_), layout_.time, layout_.format};
    file.types = std::move(types_);
    if (layout_.stated_count && *layout_.stated_count != count) {
      if (!layout_.time_may_be_count || layout_.time != count) {
        throw InputError(fmt::format("{}: the header of this {} states {} stars, but it holds {}",
                                     lines_.source(), layout_.format, *layout_.stated_count,
                                     count));
      }
      file.time = layout_.stated_count;
    }
    ids_.finish(file);
    refuse_placeholders(file.stars, layout_, lines_.source());
    return file;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    refuse(lines_.source(), lines_.number(), problem);
  }

  [[noreturn]] void fail_on(std::size_t what, std::string_view rule) const {
    const std::string text = unquoted(cell(what));
    fail(fmt::format("{} (column {}) is {}, {}", quantity::names[what],
                     *layout_.column_of[what] + 1, text.empty() ? "empty" : excerpt(text), rule));
  }

  /// A label such as #12 begins as a comment does. A number cannot, so in a table that begins with
  /// one a star may be commented out.
  bool could_be_star(std::string_view line) const {
    line.remove_prefix(line.find_first_not_of(" \t") + 1);
    const auto needed = std::span(layout_.column_of).first(quantity::required);
    if (line.find_first_of(" \t#%!") == 0 || layout_.order_assumed ||
        std::ranges::count(needed, 0) > 0) {
      return false;
    }
    const Cells cells = split(line, layout_.separator);
    return cells.size() >= layout_.width && filled_width(cells) <= layout_.width &&
           std::ranges::all_of(needed, [&](auto k) { return number_in(cells[*k]).has_value(); });
  }

  void refuse_summary() const {
    bool is_first = true;
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      if (k != layout_.column_of[quantity::component] && labels_summary(cells_[k], is_first)) {
        fail(
            fmt::format("the row labelled {} is a summary and not a star; remove it, or that word "
                        "if it is a star",
                        excerpt(unquoted(cells_[k]))));
      }
      is_first &= cells_[k].empty();
    }
  }

  std::string_view cell(std::size_t what) const { return cells_[*layout_.column_of[what]]; }

  bool has_any_axis(std::size_t what) const {
    return layout_.column_of[what] || layout_.column_of[what + 1] || layout_.column_of[what + 2];
  }

  /// Zero if the table has no such column.
  double number(std::size_t what) {
    if (!layout_.column_of[what]) return 0;
    const auto value = number_in(cell(what));
    if (!value || !std::isfinite(*value)) fail_on(what, "but must be a finite number");
    marks_.note(cell(what), lines_.number());
    return *value;
  }

  Vec3 vector(std::size_t what) { return {number(what), number(what + 1), number(what + 2)}; }

  void read_origin() {
    const PhasePoint origin{vector(quantity::origin_position), vector(quantity::origin_velocity)};
    if (stars_.size() > 1 && origin != stars_.origin) {
      fail("the origin differs from the first row's, but all stars must share one");
    }
    stars_.origin = origin;
  }

  void read_time() {
    const std::string_view time = cell(quantity::time);
    if (stars_.size() == 1) first_time_ = time;
    if (time == first_time_ || number_in(time) == number_in(first_time_)) return;
    fail_on(quantity::time,
            fmt::format("but it was {} in the first row, and a table must hold one time; keep the "
                        "rows of one, or pass over the column with _ in --columns "
                        "(cluster.columns in a scenario)",
                        excerpt(unquoted(first_time_))));
  }

  void read_component() {
    std::string name = unquoted(cell(quantity::component));
    if (name.empty()) name = "stars";
    if (name.starts_with('\'')) name.erase(0, 1);  // What marks a spreadsheet's cell as text.
    const auto [entry, is_new] = component_indices_.try_emplace(name, component_indices_.size());
    if (is_new) {
      if (!is_utf8(name)) fail_on(quantity::component, "which is not UTF-8; save the file as that");
      stars_.component_names.push_back(name);
    }
    stars_.component.push_back(entry->second);
  }

  void read_type() {
    const std::string_view written = cell(quantity::stellar_type);
    const std::optional<double> number = number_in(written);
    const auto type =
        stellar::type_named(number ? fmt::format("{:g}", *number) : unquoted(written));
    if (!type) {
      fail_on(
          quantity::stellar_type,
          "but must be a number from 0 to 15, or a name such as red_giant; pass over the column "
          "with _ in --columns (cluster.columns in a scenario)");
    }
    types_.push_back(static_cast<std::uint8_t>(*type));
  }

  const LineReader& lines_;
  const Layout& layout_;
  DecimalMarks marks_;
  IdReader ids_;
  Cells cells_;
  std::string first_time_;
  std::set<std::string> time_comments_;
  Particles stars_;
  std::vector<std::uint8_t> types_;
  std::map<std::string, std::uint32_t> component_indices_;
};

}  // namespace

StarFile read_rows(LineReader& lines, const Layout& layout) {
  if (layout.stated_count > static_cast<double>(limits::stars)) {
    throw InputError(fmt::format("{}: the header states {} stars, more than the limit of {}",
                                 lines.source(), *layout.stated_count, limits::stars));
  }
  RowReader rows(lines, layout);
  while (const auto line = lines.next()) {
    if (const auto comment = comment_in(*line)) {
      rows.read_comment(*line, *comment);
    } else if (lines.number() >= layout.first_row_line) {
      rows.read(*line);
    }
  }
  return std::move(rows).finish();
}

}  // namespace kickdrift::tables
