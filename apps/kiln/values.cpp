#include "values.hpp"

#include <fmt/format.h>

namespace kiln::cli {
namespace {

std::pair<std::string_view, std::string_view> splitAt(std::string_view text, char separator) {
    const size_t at = std::min(text.find(separator), text.size());
    return {text.substr(0, at), text.substr(std::min(at + 1, text.size()))};
}

// One value for all three channels, or one for each.
vec3 parseLight(std::string_view text) {
    const vec3 value = text.find(',') == std::string_view::npos ? dvec3(parseNumber(text)) : parseTriple(text);
    if (largest(-value) > 0) refuse(kUsage, "light cannot be negative, as '{}' is", text);
    return value;
}

}  // namespace

uint64_t parseBytes(std::string_view text) {
    constexpr std::array kUnits{"", "b", "", "k", "kb", "kib", "m", "mb", "mib", "g", "gb", "gib", "t", "tb", "tib"};
    while (text.ends_with(' ')) text.remove_suffix(1);
    const size_t digits = text.find_last_of("0123456789. ") + 1;
    const double count = asNumber(text.substr(0, digits)).value_or(0);
    Result<size_t> unit = attempt([&] { return parseChoice(text.substr(digits), kUnits); });
    if (!(count > 0) || !unit) refuse(kUsage, "expected a size such as 512M or 2G, not '{}'", text);
    return uint64_t(std::min(std::ldexp(count, 10 * int(unit.value() / 3)), 1e18));
}

dvec3 parseTriple(std::string_view text) {
    const auto [first, rest] = splitAt(text, ',');
    const auto [second, third] = splitAt(rest, ',');
    const std::optional<double> x = asNumber(first), y = asNumber(second), z = asNumber(third);
    if (!x || !y || !z) refuse(kUsage, "expected three numbers with commas between, not '{}'", text);
    return {*x, *y, *z};
}

vec3 parseDirection(std::string_view text) {
    const vec3 direction = unitOr(parseTriple(text), vec3(0));
    if (direction == vec3(0)) refuse(kUsage, "'{}' has no direction", text);
    return direction;
}

DeviceChoice parseDevice(std::string_view text) {
    const auto [kind, index] = splitAt(text, ':');
    DeviceChoice choice{DeviceChoice::Kind(parseChoice(kind, std::array{"auto", "cpu", "gpu"}))};
    if (kind.size() == text.size()) return choice;
    if (choice.kind != DeviceChoice::Kind::Gpu) refuse(kUsage, "only gpu takes a number, as in gpu:1");
    choice.index = parseWhole(index, 0, 255);
    return choice;
}

Light parseSun(std::string_view text) {
    const auto [towards, lux] = splitAt(text, ':');
    if (lux.empty()) refuse(kUsage, "expected X,Y,Z:LUX, not '{}'", text);
    return {
        .name = "--sun", .type = LightType::Sun, .direction = -parseDirection(towards), .intensity = parseLight(lux)};
}

GroupWeight parseGroupWeight(std::string_view text) {
    const size_t equals = text.rfind('=');
    if (equals == 0 || equals == std::string_view::npos) refuse(kUsage, "expected NAME=WEIGHT, not '{}'", text);
    return {std::string(text.substr(0, equals)), parseLight(text.substr(equals + 1))};
}

void checkGroups(std::span<const GroupWeight> weights, std::span<const std::string> groups) {
    std::vector<std::string> names;
    for (const std::string& name : groups) {
        if (!name.empty()) names.push_back("'" + name + "'");
    }
    for (const GroupWeight& given : weights) {
        if (std::ranges::count(groups, given.name) == 0)
            refuse("there is no light group '{}': the file has {}", given.name,
                   names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));
    }
}

std::filesystem::path parseConfinement(std::string_view text) {
    const std::string word = lowerCase(text);
    return word == "true" || word == "false" || word == "1" || word == "0" ? std::string_view() : text;
}

SkyOptions::Source parseSky(std::string_view text) {
    if (lowerCase(text) == "daylight") return SkyOptions::Daylight();
    if (text.find_first_not_of("0123456789+-.eE, ") == std::string_view::npos) return parseLight(text);
    return std::filesystem::path(text);
}

double parseIntensity(std::string_view text) {
    const double factor = parseNumber(text);
    if (factor < 0) refuse(kUsage, "light cannot be negative, as '{}' is", text);
    return factor;
}

void checkSky(const SkyOptions& sky) {
    if (sky.intensity && !sky.isGiven()) refuse(kUsage, "--sky-intensity needs a --sky");
    if (sky.rotationDegrees && sky.file().empty())
        refuse(kUsage, "--sky-rotation needs a --sky that is a picture; a daylight sky turns with its sun");
}

}  // namespace kiln::cli
