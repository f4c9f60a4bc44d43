#include "kiln/gather/cpu/cpu_gatherer.hpp"

#include <mutex>

#include "kiln/core/parallel.hpp"
#include "kiln/gather/cpu/point_tracer.hpp"

namespace kiln {
namespace {

constexpr size_t kSamplesPerTask = 16384;

class CpuGatherer : public Gatherer {
public:
    std::string name() const override {
        const int threads = threadCount();
        return fmt::format("CPU (Embree {}, {} thread{})", embreeVersion(), threads, threads == 1 ? "" : "s");
    }

    Status load(std::shared_ptr<const TraceScene> scene) override {
        cache_.reset();
        scene_.reset();
        return attempt([&] { scene_ = std::make_unique<EmbreeScene>(std::move(scene)); });
    }

    const RayQuery& rayQuery() const override { return *scene_; }

    Status setCache(std::shared_ptr<const RadianceCache> cache) override {
        cache_ = std::move(cache);
        return {};
    }

    Result<GatherSums> gather(const GatherJob& job, const GatherProgress& progress) override {
        assert(scene_);
        return attempt([&] {
            const size_t count = job.points.size(), groups = scene_->flat().tables.constants.groupCount;
            GatherSums sums{std::vector<LightSum>(count * groups), std::vector<float>(count)};
            std::mutex tally;
            size_t done = 0;
            parallelRanges(count, 1 + kSamplesPerTask / (1 + job.sampleCount), [&](size_t begin, size_t end) {
                PointTracer tracer(*scene_, cache_.get(), job);
                for (size_t i = begin; i < end; ++i)
                    sums.squares[i] = tracer.gather(job.points[i], &sums.light[i * groups]);
                const std::lock_guard lock(tally);
                sums.rays += tracer.rays();
                done += end - begin;
                progress(count > 0 ? double(done) / double(count) : 1);
            });
            return sums;
        });
    }

private:
    std::unique_ptr<EmbreeScene> scene_;
    std::shared_ptr<const RadianceCache> cache_;
};

}  // namespace

std::unique_ptr<Gatherer> makeCpuGatherer() { return std::make_unique<CpuGatherer>(); }

}  // namespace kiln
