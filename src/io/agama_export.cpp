#include "io/agama_export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "io/tables/cells.hpp"
#include "io/tables/lines.hpp"
#include "io/tables/words.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

constexpr std::string_view tabulate_it =
    "load the potential in Agama, and give it to kickdrift.tabulate_potential";

struct ExportLine {
  std::string text;
  std::uint64_t number = 0;
};

/// One [Potential] of the file: its keys, and then its blocks of coefficients in their order.
class ExportSection {
 public:
  ExportSection(std::span<const ExportLine> lines, const std::string& source)
      : lines_(lines), source_(source) {
    if (!tables::squeezed(lines.front().text).starts_with("potential")) {
      fail(tables::excerpt(lines.front().text) + " is not a [Potential]");
    }
    while (!is_at_end() && !is_next("coefficients")) {
      const ExportLine& line = lines_[++last_];
      if (tables::comment_in(line.text)) continue;
      const std::size_t equals = line.text.find('=');
      if (equals == std::string::npos) fail("expected KEY=VALUE, or the line Coefficients");
      keys_[tables::squeezed(line.text.substr(0, equals))] = last_;
    }
  }

  void add_to(AgamaExport& all) {
    const std::string written(value_of("type"));
    const std::string type = tables::squeezed(written);
    if (type != "multipole" && type != "cylspline") {
      fail_at(keys_["type"], fmt::format("only Multipole and CylSpline are read, and not {}; {}",
                                         tables::excerpt(written), tabulate_it));
    }
    if (is_at_end()) fail(fmt::format("the potential has no Coefficients; {}", tabulate_it));
    for (const auto& [key, line] : keys_) {
      constexpr std::array known{"type", "gridsizer", "gridsizez", "lmax", "mmax", "symmetry"};
      if (std::ranges::find(known, key) != known.end()) continue;
      fail_at(line, tables::excerpt(lines_[line].text) +
                        " is not read; the keys of the [[field]] move, turn and scale a table");
    }
    ++last_;
    if (type == "multipole") {
      all.multipoles.push_back(multipole());
    } else {
      all.splines.push_back(cylspline());
    }
    for (; !is_at_end(); ++last_) {
      if (!tables::comment_in(lines_[last_ + 1].text))
        fail_at(last_ + 1, "has more coefficients than its sizes say");
    }
  }

 private:
  AgamaMultipole multipole() {
    const std::size_t rows = whole_key("gridSizeR", 2, 2000);
    const std::size_t degrees = whole_key("lmax", 0, 64) + 1;
    AgamaMultipole found;
    for (const auto& [title, block] :
         {std::pair{"#Phi", &found.potential}, {"#dPhi/dr", &found.by_radius}}) {
      take_title(title);
      if (tables::squeezed(take().text).substr(0, 6) != "radius") fail("expected the line #radius");
      *block = take_rows(rows, degrees * degrees, found.radii);
    }
    if (!(found.radii.front() > 0)) fail("the radii must be positive");
    return found;
  }

  AgamaCylSpline cylspline() {
    const std::size_t rows = whole_key("gridSizeR", 4, 2000);
    const std::size_t columns = whole_key("gridSizez", 4, 2000);
    const auto most = static_cast<double>(whole_key("mmax", 0, 64));
    AgamaCylSpline found;
    using Harmonic = AgamaCylSpline::Harmonic;
    for (const auto& [title, block] : {std::pair{"#Phi", &Harmonic::potential},
                                       {"#dPhi/dR", &Harmonic::by_radius},
                                       {"#dPhi/dz", &Harmonic::by_height}}) {
      if (block == &Harmonic::by_radius && is_at_end()) break;
      take_title(title);
      do {
        const double m = numbers_in(take().text, 1).front();
        if (!tables::is_whole(m) || std::abs(m) > most) fail("expected a harmonic's m, up to mmax");
        Harmonic& harmonic = found.harmonics[static_cast<int>(m)];
        if (!(harmonic.*block).empty()) fail("this harmonic is given twice");
        const std::string& header = take().text;
        set_grid(numbers_in(header.substr(header.rfind(')') + 1), columns), found.heights);
        harmonic.*block = take_rows(rows, columns, found.radii);
      } while (!is_at_end() && !tables::comment_in(lines_[last_ + 1].text));
    }
    if (!found.harmonics.contains(0)) fail("the harmonic m = 0 is missing");
    const bool has_slopes = !found.harmonics[0].by_radius.empty();
    for (const auto& [m, each] : found.harmonics) {
      if (each.potential.empty() || each.by_radius.empty() == has_slopes ||
          each.by_height.empty() == has_slopes) {
        fail(fmt::format("the harmonic m = {} is not in every block", m));
      }
    }
    if (found.radii.front() != 0 || found.heights.front() > 0 || !(found.heights.back() > 0)) {
      fail("the grid must start at R = 0, and hold z = 0");
    }
    return found;
  }

