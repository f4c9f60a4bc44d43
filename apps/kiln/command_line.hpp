#pragma once

#include "commands.hpp"

namespace kiln::cli {

/// Help or the version was asked for, and has been printed.
struct HelpPrinted {};

using Command = std::variant<HelpPrinted, BakeCommand, PlanCommand, JobCommand, RenderCommand, ViewCommand,
                             PreviewCommand, SampleCommand, GlitterCommand, InspectCommand, DevicesCommand>;

/// The first argument is the program's name. Throws a Failure on wrong usage, or if a settings file is bad.
Command parseCommandLine(std::span<const std::string> arguments);

}  // namespace kiln::cli
