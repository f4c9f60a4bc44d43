#pragma once

#include "commands.hpp"
#include "kiln/core/result.hpp"

namespace kiln::cli {

/// Help or the version was asked for, and has been printed.
struct Answered {};

/// A file that the command line names could not be read.
struct BadInput {
    Error error;
};

using Command = std::variant<Answered, BadInput, BakeCommand, PlanCommand, JobCommand, RenderCommand, ViewCommand,
                             SampleCommand, GlitterCommand, InspectCommand, DevicesCommand>;

/// Throws a Failure on wrong usage.
Command parseCommandLine(int argc, const char* const* argv);

}  // namespace kiln::cli
