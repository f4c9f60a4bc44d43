#pragma once

#include "trial.hpp"

namespace kiln::bench {

struct CyclesSettings {
    uint32_t samples = 0, bounces = 0;
};

struct CyclesBake {
    Image<vec3> lux;
    double seconds = 0;  ///< Of the bake alone: not of starting Blender, importing, joining or saving.
};

struct CyclesRun {
    std::vector<CyclesBake> bakes;  ///< Each with a seed of its own.
    Image<uint8_t> covered;         ///< 1 where it gathers light.
    double peakBytes = 0;
};

/// Bakes the scene of `layout` into its UVs, in one run of Blender. Throws a Failure if that fails.
CyclesRun bakeWithCycles(const Trial& trial, const KilnBake& layout, std::span<const CyclesSettings> bakes);

}  // namespace kiln::bench
