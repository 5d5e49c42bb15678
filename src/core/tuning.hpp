#pragma once

#include <cmath>
#include <cstddef>

#include "core/gravity.hpp"

namespace kickdrift {

/// At about so many stars one core ties with the model of an H100, whose launches and waits cost
/// the same for any N.
inline constexpr std::size_t fewest_for_gpu = 256;

/// What the user has left to the program, to choose again as the cluster changes.
struct Freedom {
  bool of_step = false;
  bool of_radius = false;
  bool of_precision = false;
  bool on_gpu = false;  ///< Where the run started, which sets what it takes to be cheap.

  bool operator==(const Freedom&) const = default;
};

/// The search for the step that costs least, by trials of twice or half the present one.
struct StepSearch {
  double load = 0;         ///< The running mean of `Work::extra` over `Work::top`.
  int intervals = 0;       ///< Since the step changed.
  int patience = 0;        ///< After so many it is reviewed.
  int direction = 1;       ///< Of the present or the next trial.
  double former_cost = 0;  ///< During a trial, that of a unit of time before it.

  bool operator==(const StepSearch&) const = default;
};

/// How the present interval is stepped.
struct Tuning {
  Freedom freedom;
  double split_radius = 0;  ///< Of the ladder's top rung. Zero for the other methods.
  int dense_rungs = 1;      ///< So many rungs are summed by the back end, and not from lists.
  Precision precision = Precision::fp64;
  bool pins_point_mass = false;  ///< Whether the field's is one of the bodies.

  // Of the dense part of the cluster. The tolerance is a share of the last.
  double length = 0;
  double mass = 0;
  double speed = 0;
  double energy_scale = 0;

  double interval = 1;       ///< From one check to the next, in steps of `run.dt`.
  int cluster_exponent = 0;  ///< The cluster alone would allow steps of 2^this times `run.dt`.
  int exponent = 0;          ///< They are 2^this times `run.dt`,
  int halvings = 0;          ///< less the guard's halvings.
  StepSearch search;

  /// In steps of `run.dt`.
  double step() const { return std::ldexp(1.0, exponent - halvings); }

  bool operator==(const Tuning&) const = default;
};

}  // namespace kickdrift
