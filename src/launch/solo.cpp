#include "launch/launch.hpp"

namespace kickdrift::launch {

Place start(int& /*argc*/, char**& /*argv*/) { return {}; }

int finish(int exit_code, const std::function<void()>& print_error) {
  if (exit_code != 0) print_error();
  return exit_code;
}

}  // namespace kickdrift::launch
