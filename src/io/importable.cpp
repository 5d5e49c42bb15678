#include "io/importable.hpp"

#include <algorithm>
#include <fstream>

namespace kickdrift {

std::string import_line(const std::string& source) {
  const bool is_plain = source.find_first_of(" \t\"'$&()*;<>?[]\\`|") == std::string::npos;
  std::string word;
  for (const char c : source) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return "kickdrift import " + (is_plain ? word : '\'' + word + '\'') + " -o stars.hdf5";
}

std::optional<std::string> importable_kind(const std::filesystem::path& path) {
  std::string start(1U << 16U, '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  const auto has = [&](std::string_view text) { return start.find(text) != std::string::npos; };

  if (start.starts_with("SIMPLE  =")) return "a FITS file";
  if (start.starts_with("\x93NUMPY")) return "a NumPy array";
  if (start.starts_with("PK\x03\x04") && has(".npy")) return "an archive of NumPy arrays";
  if (has("<VOTABLE")) return "a VOTable";
  if (has("# %ECSV")) return "an ECSV table";
  if (has("Byte-by-byte")) return "a journal's table";
  // Its header is lines that begin with a bar, of which the second holds types.
  const bool has_types = has("double|") || has("double |") || has("real|") || has("float|");
  if (has("\n|") && has_types) return "an IPAC table";
  return std::nullopt;
}

}  // namespace kickdrift
