#include "kiln/jobs/job.hpp"

#include <nlohmann/json.hpp>

#include "kiln/core/version.hpp"
#include "kiln/jobs/transfers.hpp"

namespace kiln {
namespace {

void transferJob(Archive& archive, Job& job) {
    archive(job.shardCount, job.portals);
    transfer(archive, job.settings);
    transfer(archive, job.input);
}

}  // namespace

Job openJob(const std::filesystem::path& folder) {
    Archive archive = Archive::toRead(folder / kSceneFile, std::nullopt);
    Job job{.folder = folder, .key = archive.key()};
    transferJob(archive, job);
    return job;
}

std::vector<std::string> filesOf(const Job& job) {
    std::vector<std::string> names{kManifestFile, kSceneFile, kPreparedFile, kCacheFile, kDirectFile};
    for (uint32_t shard = 0; shard < job.shardCount; ++shard)
        names.insert(names.end(),
                     {pointsFileOf(shard), directFileOf(shard), resultFileOf(1, shard), resultFileOf(2, shard)});
    return names;
}

void writeJob(Job job) {
    Archive archive = Archive::toWrite(job.folder / kSceneFile, job.key);
    transferJob(archive, job);
    archive.commit();

    using Manifest = nlohmann::ordered_json;
    Manifest first{{"common", Manifest::array({kSceneFile})}},
        second{{"common", Manifest::array({kSceneFile, kCacheFile})}};
    for (uint32_t shard = 0; shard < job.shardCount; ++shard) {
        first["shards"].push_back(
            {{"reads", Manifest::array({pointsFileOf(shard)})}, {"writes", resultFileOf(1, shard)}});
        second["shards"].push_back({{"reads", Manifest::array({pointsFileOf(shard), directFileOf(shard)})},
                                    {"writes", resultFileOf(2, shard)}});
    }
    const Manifest manifest{{"kiln", version()}, {"rounds", Manifest::array({first, second})}};
    writeFile(job.folder / kManifestFile, bytesOf(manifest.dump(2) + "\n")).value();
}

void checkReadyFor(const Job& job, JobStep step, uint32_t shard) {
    const auto lacks = [&](const std::string& name) {
        std::error_code ignored;
        return !std::filesystem::exists(job.folder / name, ignored);
    };
    if (shard >= job.shardCount) refuse("there is no shard {}: the job has 0 to {}", shard, job.shardCount - 1);
    if (step == JobStep::SecondRound && lacks(kCacheFile))
        refuse("'{}' is missing: merge the job before round 2", (job.folder / kCacheFile).string());
    if (step != JobStep::Merge && step != JobStep::Finish) return;
    const uint32_t round = step == JobStep::Merge ? 1 : 2;
    std::vector<uint32_t> missing;
    for (uint32_t each = 0; each < job.shardCount; ++each) {
        if (lacks(resultFileOf(round, each))) missing.push_back(each);
    }
    if (missing.empty()) return;
    refuse("round {} of shard {} has not been gathered{}", round, missing[0],
           missing.size() > 1 ? fmt::format(", nor of {} more", missing.size() - 1) : "");
}

}  // namespace kiln
