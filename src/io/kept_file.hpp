#pragma once

#include <memory>
#include <string>

namespace kickdrift {

/// A file that a field was read from. A run keeps a copy, so that it can go on without the first.
struct KeptFile {
  static constexpr std::string_view prefix = "field_";
  static constexpr std::string_view suffix = ".copy";

  std::string name;  ///< Those two, round eight hexadecimal digits.
  std::shared_ptr<const std::string> bytes;
};

}  // namespace kickdrift
