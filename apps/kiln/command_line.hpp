#pragma once

#include "commands.hpp"

namespace kiln::cli {

/// Help or the version was asked for, and has been printed.
struct Answered {};

using Command = std::variant<Answered, BakeCommand, SampleCommand, InspectCommand, DevicesCommand>;

/// Throws a Failure on wrong usage.
Command parseCommandLine(int argc, const char* const* argv);

}  // namespace kiln::cli
