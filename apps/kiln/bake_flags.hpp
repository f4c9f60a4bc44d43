#pragma once

#include <functional>
#include <set>

#include "commands.hpp"

namespace kiln::cli {

/// One flag of `kiln bake`.
struct BakeFlag {
    const char* group;
    const char* name;   ///< Without its dashes.
    std::string value;  ///< How help shows its value. Empty for a switch, which is given "true" or "false".
    const char* help;
    std::function<void(BakeCommand&, const std::string&)> apply;  ///< Throws a Failure if the value is wrong.
    bool repeats = false;
};

/// The flags of settingTable, and those for files, added lights and the machine.
const std::vector<BakeFlag>& bakeFlags();

inline constexpr const char* kConfineHelp =
    "Let the scene use files outside its own folder: --confine=DIR allows those in DIR";
inline constexpr const char* kSkyRotationHelp = "Turn a panorama, counter-clockwise as seen from above";
inline constexpr const char* kSkyIntensityHelp = "Make the sky brighter or dimmer. Default: 1";

/// Applies a TOML file's flags and tag rules to `command`, except the flags in `given`, which the command line set.
/// Paths are relative to the file's folder. Throws a Failure that names the line.
void applySettingsFile(const std::filesystem::path& path, const std::set<std::string>& given, BakeCommand& command);

}  // namespace kiln::cli
