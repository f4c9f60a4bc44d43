// The commands that take the flags of a bake: bake, plan, and the steps of a job.
#pragma once

#include "command_line.hpp"

namespace CLI {
class App;
}

namespace kiln::cli {

void declareBakes(CLI::App& app);

/// Nothing if another command was given. Throws a Failure on wrong usage.
std::optional<Command> readBakes(const CLI::App& app);

}  // namespace kiln::cli
