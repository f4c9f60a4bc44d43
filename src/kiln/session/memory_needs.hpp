#pragma once

#include "kiln/core/spill.hpp"
#include "kiln/session/session.hpp"

namespace kiln {

/// What a bake's memory depends on.
struct MemoryLoad {
    const Scene& scene;
    const BakeSettings& settings;
    const SceneSize& size;
    const MachineOptions& machine;
    const Gatherer* device;  ///< May be null.
    bool rebakes = false;
};

constexpr uint64_t kNoMemoryCap = UINT64_MAX;

/// The user's cap, or the platform's own limit if that is lower.
uint64_t memoryCapOf(const MachineOptions& machine);

MemoryNeeds estimateMemory(const MemoryLoad& load);

/// Refuses a bake that cannot keep to the memory cap. Returns null if there is no cap or nothing needs spilling.
std::unique_ptr<Spill> keepWithinCap(const MemoryLoad& load, Progress& progress);

}  // namespace kiln
