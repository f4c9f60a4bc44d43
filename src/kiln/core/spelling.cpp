#include "kiln/core/spelling.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "kiln/core/result.hpp"

namespace kiln {
namespace {

// Restricted Damerau-Levenshtein distance: insertions, deletions, substitutions and swaps of neighbours.
std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            std::size_t& best = edits[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            best = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = std::min(best, edits[i - 2][j - 2] + 1);
        }
    }
    return edits.back().back();
}

}  // namespace

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    return lower;
}

std::string nearestName(std::string_view typed, std::span<const std::string> known) {
    constexpr std::size_t kMaxComparedLength = 64;
    const std::string word = lowerCase(typed.substr(0, kMaxComparedLength));
    // A prefix of a name counts as one edit.
    const auto distance = [&](const std::string& name) {
        return name != word && name.starts_with(word) ? 1 : editDistance(word, name);
    };
    return *std::ranges::min_element(known, {}, distance);
}

template <class Number>
std::from_chars_result fromChars(std::string_view text, Number& number) {
    if constexpr (std::is_integral_v<Number>) {
        return std::from_chars(text.data(), text.data() + text.size(), number);
    } else {
        const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
        return {end, error};
    }
}

template std::from_chars_result fromChars(std::string_view, std::int64_t&);
template std::from_chars_result fromChars(std::string_view, float&);
template std::from_chars_result fromChars(std::string_view, double&);

std::optional<double> asNumber(std::string_view text) {
    while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    double value = 0;
    const auto [end, error] = fromChars(text, value);
    const bool whole = error == std::errc() && end == text.data() + text.size();
    return whole && std::isfinite(float(value)) ? std::optional(value) : std::nullopt;
}

double parseNumber(std::string_view text) {
    const std::optional<double> value = asNumber(text);
    if (!value) refuse(ErrorKind::BadArgument, "expected a number, not '{}'", text);
    return *value;
}

uint32_t parseWhole(std::string_view text, uint32_t min, uint32_t max) {
    const double value = asNumber(text).value_or(-1);
    if (value != std::floor(value) || value < min || value > max) {
        refuse(ErrorKind::BadArgument, "expected a whole number from {} to {}, not '{}'", min, max, text);
    }
    return uint32_t(value);
}

size_t parseChoice(std::string_view text, std::span<const char* const> names) {
    const auto found = std::find(names.begin(), names.end(), lowerCase(text));
    if (found == names.end())
        refuse(ErrorKind::BadArgument, "expected one of {}, not '{}'", fmt::join(names, ", "), text);
    return size_t(found - names.begin());
}

bool parseSwitch(std::string_view text) { return parseChoice(text, std::array{"false", "true", "0", "1"}) % 2 == 1; }

}  // namespace kiln
