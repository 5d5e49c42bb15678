#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "scenario/document.hpp"

// The module `_kickdrift`. It is private to the package, which checks the arrays that it is given.
namespace kickdrift::python {

void bind_scatter(nanobind::module_& module);
void bind_scenario(nanobind::module_& module);
void bind_simulation(nanobind::module_& module);

/// The TOML `text`, if there is any, and otherwise the file or the built-in scenario of this
/// `name`.
Document scenario_of(const nanobind::bytes& name, const std::optional<std::string>& text,
                     const std::vector<std::string>& settings);

/// Does `work` while other Python threads run. Its argument says whether a signal's handler has
/// raised an exception, such as KeyboardInterrupt, which is passed on once `work` has returned.
void without_gil(const std::function<void(const std::function<bool()>& must_stop)>& work);

}  // namespace kickdrift::python
