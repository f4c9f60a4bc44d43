// The outputs of `bake` and `finish`. Each function throws a Failure.
#pragma once

#include <string>

#include "commands.hpp"
#include "kiln/io/file_ledger.hpp"
#include "kiln/session/session.hpp"

namespace kiln::cli {

/// Checks before the bake that every output can be written and overwrites no input, so that a typing slip loses neither
/// an hour's work nor a file. `ledger` must hold all that the run reads; the outputs are added to it.
void checkOutputs(const BakeCommand& command, const BakeInput& input, FileLedger& ledger);

/// Writes the baked file, and the files of --export.
FileSizes writeOutputs(const BakeCommand& command, const BakeInput& input, const BakedLighting& lighting,
                       Progress& progress);

void sayWritten(const std::filesystem::path& output, const FileSizes& sizes, const BakedLighting& lighting,
                double seconds);

/// What the command knows of a bake, beyond the baker's own statistics.
struct RunStatistics {
    uint64_t triangles = 0;
    double loadSeconds = 0;
    double writeSeconds = 0;
    double totalSeconds = 0;
    FileSizes sizes;
};

/// The JSON that --report writes.
std::string formatReport(const RunStatistics& runStatistics, const BakeOutcome& baked);

}  // namespace kiln::cli
