#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kickdrift/error.hpp"
#include "kickdrift/particles.hpp"
#include "kickdrift/placement.hpp"

namespace kickdrift {

enum class Units {
  nbody,     ///< Any with G = 1.
  physical,  ///< Msun, pc, km/s and Myr.
};

/// A row of events.csv.
struct LoggedEvent {
  double time = 0;
  std::string kind;
  std::vector<std::uint64_t> ids;        ///< Of up to three stars.
  std::map<std::string, double> values;  ///< The other columns that apply, by their names.
  std::string cause;                     ///< Empty if none applies.
};

/// A scenario's run, in memory. It can be paused at any time, looked at and changed.
///
/// Its functions throw the errors of kickdrift/error.hpp, and then leave it as it was.
class Simulation {
 public:
  /// `scenario` is a TOML file or the name of a built-in one, and each of `settings` is a
  /// KEY=VALUE. It runs on a GPU if there is one.
  explicit Simulation(const std::string& scenario, const std::vector<std::string>& settings = {},
                      const Placement& placement = {});
  Simulation(const Particles& stars, Units units, const std::vector<std::string>& settings = {},
             const Placement& placement = {});
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// Goes on to the time of the next snapshot. Returns false once at the end, and if the cluster
  /// dissolves on the way.
  bool advance();

  /// Goes on to any later time, even past `run.end`. Pauses do not change the stars' paths. It
  /// returns false, at an earlier time, if `must_stop` says so or the cluster has dissolved.
  bool advance_to(double time, const std::function<bool()>& must_stop = {});

  /// In Myr if the run has physical units.
  double time() const;
  const Particles& stars() const;
  double energy_error() const;

  // One for each of the stars.
  const std::vector<double>& potential() const;  ///< Per unit mass, due to the others.
  std::vector<bool> bound() const;               ///< Whether it is a member of the cluster.
  std::vector<int> stellar_types() const;        ///< Hurley's numbers. None for plain points.

  /// The row that diagnostics.csv would have now.
  std::map<std::string, double> diagnostics() const;
  std::vector<LoggedEvent> events() const;

  /// What the command would have warned of since the last call, such as an error that the guard
  /// could not cure.
  std::vector<std::string> take_warnings();

  // Edits are logged as events, and their energy is booked. Each takes a value for every star of
  // `ids`, or without those for all the stars in their order.
  using Ids = std::vector<std::uint64_t>;
  void kick(const std::vector<Vec3>& velocity, const std::optional<Ids>& ids = {});
  void move(const std::vector<Vec3>& displacement, const std::optional<Ids>& ids = {});
  void set_mass(const std::vector<double>& mass, const std::optional<Ids>& ids = {});
  void remove(const Ids& ids);

  /// The stars are placed relative to the run's origin. They get new IDs, which are returned.
  Ids add(const Particles& stars);

  /// Writes a run's folder, or a single snapshot if `path` ends in .hdf5 or .h5. `kickdrift resume`
  /// goes on from either, bit for bit.
  void save(const std::filesystem::path& path, bool overwrite = false) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kickdrift
