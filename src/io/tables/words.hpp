#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The list python/kickdrift/_import/words.txt, which kickdrift import reads too.
namespace kickdrift::tables {

struct Meaning {
  std::string_view key;  ///< Such as "mass" for a name, or "km/s" for a unit.
  int rank = 0;          ///< The number of bars before the word. The lowest wins.
};

/// `kind` is name, vector, unit or label.
std::optional<Meaning> look_up(std::string_view kind, std::string_view word);

/// All that have this meaning.
std::vector<std::string_view> words_for(std::string_view kind, std::string_view key);

/// Runs of ASCII letters and digits, in lower case whatever the locale.
std::vector<std::string> words_of(std::string_view text);

/// Those, joined.
std::string squeezed(std::string_view text);

}  // namespace kickdrift::tables
