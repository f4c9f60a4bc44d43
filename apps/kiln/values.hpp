// The values of flags, as people type them. Each function throws a Failure that says what it expected.
#pragma once

#include <span>

#include "commands.hpp"
#include "kiln/core/spelling.hpp"

namespace kiln::cli {

/// The kind of error that ends the program with status 2.
inline constexpr ErrorKind kUsage = ErrorKind::BadArgument;

/// Runs `work`, and puts the flag's name before any Failure.
template <class Work>
auto forFlag(std::string_view name, Work work) {
    return withContext(fmt::format("--{}", name), work);
}

/// Such as 512M or 1.5G. K, M, G and T are powers of 1024, and may have B or iB after them.
uint64_t parseBytes(std::string_view text);

/// X,Y,Z
dvec3 parseTriple(std::string_view text);
vec3 parseDirection(std::string_view text);

template <class Enum>
Enum parseEnum(std::string_view text) {
    return Enum(parseChoice(text, namesOf(Enum())));
}

/// auto, cpu, gpu or gpu:N
DeviceChoice parseDevice(std::string_view text);

/// X,Y,Z:LUX, with the direction towards the sun.
Light parseSun(std::string_view text);

/// NAME=WEIGHT or NAME=R,G,B.
GroupWeight parseGroupWeight(std::string_view text);

/// Refuses a weight for a group that is not among `groups`.
void checkGroups(std::span<const GroupWeight> weights, std::span<const std::string> groups);

/// The folder of --confine=DIR. Empty for the bare switch.
std::filesystem::path parseConfinement(std::string_view text);

/// L, R,G,B, daylight or a file.
SkyOptions::Source parseSky(std::string_view text);

/// A number from 0 up.
double parseIntensity(std::string_view text);

/// Refuses a rotation or an intensity that has no sky to change.
void checkSky(const SkyOptions& sky);

}  // namespace kiln::cli
