#pragma once

namespace kickdrift {

/// CMake reads it from here, and a test holds the Python package's to it.
inline constexpr const char* version = "0.3.0";

}  // namespace kickdrift