  bool is_at_end() const { return last_ + 1 == lines_.size(); }
  bool is_next(std::string_view word) const {
    return tables::squeezed(lines_[last_ + 1].text) == word;
  }

  const ExportLine& take() {
    if (is_at_end()) fail("the coefficients end here, before their sizes say; is the file whole?");
    return lines_[++last_];
  }

  void take_title(std::string_view title) {
    if (tables::squeezed(take().text) != tables::squeezed(title))
      fail(fmt::format("expected the line {}", title));
  }

  std::vector<double> numbers_in(std::string_view text, std::size_t count) const {
    std::vector<double> numbers;
    for (const std::string_view cell : tables::split(text, tables::Separator::blanks)) {
      numbers.push_back(tables::number_in(cell).value_or(NAN));
      if (!(std::abs(numbers.back()) < 1e60))
        fail(tables::excerpt(cell) + " is not a finite number");
    }
    if (numbers.size() != count)
      fail(fmt::format("has {} values and not {}", numbers.size(), count));
    return numbers;
  }

  /// Each row starts with its node of the `grid`.
  Matrix take_rows(std::size_t rows, std::size_t columns, std::vector<double>& grid) {
    Matrix block;
    std::vector<double> nodes;
    while (block.size() < rows) {
      const std::vector<double> row = numbers_in(take().text, columns + 1);
      nodes.push_back(row.front());
      block.emplace_back(row.begin() + 1, row.end());
    }
    set_grid(nodes, grid);
    return block;
  }

  void set_grid(const std::vector<double>& nodes, std::vector<double>& grid) const {
    if (std::ranges::adjacent_find(nodes, std::greater_equal()) != nodes.end())
      fail("the nodes of the grid up to here must rise");
    if (!grid.empty() && grid != nodes) fail("this block's grid is not that of the one before");
    grid = nodes;
  }

  std::string_view value_of(std::string_view key) const {
    const auto found = keys_.find(tables::squeezed(key));
    if (found == keys_.end()) fail_at(0, fmt::format("this section has no {}", key));
    const std::string_view text = lines_[found->second].text;
    const tables::Cells cells =
        tables::split(text.substr(text.find('=') + 1), tables::Separator::blanks);
    return cells.empty() ? "" : cells.front();
  }

  std::size_t whole_key(std::string_view key, double least, double most) const {
    const double value = tables::number_in(value_of(key)).value_or(NAN);
    if (value >= least && value <= most && tables::is_whole(value))
      return static_cast<std::size_t>(value);
    fail_at(keys_.at(tables::squeezed(key)),
            fmt::format("{} must be a whole number from {} to {}", key, least, most));
  }

  [[noreturn]] void fail(std::string_view problem) const { fail_at(last_, problem); }
  [[noreturn]] void fail_at(std::size_t line, std::string_view problem) const {
    tables::refuse(source_, lines_[line].number, problem);
  }

  std::span<const ExportLine> lines_;
  const std::string& source_;
  std::size_t last_ = 0;                     ///< Of the lines, that has been read.
  std::map<std::string, std::size_t> keys_;  ///< With their lines.
};

}  // namespace

AgamaExport read_agama_export(const std::string& bytes, const std::string& source) {
  std::istringstream file(bytes);
  tables::LineReader reader(file, source);
  std::vector<std::vector<ExportLine>> sections;
  while (const std::optional<std::string_view> line = reader.next()) {
    if (line->substr(std::min(line->find_first_not_of(" \t"), line->size())).starts_with('['))
      sections.emplace_back();
    if (!sections.empty()) sections.back().push_back({std::string(*line), reader.number()});
  }
  if (sections.empty()) {
    throw InputError(
        source +
        " is neither a table of kickdrift.tabulate_potential, nor an export of Agama's "
        "with a [Potential]");
  }
  AgamaExport all;
  for (const std::vector<ExportLine>& lines : sections) ExportSection(lines, source).add_to(all);
  return all;
}

}  // namespace kickdrift
