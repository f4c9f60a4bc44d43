// Names and numbers as people type them.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kiln {

/// Changes only ASCII letters.
std::string lowerCase(std::string_view text);

/// The name in `known` with the smallest edit distance from `typed`. `known` must not be empty.
std::string nearestName(std::string_view typed, std::span<const std::string> known);

/// std::from_chars, which libc++ lacks for floats. For an int64_t, a float or a double.
template <class Number>
std::from_chars_result fromChars(std::string_view text, Number& number);

/// Empty unless all of `text`, spaces aside, is one finite number.
std::optional<double> asNumber(std::string_view text);

// Each throws a Failure that says what it expected.
double parseNumber(std::string_view text);
std::uint32_t parseWhole(std::string_view text, std::uint32_t min, std::uint32_t max);
bool parseSwitch(std::string_view text);

/// The index of `text` in `names`, in any letter case.
std::size_t parseChoice(std::string_view text, std::span<const char* const> names);

}  // namespace kiln
