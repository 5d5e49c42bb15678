#pragma once

namespace kickdrift {

/// CMake and the Python package read it from here.
inline constexpr const char* version = "0.1.0";

}  // namespace kickdrift
