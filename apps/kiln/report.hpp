#pragma once

#include <string>

#include "kiln/bake/gatherer.hpp"
#include "kiln/baked/baked_lighting.hpp"

namespace kiln::cli {

/// What the command knows of a bake, beyond the baker's own statistics.
struct RunFacts {
    std::string device;
    uint64_t triangles = 0;
    double loadSeconds = 0;
    double writeSeconds = 0;
    double totalSeconds = 0;
    GatherStatistics gathering;
    uint64_t resumedRays = 0;
    double keptTexels = 0, keptProbes = 0;
};

/// The JSON that --report writes.
std::string formatReport(const RunFacts& facts, const BakedLighting& lighting);

}  // namespace kiln::cli
