#include "core/limits.hpp"
#include "core/plain_file.hpp"
#include "io/star_file.hpp"
#include "io/tables/rows.hpp"

namespace kickdrift {

StarFile read_star_table(std::istream& input, const std::string& source) {
  tables::LineReader head_lines(input, source);
  const tables::Head head = tables::read_head(head_lines);
  const auto named = tables::named_layout(head);
  const tables::Layout layout = named ? *named : tables::unnamed_layout(head);
  tables::LineReader lines(input, source);
  return tables::read_rows(lines, layout);
}

StarFile read_star_table(const std::filesystem::path& path) {
  std::ifstream input = open_plain_file(path, tables::expected_table, limits::table_bytes);
  return read_star_table(input, path.string());
}

}  // namespace kickdrift
