#include "late_gatherer.hpp"

#include <future>

#include "kiln/bake/gather_job.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/embree/embree_scene.hpp"

namespace kiln::cli {
namespace {

class LateGatherer : public Gatherer {
public:
    explicit LateGatherer(std::function<std::unique_ptr<Gatherer>()> choose) : choose_(std::move(choose)) {}

    Status load(std::shared_ptr<const TraceScene> scene) override {
        return attempt([&] {
            if (loaded_.valid()) loaded_.wait();
            loaded_ = std::async(std::launch::async, [this, scene, threads = threadCount()] {
                runOnThreads(threads, [&] {
                    if (!device_) device_ = choose_();
                    device_->load(scene).value();
                });
            });
            geometry_ = std::make_unique<EmbreeScene>(scene);
            // In a large scene, a device that cannot be used is known of by now.
            if (loaded_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) loaded_.get();
        });
    }

    const RayQuery& rayQuery() const override { return *geometry_; }
    DeviceLimits deviceLimits(const SceneSize& /*size*/) const override { return {}; }

    Status setCache(std::shared_ptr<const RadianceCache> cache) override {
        return attempt([&] { device().setCache(std::move(cache)).value(); });
    }

    Result<GatherSums> gather(const GatherJob& job, const GatherProgress& progress) override {
        return attempt([&] { return device().gather(job, progress).value(); });
    }

    std::string name() const override { return device().name(); }
    void pace(Pacer* pacer, uint64_t rayBudget) override { device().pace(pacer, rayBudget); }
    GatherStatistics statistics() const override { return device().statistics(); }

private:
    Gatherer& device() const {
        loaded_.get();

        return *device_;
    }

    std::function<std::unique_ptr<Gatherer>()> choose_;

    std::unique_ptr<EmbreeScene> geometry_;
    std::unique_ptr<Gatherer> device_;
    std::shared_future<void> loaded_;  // Last, since destroying it waits for the thread.
};

}  // namespace

std::unique_ptr<Gatherer> makeLateGatherer(std::function<std::unique_ptr<Gatherer>()> choose) {
    return std::make_unique<LateGatherer>(std::move(choose));
}

}  // namespace kiln::cli
