#pragma once

#include <span>
#include <string>
#include <string_view>

// What the readers of keys, names and units have in common.
namespace kickdrift::text {

/// Lower case, without the spaces around it.
std::string folded(std::string_view text);

/// The candidate that the fewest edits turn `word` into.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

/// Cut to a length that fits a message, and on one line.
std::string excerpt(std::string_view text);

}  // namespace kickdrift::text
