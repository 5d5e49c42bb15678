#include "cli/print.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "kickdrift/error.hpp"

namespace kickdrift::cli {
namespace {

bool is_silent = false;
int result_errno = 0;

}  // namespace

void silence() { is_silent = true; }

void print_result(std::string_view text) {
  if (is_silent) return;
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
  if (!written || std::fflush(stdout) != 0) result_errno = errno;
}

void require_results_written() {
  if (result_errno == 0 || result_errno == EPIPE) return;  // A closed pipe wants no more.
  throw MachineError("cannot write to standard output: " +
                     std::generic_category().message(result_errno));
}

void print_aside(std::string_view text) {
  if (!is_silent) std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_message(std::string_view kind, std::string_view text) {
  std::string line = fmt::format("kickdrift: {}{}", kind, text);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace kickdrift::cli
