#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kickdrift {

/// What a catalogue says of a real cluster, in deg, pc, mas/yr, km/s, Myr, mag and Msun.
struct RealCluster {
  using Fact = std::optional<double>;

  std::string name;
  Fact ra;
  Fact dec;
  Fact distance;
  Fact pm_ra_cosdec;
  Fact pm_dec;
  Fact radial_velocity;
  Fact age;
  Fact iron;        ///< [Fe/H].
  Fact extinction;  ///< In V.
  Fact mass;
  Fact mass_error;
  Fact half_mass_radius;
  Fact projected_radius;   ///< That holds half of the members on the sky,
  Fact half_light_radius;  ///< and half of their light.
};

/// A name without what people write differently: "Palomar_05" and "pal5" are both "pal 5".
std::string plain_name(std::string_view name);

struct CatalogueSearch {
  std::vector<RealCluster> found;  ///< Those with this name, or else those that it is an alias of.
  std::vector<std::string> names;  ///< All that the catalogue has.
};

/// Looks in `file`, or without one in data/clusters.csv. Throws InputError if it cannot be read.
CatalogueSearch search_catalogue(const std::optional<std::filesystem::path>& file,
                                 std::string_view name);

}  // namespace kickdrift
