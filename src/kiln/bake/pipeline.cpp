#include "kiln/bake/pipeline.hpp"

#include "kiln/bake/highlights.hpp"
#include "kiln/bake/stage_functions.hpp"
#include "kiln/core/stopwatch.hpp"

namespace kiln {
namespace {

// Runs stages through the store, and reports and times them.
struct StageRunner {
    const BakeRequest& request;
    StageStore& store;
    BakeStatistics statistics;

    void runInto(const BakeStage& stage, StageResult place, const std::function<void()>& compute) {
        store.run(stage, place, [&] {
            const Stopwatch clock;
            // A stage that traces reports as it goes, and so says nothing if it has no work.
            if (stage.label && stage.timer != stages::kTracing) request.advance(stage, 0);
            compute();
            if (stage.timer) statistics.*stage.timer += clock.seconds();
        });
    }

    template <class Compute, class T = std::invoke_result_t<Compute>>
    T operator()(const BakeStage& stage, const Compute& compute) {
        if constexpr (std::is_void_v<T>) {
            runInto(stage, {}, compute);
        } else {
            T result{};
            StageResult place;
            if constexpr (std::is_constructible_v<StageResult, T*>) place = &result;
            runInto(stage, place, [&] { result = compute(); });
            return result;
        }
    }

    // Two at once, since the host has little to do while a GPU traces.
    template <class Trace, class Other>
    auto operator()(const BakeStage& tracing, const Trace& trace, const BakeStage& beside, const Other& other) {
        std::pair<decltype(trace()), decltype(other())> results;
        parallelInvoke([&] { results.first = (*this)(tracing, trace); },
                       [&] { results.second = (*this)(beside, other); });
        return results;
    }
};

}  // namespace

BakedLighting runPipeline(const BakeRequest& request, WorkSelector& selector, StageStore& store) {
    using namespace stages;
    StageRunner run{request, store};

    // clang-format off
    // Find the points that need light.
    const std::shared_ptr<TraceScene> flat = run(kFlatten, [&] { return validateAndFlatten(request); });
    const BakeContext bake(request, flat, run.statistics.rays);
    const Portals portals = run(kPortals, [&] { return findPortals(bake); });
    run(kLoad, [&] { loadOnDevice(request, flat, portals); });
    run(kCheck, [&] { checkScene(bake); });
    Atlas atlas = run(kUnwrap, [&] { return selector.layOut(bake); });
    const PreparedBake prepared = run(kPlace, [&] { return placePoints(bake, std::move(atlas)); });
    const WorkSet work = run(kSelect, [&] { return selector.select(bake, prepared); });

    // Direct light and a few whole paths fill a radiance cache.
    Estimates noisyDirect, cachePaths;
    BulkVector<SeamSample> seams;
    TexelLight direct;
    std::tie(noisyDirect, seams) =
        run(kDirect, [&] { return gatherDirect(bake, work); },
            kFindSeams, [&] { return findSeams(bake, work); });
    const std::vector<Estimate> mixed = std::move(noisyDirect.mixed);
    std::tie(cachePaths, direct) =
        run(kCachePaths, [&] { return gatherCachePaths(bake, work); },
            kDenoiseDirect, [&] { return denoiseDirect(bake, work, std::move(noisyDirect)); });
    useCache(bake, run(kBuildCache, [&] { return buildCache(bake, work, std::move(cachePaths), direct, mixed); }));

    // Many short paths end in that cache, from texels and from probes.
    Estimates bounces;
    PlacedReflections placed;
    std::tie(bounces, placed) =
        run(kBounces, [&] { return gatherBounces(bake, work, direct); },
            kPlaceReflections, [&] { return placeReflections(bake, prepared); });
    GatheredLight light;
    std::tie(light.probes, light.texels) =
        run(kProbes, [&] { return gatherProbes(bake, work); },
            kDenoiseBounces, [&] { return addBounces(bake, work, std::move(bounces), std::move(direct)); });
    useCache(bake, {});
    const Estimates occlusion = run(kOcclusion, [&] { return gatherOcclusion(bake, work); });
    light.shadowMask = run(kShadowMask, [&] { return gatherShadowMask(bake, work); });
    const BulkVector<vec4> highlights = run(kHighlights, [&] { return gatherHighlights(bake, work); });

    // Stitch the seams, and dilate the charts into pages. Reflections show those pages.
    BakedLighting baked = run(kFinish, [&] { return finishLighting(bake, work, std::move(light), occlusion, seams); });
    baked = run(kReflections, [&] {
        return addReflections(bake, prepared, std::move(placed), highlights, std::move(baked)); });
    baked.exposure = run(kMeter, [&] { return meterLight(bake, prepared, baked.pages); });
    // clang-format on
    run.statistics.texels = work.prepared ? work.texels().points.size() : 0;
    baked.statistics = run.statistics;
    return baked;
}

Result<BakedLighting> bake(const Scene& scene, const BakeSettings& settings, Gatherer& gatherer, Progress& progress,
                           const BakeOptions& options) {
    WorkSelector everything;
    StageStore inMemory;
    return attempt([&] { return runPipeline({scene, settings, options, &gatherer, progress}, everything, inMemory); });
}

}  // namespace kiln
