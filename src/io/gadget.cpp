#include "io/gadget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/limits.hpp"
#include "io/particle_group.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

using hdf5::Node;

constexpr std::size_t particle_types = 6;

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

bool has_keys(const Particles& stars) {
  std::vector<std::uint64_t> ids = stars.ids;
  std::ranges::sort(ids);
  return ids.size() == stars.size() && std::ranges::adjacent_find(ids) == ids.end();
}

StarFile read_file(const Node& file) {
  StarFile result{.format = "Gadget HDF5"};
  std::vector<double> mass_table(particle_types);
  if (file.has("Header")) {
    const Node header = file["Header"];
    if (header.has_attribute("NumFilesPerSnapshot") &&
        header.get<std::int32_t>("NumFilesPerSnapshot") > 1) {
      throw hdf5::Error("it is one of several files of a snapshot; join them first");
    }
    if (header.has_attribute("MassTable"))
      mass_table = header.get<double>("MassTable", particle_types);
    if (header.has_attribute("Time")) result.time = header.get<double>("Time");
  }

  Particles& stars = result.stars;
  for (std::size_t k = 0; k < particle_types; ++k) {
    const std::string type = fmt::format("PartType{}", k);
    if (!file.has(type) || file[type].members().empty()) continue;
    const auto common_mass = mass_table[k] > 0 ? std::optional(mass_table[k]) : std::nullopt;
    append(stars, read_particle_group(file[type], common_mass), type);
  }
  if (stars.size() == 0) throw hdf5::Error("it has no PartType group with Coordinates");
  if (stars.component_names.size() == 1) {
    stars.component.clear();
    stars.component_names.clear();
  }
  if (!has_keys(stars)) {
    stars.ids.resize(stars.size());
    std::iota(stars.ids.begin(), stars.ids.end(), 0);
  }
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
