#pragma once

#include "commands.hpp"
#include "kiln/bake/gatherer.hpp"
#include "spill.hpp"

namespace kiln::cli {

struct MemoryNeeds {
    uint64_t bytes = 0;       ///< On the host, with no cap.
    uint64_t leastBytes = 0;  ///< The smallest cap that both the host and the device can keep to.
};

/// An estimate for this process, which has read `scene`. `gpu` is null for a bake on the CPU.
MemoryNeeds memoryNeeds(const Scene& scene, const BakeCommand& command, const SceneSize& size, const Gatherer* gpu);

/// Refuses what cannot be done within the command's cap. Null if there is none, or all fits as it is.
std::unique_ptr<Spill> keepWithinCap(const BakeCommand& command, const std::filesystem::path& spillFolder,
                                     const Scene& scene, const SceneSize& size, const Gatherer* gpu);

/// The most memory that this process has held.
uint64_t peakResidentBytes();

}  // namespace kiln::cli
