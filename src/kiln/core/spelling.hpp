// Names as people type them.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kiln {

/// Of ASCII letters. All else is kept.
std::string lowerCase(std::string_view text);

/// The one of `known` that the fewest slips of the finger turn into `typed`. `known` is not empty.
std::string nearestName(std::string_view typed, std::span<const std::string> known);

}  // namespace kiln
