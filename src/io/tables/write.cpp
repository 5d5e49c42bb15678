#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <span>

#include "core/two_sum.hpp"
#include "io/star_file.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/column_names.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

struct Row {
  Vec3 position;
  Vec3 position_low;
  Vec3 velocity;
};

Row row_of(const Particles& stars, std::size_t i, bool galactocentric) {
  const Vec3 low = stars.position_low.empty() ? Vec3{} : stars.position_low[i];
  if (!galactocentric || stars.origin == PhasePoint{}) {
    return {stars.position[i], low, stars.velocity[i]};
  }
  const auto [position, lost] = two_sum(stars.origin.position, stars.position[i]);
  return {position, low + lost, stars.origin.velocity + stars.velocity[i]};
}

void append(std::string& text, char separator, Vec3 v) {
  fmt::format_to(std::back_inserter(text), "{0}{1:.17g}{0}{2:.17g}{0}{3:.17g}", separator, v.x, v.y,
                 v.z);
}

/// Whether a spreadsheet would take this for a formula, a number, a date or a truth value.
bool needs_text_mark(std::string name) {
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
  const bool letter_first = !name.empty() && ((name[0] >= 'a' && name[0] <= 'z') ||
                                              static_cast<unsigned char>(name[0]) > 0x7F);
  constexpr std::string_view months = " jan feb mar apr may jun jul aug sep oct nov dec ";
  const bool date = months.find(' ' + name.substr(0, 3) + ' ') != std::string_view::npos &&
                    name.find_first_of("0123456789") != std::string::npos;
  return !letter_first || date || name == "true" || name == "false";
}

std::string text_cell(const std::string& name) {
  if (name.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
    throw InputError(
        fmt::format("the component name {} has a line break, which a table cannot hold",
                    tables::excerpt(name)));
  }
  std::string cell = needs_text_mark(name) ? "'" : "";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return name.find_first_of(",;|\"# \t") == std::string::npos ? cell : '"' + cell + '"';
}

std::string names_from(std::size_t first, std::size_t count) {
  const auto names = std::span(tables::quantity::names).subspan(first, count);
  return fmt::format(",{}", fmt::join(names, ","));
}

}  // namespace

std::string format_csv(const Particles& stars, bool galactocentric,
                       std::span<const std::uint8_t> types) {
  namespace quantity = tables::quantity;
  std::string text = "id" + names_from(quantity::mass, quantity::required);
  if (!stars.position_low.empty()) text += names_from(quantity::position_low, 3);
  // The origin is repeated on every row, because a comment would trip other CSV readers.
  std::string origin;
  if (!galactocentric && stars.origin != PhasePoint{}) {
    text += names_from(quantity::origin_position, 6);
    append(origin, ',', stars.origin.position);
    append(origin, ',', stars.origin.velocity);
  }
  if (!stars.component.empty()) text += names_from(quantity::component, 1);
  if (!types.empty()) text += names_from(quantity::stellar_type, 1);
  text += '\n';

  std::vector<std::string> components(stars.component_names.size());
  std::ranges::transform(stars.component_names, components.begin(), text_cell);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Row row = row_of(stars, i, galactocentric);
    fmt::format_to(std::back_inserter(text), "{},{:.17g}", stars.ids[i], stars.mass[i]);
    append(text, ',', row.position);
    append(text, ',', row.velocity);
    if (!stars.position_low.empty()) append(text, ',', row.position_low);
    text += origin;
    if (!stars.component.empty()) text += ',' + components[stars.component[i]];
    if (!types.empty()) text += ',' + std::to_string(types[i]);
    text += '\n';
  }
  return text;
}

std::string format_dat10(const Particles& stars, bool galactocentric) {
  std::string text;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Row row = row_of(stars, i, galactocentric);
    fmt::format_to(std::back_inserter(text), "{:.17g}", stars.mass[i]);
    append(text, ' ', row.position);
    append(text, ' ', row.velocity);
    text += '\n';
  }
  return text;
}

}  // namespace kickdrift
