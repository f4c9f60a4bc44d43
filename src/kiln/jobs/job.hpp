// A bake in steps that hand each other files, so that its gathering can be spread over machines:
//
//     prepare; gather each shard of round 1; merge; gather each shard of round 2; finish
//
// A shard is a run of points, with a margin of those that have a say in how many samples they get. So on like devices
// the result has the same bytes as that of `bake`. Each function throws a Failure.
#pragma once

#include "kiln/bake/stages.hpp"
#include "kiln/core/progress.hpp"
#include "kiln/gather/gatherer.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/jobs/bake_key.hpp"
#include "kiln/trace/portal_finder.hpp"

namespace kiln {

inline constexpr uint32_t kMaxShards = 10'000;

struct Job {
    std::filesystem::path folder;
    BakeInput input;
    BakeSettings settings;
    uint32_t shardCount = 1;
    BakeKey key;  ///< Set by openJob, as are the portals.
    Portals portals;
};

Job openJob(const std::filesystem::path& folder);

/// All the files that its steps write, by their names in its folder.
std::vector<std::string> filesOf(const Job& job);

/// Runs the pipeline's stages that belong to `step`. The two rounds take a `shard`. They and the last step take a
/// `gatherer`. The result is empty but for the last step.
BakedLighting runJobStep(const Job& job, JobStep step, uint32_t shard, Gatherer* gatherer, Progress& progress);

// The files in a job's folder.

inline constexpr const char* kManifestFile = "job.json";
inline constexpr const char* kSceneFile = "job.scene";
inline constexpr const char* kPreparedFile = "job.prepared";
inline constexpr const char* kCacheFile = "job.cache";
inline constexpr const char* kDirectFile = "job.direct";

inline std::string pointsFileOf(uint32_t shard) { return fmt::format("shard-{}.points", shard); }
inline std::string directFileOf(uint32_t shard) { return fmt::format("shard-{}.direct", shard); }
inline uint32_t numberOf(JobStep round) { return round == JobStep::FirstRound ? 1 : 2; }
inline std::string resultFileOf(uint32_t round, uint32_t shard) {
    return fmt::format("shard-{}.round-{}", shard, round);
}

/// Writes the file that openJob reads, and job.json, which tells a scheduler what each shard reads and writes.
void writeJob(Job job);

/// If an earlier step has not been run, throws a Failure that names it.
void checkReadyFor(const Job& job, JobStep step, uint32_t shard);

}  // namespace kiln
