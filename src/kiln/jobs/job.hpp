// A bake in steps that hand each other files, so that its gathering can be spread over machines:
//
//     prepare; gather each shard of round 1; merge; gather each shard of round 2; finish
//
// A shard is a run of points, with a margin of those that have a say in how many samples they get. So on like devices
// the result has the same bytes as that of `bake`. Each function throws a Failure.
#pragma once

#include "kiln/bake/gatherer.hpp"
#include "kiln/core/progress.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/jobs/bake_key.hpp"

namespace kiln {

inline constexpr uint32_t kMaxShards = 10'000;

struct Job {
    std::filesystem::path folder;
    BakeInput input;
    BakeSettings settings;
    uint32_t shardCount = 1;
    BakeKey key;  ///< Set by prepareJob and openJob.
};

/// `geometry` only answers questions about the scene, and gathers nothing. So it is in the other steps that take one.
void prepareJob(Job job, Gatherer& geometry, Progress& progress);

Job openJob(const std::filesystem::path& folder);

/// Round 1 is direct light and the paths that fill the cache. Round 2 is the bounces, the probes and the other maps.
void gatherShard(const Job& job, uint32_t round, uint32_t shard, Gatherer& device, Progress& progress);

void mergeJob(const Job& job, Gatherer& geometry, Progress& progress);

BakedLighting finishJob(const Job& job, Gatherer& geometry, Progress& progress);

}  // namespace kiln
