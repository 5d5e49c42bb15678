#include "io/cluster_catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>

#include "core/limits.hpp"
#include "core/plain_file.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/lines.hpp"
#include "io/tables/words.hpp"

namespace kickdrift {
namespace {

constexpr std::string_view expected_catalogue =
    "expected a text table of clusters, with the columns of Hunt & Reffert (Name, RA_ICRS, dist50, "
    "...) or of the Local Volume Database (name, ra, vlos_systemic, ...)";

/// A column's value is multiplied by `factor`, after it has been raised from its logarithm.
struct FactColumn {
  std::string_view name;
  RealCluster::Fact RealCluster::*fact;
  double factor = 1;
  bool is_logarithm = false;
};

struct CatalogueLayout {
  std::string_view mark;  ///< A column that the others lack.
  std::string_view aliases;
  std::vector<FactColumn> columns;
};

/// Their names are in lower case, with letters and digits alone.
const std::array<CatalogueLayout, 3>& catalogue_layouts() {
  using C = RealCluster;
  static const std::array<CatalogueLayout, 3> layouts{{
      {"distancepc",
       "othernames",
       {{"ra", &C::ra},
        {"dec", &C::dec},
        {"distancepc", &C::distance},
        {"pmra", &C::pm_ra_cosdec},
        {"pmdec", &C::pm_dec},
        {"radialvelocity", &C::radial_velocity},
        {"agemyr", &C::age},
        {"feh", &C::iron},
        {"extinction", &C::extinction},
        {"mass", &C::mass},
        {"masserror", &C::mass_error},
        {"halfmassradius", &C::half_mass_radius},
        {"projectedradius", &C::projected_radius},
        {"halflightradius", &C::half_light_radius}}},
      {"dist50",  // Hunt & Reffert (2024).
       "allnames",
       {{"raicrs", &C::ra},
        {"deicrs", &C::dec},
        {"dist50", &C::distance},
        {"pmra", &C::pm_ra_cosdec},
        {"pmde", &C::pm_dec},
        {"rv", &C::radial_velocity},
        {"logage50", &C::age, 1e-6, true},
        {"av50", &C::extinction},
        {"massj", &C::mass},
        {"emassj", &C::mass_error},
        {"r50jpc", &C::projected_radius}}},
      {"vlossystemic",  // The Local Volume Database.
       "key",
       {{"ra", &C::ra},
        {"dec", &C::dec},
        {"distance", &C::distance, 1e3},
        {"pmra", &C::pm_ra_cosdec},
        {"pmdec", &C::pm_dec},
        {"vlossystemic", &C::radial_velocity},
        {"age", &C::age, 1e3},
        {"metallicity", &C::iron},
        {"massstellar", &C::mass, 1, true},
        {"rhalfsphphysical", &C::half_light_radius}}},
  }};
  return layouts;
}

struct CatalogueHeader {
  const CatalogueLayout& layout;
  tables::Separator separator;
  std::map<std::string, std::size_t, std::less<>> columns;
  std::size_t width = 0;

  std::string cell(const tables::Cells& row, std::string_view name) const {
    const auto column = columns.find(name);
    if (column == columns.end() || column->second >= row.size()) return "";
    return tables::unquoted(row[column->second]);
  }
};

/// Titles and comments may come before it.
CatalogueHeader read_catalogue_header(tables::LineReader& lines) {
  while (const auto line = lines.next()) {
    for (const tables::Separator separator : std::span(tables::separators).first(4)) {
      const tables::Cells cells = tables::split(*line, separator);
      std::map<std::string, std::size_t, std::less<>> columns;
      for (std::size_t k = 0; k < cells.size(); ++k) {
        columns.emplace(tables::squeezed(cells[k].substr(0, cells[k].find_first_of("[("))), k);
      }
      for (const CatalogueLayout& layout : catalogue_layouts()) {
        if (!columns.contains("name") || !columns.contains(layout.mark)) continue;
        return {layout, separator, std::move(columns), tables::filled_width(cells)};
      }
    }
  }
  throw InputError(fmt::format("{} has no header; {}", lines.source(), expected_catalogue));
}

RealCluster read_facts(const CatalogueHeader& header, const tables::Cells& row,
                       const tables::LineReader& lines) {
  if (row.size() < header.width || tables::filled_width(row) > header.width) {
    tables::refuse(lines.source(), lines.number(),
                   fmt::format("it has {} cells, and the header {}", row.size(), header.width));
  }
  RealCluster cluster{header.cell(row, "name")};
  for (const FactColumn& column : header.layout.columns) {
    const std::string cell = header.cell(row, column.name);
    const std::string word = tables::squeezed(cell);
    if (word.empty() || word == "nan" || word == "na" || word == "null") continue;
    const std::optional<double> number = tables::number_in(cell);
    if (!number || !std::isfinite(*number)) {
      tables::refuse(lines.source(), lines.number(),
                     fmt::format("{} is {}, and no number", column.name, tables::excerpt(cell)));
    }
    cluster.*column.fact = column.factor * (column.is_logarithm ? std::pow(10, *number) : *number);
  }
  return cluster;
}

CatalogueSearch search_lines(std::istream&& input, const std::string& source,
                             const std::string& wanted) {
  tables::LineReader lines(input, source);
  const CatalogueHeader header = read_catalogue_header(lines);
  CatalogueSearch search;
  std::vector<RealCluster> by_alias;
  while (const auto line = lines.next()) {
    if (tables::comment_in(*line)) continue;
    const tables::Cells row = tables::split(*line, header.separator);
    const std::string& name = search.names.emplace_back(header.cell(row, "name"));
    if (plain_name(name) == wanted) search.found.push_back(read_facts(header, row, lines));
    const std::string aliases = header.cell(row, header.layout.aliases);
    bool is_alias = false;
    for (const std::string_view alias : tables::split(aliases, tables::Separator::comma)) {
      is_alias |= plain_name(search.names.emplace_back(alias)) == wanted;
    }
    if (is_alias) by_alias.push_back(read_facts(header, row, lines));
  }
  if (search.found.empty()) search.found = std::move(by_alias);
  return search;
}

}  // namespace

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const std::string& word : tables::words_of(name)) {
    for (std::size_t start = 0, end = 0; start < word.size(); start = end) {
      const auto is_digit = [&](std::size_t k) { return word[k] <= '9'; };
      while (end < word.size() && is_digit(end) == is_digit(start)) ++end;
      while (word[start] == '0' && start + 1 < end) ++start;
      const std::string part = word.substr(start, end - start);
      plain += plain.empty() ? "" : " ";
      plain += part == "messier"   ? "m"
               : part == "palomar" ? "pal"
               : part == "melotte" ? "mel"
                                   : part;
    }
  }
  return plain;
}

CatalogueSearch search_catalogue(const std::optional<std::filesystem::path>& file,
                                 std::string_view name) {
  if (file) {
    return search_lines(open_plain_file(*file, expected_catalogue, limits::table_bytes),
                        file->string(), plain_name(name));
  }
  return search_lines(std::istringstream(
#include "built_in_clusters.inc"
                          ),
                      "the built-in catalogue", plain_name(name));
}

}  // namespace kickdrift
