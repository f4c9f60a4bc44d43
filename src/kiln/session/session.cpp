#include "kiln/session/session.hpp"

#include "kiln/bake/pipeline.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/jobs/job.hpp"
#include "kiln/rebake/rebake.hpp"
#include "kiln/session/checkpoint.hpp"
#include "kiln/session/device.hpp"
#include "kiln/session/memory_needs.hpp"

namespace kiln {

// The device starts on a thread of its own, and a Progress expects one call at a time.
class LockedProgress : public Progress {
public:
    explicit LockedProgress(Progress& to) : to_(to) {}

    void advanceBake(std::string_view stage, double fraction, double overall) override {
        call(&Progress::advanceBake, stage, fraction, overall);
    }
    void note(std::string_view message) override { call(&Progress::note, message); }
    void warn(std::string_view message) override { call(&Progress::warn, message); }

private:
    void call(auto function, auto... arguments) {
        const std::lock_guard lock(mutex_);
        (to_.*function)(arguments...);
    }

    Progress& to_;
    std::mutex mutex_;
};

namespace {

BakeKey keyOf(const Scene& scene, const BakeSettings& settings, const GltfContents* earlier) {
    BakeKey key = BakeKey::of(scene, settings);
    if (!earlier) return key;
    key.scene = hashValues(key.scene, BakeKey::of(earlier->scene, earlier->lighting->settings));
    for (const LightmapPage& page : earlier->lighting->pages)
        key.scene = hashBytes(bytesOf(page.irradianceLux.pixels), key.scene);
    return key;
}

}  // namespace

struct BakeSession::State {
    State(MachineOptions options, Progress& listener) : machine(std::move(options)), progress(listener) {}

    // Checks the input, and runs `work(size)` on the session's threads.
    template <class Work>
    auto run(const Scene& scene, const BakeSettings& settings, Work work) {
        return attempt([&] {
            decltype(work(SceneSize())) result{};
            runOnThreads(machine.threads, [&] {
                validate(settings).value();
                validate(scene).value();
                result = work(estimateSize(scene, settings));
            });
            return result;
        });
    }

    MachineOptions machine;
    LockedProgress progress;
    std::optional<Checkpoint> checkpoint;
    DeviceChooser devices{machine, progress};
};

BakeSession::BakeSession(const MachineOptions& machine, Progress& progress)
    : state_(std::make_unique<State>(machine, progress)) {}

BakeSession::~BakeSession() = default;

Result<BakeOutcome> BakeSession::bake(const Scene& scene, const BakeSettings& settings, const Reuse& reuse,
                                      const PictureListener& onPicture) {
    State& state = *state_;
    return state.run(scene, settings, [&](const SceneSize& size) {
        if (reuse.earlier && !reuse.earlier->lighting) refuse("the earlier file is not baked");
        state.checkpoint.reset();
        if (!reuse.checkpoint.empty())
            state.checkpoint.emplace(reuse.checkpoint, keyOf(scene, settings, reuse.earlier), state.progress);
        if (state.checkpoint && state.checkpoint->resumes()) state.progress.note("resuming from the checkpoint");

        std::unique_ptr<Spill> spill;
        if (memoryCapOf(state.machine) != kNoMemoryCap)
            spill = keepWithinCap(
                {scene, settings, size, state.machine, &state.devices.choose(size), reuse.earlier != nullptr},
                state.progress);
        const auto choose = [&]() -> Gatherer& {
            Gatherer& device = state.devices.choose(size);
            checkDeviceFits(device, size).value();
            state.progress.note(fmt::format("baking {} triangles on {}", placedTriangles(scene), device.name()));
            return device;
        };
        const bool waits = state.machine.memoryBytes || !state.devices.startsInBackground();
        const std::unique_ptr<Gatherer> loader = waits ? nullptr : loadInBackground(choose);
        Gatherer& device = loader ? *loader : choose();
        BakeOutcome outcome;
        const auto resuming =
            state.checkpoint ? withCheckpoint(device, *state.checkpoint, outcome.resumedRays) : nullptr;

        TextureCache textures;
        const BakeOptions options{.textures = reuse.earlier ? &textures : nullptr, .onPicture = onPicture};
        WorkSelector everything;
        std::optional<Rebake> rebake;
        if (reuse.earlier)
            rebake.emplace(EarlierBake{reuse.earlier->bakedFrom, reuse.earlier->scene, *reuse.earlier->lighting});
        StageStore inMemory;
        outcome.lighting = runPipeline({scene, settings, options, resuming ? resuming.get() : &device, state.progress},
                                       rebake ? *rebake : everything, inMemory);
        outcome.device = device.name();
        outcome.gathering = device.statistics();
        if (rebake)
            std::tie(outcome.keptTexels, outcome.keptProbes) = std::pair(rebake->keptTexels, rebake->keptProbes);
        return outcome;
    });
}

Result<BakeOutcome> BakeSession::runJobStep(const Job& job, JobStep step, uint32_t shard) {
    const Scene& scene = job.input.scene;
    return state_->run(scene, job.settings, [&](const SceneSize& size) {
        const bool traces = step != JobStep::Prepare && step != JobStep::Merge;
        Gatherer* device = traces ? &state_->devices.choose(size) : nullptr;
        const auto spill = keepWithinCap({scene, job.settings, size, state_->machine, device}, state_->progress);
        return BakeOutcome{kiln::runJobStep(job, step, shard, device, state_->progress), device ? device->name() : ""};
    });
}

Result<Gatherer*> BakeSession::gathererFor(const Scene& scene, const BakeSettings& settings) {
    return state_->run(scene, settings, [&](const SceneSize& size) { return &state_->devices.choose(size); });
}

Result<MemoryNeeds> BakeSession::memoryNeeds(const Scene& scene, const BakeSettings& settings) {
    return state_->run(scene, settings, [&](const SceneSize& size) {
        return estimateMemory({scene, settings, size, state_->machine, &state_->devices.choose(size)});
    });
}

void BakeSession::discardCheckpoint() {
    if (state_->checkpoint) state_->checkpoint->discard();
    state_->checkpoint.reset();
}

void BakeSession::closeDevice() { state_->devices.close(); }

}  // namespace kiln
