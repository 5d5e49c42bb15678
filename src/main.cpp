#include <cstdlib>
#include <exception>
#include <filesystem>
#include <mutex>
#include <new>

#include "cli/commands.hpp"
#include "cli/signals.hpp"
#include "kickdrift/error.hpp"

namespace {

using namespace kickdrift;

struct Ending {
  int exit_code = 0;
  std::string message;
};

Ending ending_for(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const cli::StoppedEarly& stop) {
    return {75, stop.what()};
  } catch (const AccuracyError& error) {
    return {3, error.what()};
  } catch (const InputError& error) {
    return {2, error.what()};
  } catch (const std::bad_alloc&) {
    return {1, "out of memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {1, error.path1().string() + ": " + error.code().message()};
  } catch (const std::exception& error) {
    return {1, error.what()};
  }
}

Ending carry_out(int argc, char** argv, const launch::Place& place) {
  try {
    cli::dispatch(argc, argv, place);
    cli::require_results_written();
    return {};
  } catch (...) {
    return ending_for(std::current_exception());
  }
}

/// A thread that cannot be started throws inside the thread library, where nothing catches it.
[[noreturn]] void end_abruptly() {
  static std::mutex first_only;
  first_only.lock();
  if (!std::current_exception()) std::abort();
  cli::print_message("error: ", ending_for(std::current_exception()).message);
  std::_Exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  std::set_terminate(end_abruptly);
  cli::report_failed_writes();
  const launch::Place place = launch::start(argc, argv);
  const Ending ending = carry_out(argc, argv, place);
  return launch::finish(ending.exit_code, [&] {
    cli::print_message(ending.exit_code == 75 ? "" : "error: ", ending.message);
  });
}
