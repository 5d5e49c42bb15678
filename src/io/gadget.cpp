#include "io/gadget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "io/particle_group.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

using hdf5::Node;

/// Gadget-2 has 6 and SWIFT 7, and in Gadget-4 it is a choice.
constexpr std::size_t most_types = 32;

/// What the file's Header says, if it has one.
struct Header {
  std::optional<double> time;
  std::vector<double> mass_table;
};

Header read_header(const Node& file) {
  if (!file.has("Header")) return {};
  const Node node = file["Header"];
  const auto number = [&](const char* name) {
    return node.has_attribute(name) ? std::optional(node.get<double>(name)) : std::nullopt;
  };
  if (number("NumFilesPerSnapshot") > 1) {
    throw hdf5::Error("it is one of several files of a snapshot; join them first");
  }
  if (number("Redshift") > 0 && number("Omega0") > 0) {
    throw hdf5::Error("it is of a cosmological run, whose coordinates are comoving");
  }
  Header header{.time = number("Time")};
  if (!std::isfinite(header.time.value_or(0))) throw hdf5::Error("its Time is not finite");
  if (node.has_attribute("MassTable")) {
    const std::size_t types = std::min(node.attribute_size("MassTable"), most_types);
    header.mass_table = node.get<double>("MassTable", types);
  }
  return header;
}

void append(Particles& all, const Particles& part, const std::string& type) {
  const auto extend = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  extend(all.ids, part.ids);
  extend(all.mass, part.mass);
  extend(all.position, part.position);
  extend(all.velocity, part.velocity);
  all.component.resize(all.size(), all.component_names.size());
  all.component_names.push_back(type);
  if (all.size() > limits::stars) {
    throw hdf5::Error(fmt::format("it has more particles than the limit of {}", limits::stars));
  }
}

StarFile read_file(const Node& file) {
  Header header = read_header(file);
  header.mass_table.resize(most_types);
  StarFile result{.time = header.time, .format = "Gadget HDF5"};
  Particles& stars = result.stars;
  for (std::size_t k = 0; k < most_types; ++k) {
    const std::string type = fmt::format("PartType{}", k);
    if (!file.has(type) || file[type].members().empty()) continue;
    const double mass = header.mass_table[k];
    const auto common_mass = mass > 0 ? std::optional(mass) : std::nullopt;
    append(stars, read_particle_group(file[type], common_mass), type);
  }
  if (stars.size() == 0) throw hdf5::Error("it has no PartType group with Coordinates");
  if (stars.component_names.size() == 1) {
    stars.component.clear();
    stars.component_names.clear();
  }
  number_rows_unless_keyed(stars);
  return result;
}

}  // namespace

StarFile read_gadget(const std::filesystem::path& path) {
  try {
    return read_file(Node::open_file(path));
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} cannot be read as a snapshot or a Gadget file ({})",
                                 path.string(), error.what()));
  }
}

}  // namespace kickdrift
