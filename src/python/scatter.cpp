#include "kernels/cores.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "scatter/batch.hpp"

namespace kickdrift::python {
namespace {

/// `gm` and `radius` are (encounter, star), and the others have an axis more. The arrays that are
/// returned are flat.
nb::dict scatter(const Array<double>& gm, const Array<double>& radius,
                 const Array<double>& position, const Array<double>& velocity, bool has_collisions,
                 bool has_relativity, std::uint64_t max_steps, int threads) {
  using namespace scattering;
  const std::size_t count = gm.shape(0);
  const std::size_t n = gm.shape(1);
  std::vector<std::uint8_t> outcome(count);
  std::vector<std::int64_t> pairs(4 * count);
  std::vector<double> elements(4 * count);
  std::vector<double> speed(count);
  std::vector<double> time(count);
  std::vector<double> energy_change(count);
  std::vector<double> final_gm(n * count);
  std::vector<Vec3> final_position(n * count);
  std::vector<Vec3> final_velocity(n * count);

  const auto start_of = [&](std::size_t k) {
    const auto vector = [](const Array<double>& values, std::size_t row) {
      return Vec3{values.data()[3 * row], values.data()[3 * row + 1], values.data()[3 * row + 2]};
    };
    Stars stars;
    for (std::size_t i = 0, row = k * n; i < n; ++i, ++row) {
      stars[i] = {{gm.data()[row], vector(position, row), {}, vector(velocity, row)},
                  radius.data()[row]};
    }
    return stars;
  };
  const auto record = [&](std::size_t k, const Result& result) {
    outcome[k] = static_cast<std::uint8_t>(result.outcome);
    speed[k] = result.speed;
    time[k] = result.time;
    energy_change[k] = result.energy_change;
    for (std::size_t i = 0, cell = 4 * k; i < 2; ++i, cell += 2) {
      std::ranges::copy(result.orbits[i].stars, &pairs[cell]);
      elements[cell] = result.orbits[i].elements.semi_major_axis;
      elements[cell + 1] = result.orbits[i].elements.eccentricity;
    }
    for (std::size_t i = 0, row = k * n; i < n; ++i, ++row) {
      final_gm[row] = result.stars[i].gm;
      final_position[row] = result.stars[i].position;
      final_velocity[row] = result.stars[i].velocity;
    }
  };
  const Batch batch{count, n, has_collisions, has_relativity, max_steps, start_of, record};
  without_gil(
      [&](const std::function<bool()>& must_stop) { run_batch(batch, threads, must_stop); });

  nb::dict results;
  results["outcome"] = array_of(std::move(outcome));
  results["pairs"] = array_of(std::move(pairs));
  results["elements"] = array_of(std::move(elements));
  results["speed"] = array_of(std::move(speed));
  results["time"] = array_of(std::move(time));
  results["energy_change"] = array_of(std::move(energy_change));
  results["gm"] = array_of(std::move(final_gm));
  results["position"] = array_of(final_position);
  results["velocity"] = array_of(final_velocity);
  return results;
}

}  // namespace

void bind_scatter(nb::module_& module) {
  module.def("scatter", scatter);
  module.def("usable_cores", usable_cores);
  nb::list outcomes;
  for (const std::string_view name : scattering::outcome_names) {
    outcomes.append(nb::str(name.data(), name.size()));
  }
  module.attr("outcomes") = outcomes;
  module.attr("final_tide") = scattering::final_tide;
}

}  // namespace kickdrift::python
