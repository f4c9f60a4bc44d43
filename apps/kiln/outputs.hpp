// What `bake` and `finish` both end with. Each function throws a Failure.
#pragma once

#include "commands.hpp"

namespace kiln::cli {

/// For before the bake, so that an hour's work is not lost to a typing slip.
void checkOutputs(const BakeCommand& command, const BakeInput& input);

/// The baked file, and any loose ones.
void writeOutputs(const BakeCommand& command, const BakeInput& input, const BakedLighting& lighting,
                  Progress& progress);

void sayWritten(const std::filesystem::path& output, const BakedLighting& lighting, double seconds);

}  // namespace kiln::cli
