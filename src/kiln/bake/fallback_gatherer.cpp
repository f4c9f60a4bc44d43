#include "kiln/bake/fallback_gatherer.hpp"

#include "kiln/bake/gather_job.hpp"

#include <atomic>

namespace kiln {
namespace {

class FallbackGatherer : public Gatherer, private Pacer {
public:
    FallbackGatherer(std::unique_ptr<Gatherer> first, std::unique_ptr<Gatherer> second,
                     std::function<void(const Error&)> onFailure)
        : first_(std::move(first)), second_(std::move(second)), onFailure_(std::move(onFailure)) {}

    std::string name() const override { return first_->name() + (fellBack_ ? ", then " + second_->name() : ""); }

    Status load(std::shared_ptr<const TraceScene> scene) override {
        scene_ = std::move(scene);
        cache_.reset();
        if (fellBack_) return second_->load(scene_);
        const Status loaded = first_->load(scene_);
        return loaded ? loaded : fallBack(loaded.error());
    }

    // The first's stays alive after it has failed, since the baker holds on to it.
    const RayQuery& rayQuery() const override { return current().rayQuery(); }

    Status setCache(std::shared_ptr<const RadianceCache> cache) override {
        cache_ = std::move(cache);
        const Status set = current().setCache(cache_);
        return set ? set : fallBack(set.error());
    }

    Result<GatherSums> gather(const GatherJob& job, const GatherProgress& progress) override {
        double furthest = 0;
        const auto report = [&](double fraction) {
            unlessStopped(attempt([&] { progress(furthest = std::max(furthest, fraction)); })).value();
        };
        Result<GatherSums> sums = current().gather(job, report);
        if (sums) return sums;
        const Status ready = fallBack(sums.error());
        return ready ? second_->gather(job, report) : ready.error();
    }

    void pace(Pacer* pacer, uint64_t rayBudget) override {
        pacer_ = pacer;
        for (Gatherer* each : {first_.get(), second_.get()}) each->pace(pacer ? this : nullptr, rayBudget);
    }

    GatherStatistics statistics() const override { return current().statistics(); }
    DeviceLimits deviceLimits(const SceneSize& size) const override { return current().deviceLimits(size); }

private:
    Gatherer& current() const { return fellBack_ ? *second_ : *first_; }

    Status inNextFrame(const std::function<void()>& work) override { return unlessStopped(pacer_->inNextFrame(work)); }

    // A failure that the caller brought about is not the device's.
    Status unlessStopped(Status status) {
        stopped_ = !status;
        return status;
    }

    Status fallBack(const Error& cause) {
        if (std::exchange(stopped_, false) || fellBack_) return cause;
        fellBack_ = true;
        onFailure_(cause);
        const Status loaded = second_->load(scene_);
        return loaded ? second_->setCache(cache_) : loaded;
    }

    std::unique_ptr<Gatherer> first_, second_;
    std::function<void(const Error&)> onFailure_;
    std::atomic<bool> fellBack_ = false;
    bool stopped_ = false;
    Pacer* pacer_ = nullptr;
    std::shared_ptr<const TraceScene> scene_;
    std::shared_ptr<const RadianceCache> cache_;
};

}  // namespace

std::unique_ptr<Gatherer> withFallback(std::unique_ptr<Gatherer> first, std::unique_ptr<Gatherer> second,
                                       std::function<void(const Error&)> onFailure) {
    return std::make_unique<FallbackGatherer>(std::move(first), std::move(second), std::move(onFailure));
}

}  // namespace kiln
