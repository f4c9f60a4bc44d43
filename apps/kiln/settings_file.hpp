#pragma once

#include <set>

#include "commands.hpp"

namespace kiln::cli {

/// Applies a TOML file's flags and tag rules to `command`, but for the flags in `given`, which the command line has.
/// Paths in it are relative to its own folder. Throws a Failure that names the line.
void applySettingsFile(const std::filesystem::path& path, const std::set<std::string>& given, BakeCommand& command);

}  // namespace kiln::cli
