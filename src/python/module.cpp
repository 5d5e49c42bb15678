#include <filesystem>
#include <optional>

#include "core/version.hpp"
#include "kickdrift/error.hpp"
#include "python/bindings.hpp"

namespace kickdrift::python {
namespace {

namespace nb = nanobind;

void raise_as(const char* name, std::string_view message) {
  const nb::object text =
      nb::bytes(message.data(), message.size()).attr("decode")("utf-8", "replace");
  PyErr_SetObject(nb::module_::import_("kickdrift._errors").attr(name).ptr(), text.ptr());
}

/// As `ending_for` chooses the command's exit code.
void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    raise_as("InputError", error.what());
  } catch (const AccuracyError& error) {
    raise_as("AccuracyError", error.what());
  } catch (const MachineError& error) {
    raise_as("MachineError", error.what());
  } catch (const std::bad_alloc&) {
    raise_as("MachineError", "out of memory");
  } catch (const std::filesystem::filesystem_error& error) {
    raise_as("MachineError", error.path1().string() + ": " + error.code().message());
  }
}

}  // namespace

void without_gil(const std::function<void(const std::function<bool()>& must_stop)>& work) {
  std::exception_ptr interrupt;
  {
    const nb::gil_scoped_release release;
    work([&] {
      const nb::gil_scoped_acquire acquire;
      if (!interrupt && PyErr_CheckSignals() != 0) {
        interrupt = std::make_exception_ptr(nb::python_error());
      }
      return interrupt != nullptr;
    });
  }
  if (interrupt) std::rethrow_exception(interrupt);
}

}  // namespace kickdrift::python

NB_MODULE(_kickdrift, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace kickdrift::python;
  nanobind::set_leak_warnings(false);  // A notebook's last traceback may still hold a simulation.
  nanobind::register_exception_translator(translate);
  module.attr("version") = static_cast<const char*>(kickdrift::version);
  bind_scatter(module);
  bind_scenario(module);
  bind_simulation(module);
}
