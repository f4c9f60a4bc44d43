// Baking a scene.
#include "edge.hpp"
#include "handles.hpp"
#include "kiln/baked/setting_table.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/gltf/unused_objects.hpp"
#include "kiln/io/gltf_steps.hpp"
#include "kiln/scene/daylight.hpp"
#include "kiln/scene/sky.hpp"

namespace kiln::c {
namespace {

class Callbacks : public Progress {
public:
    explicit Callbacks(const KilnBakeOptions& options) : options_(options) {}

    void advanceBake(std::string_view stage, double /*fraction*/, double overall) override {
        furthest_ = std::max(furthest_, overall);
        if (!cancelled_ && options_.onProgress)
            cancelled_ = options_.onProgress(options_.user, std::string(stage).c_str(), furthest_) != 0;
        if (cancelled_) refuse(ErrorKind::Cancelled, "the bake was cancelled");
    }

    void warn(std::string_view message) override {
        if (options_.onWarning) options_.onWarning(options_.user, std::string(message).c_str());
    }

private:
    const KilnBakeOptions& options_;
    double furthest_ = 0;
    bool cancelled_ = false;
};

template <class To, class From>
std::optional<To> unlessZero(From value) {
    return value == 0 ? std::nullopt : std::optional(To(value));
}

BakeSettings settingsOf(const KilnBakeOptions& options) {
    constexpr uint32_t kMostThreads = 4096;
    require(options.flags < 2 * KILN_BAKE_KEEP_TRIANGLES, "options.flags is not a set of KILN_BAKE_ flags");
    require(options.quality <= KILN_QUALITY_FINAL, "options.quality is not one of KILN_QUALITY_");
    require(options.denoise <= KILN_DENOISE_NONE, "options.denoise is not one of KILN_DENOISE_");
    require(options.device <= KILN_DEVICE_GPU, "options.device is not one of KILN_DEVICE_");
    require(options.threads <= kMostThreads, "options.threads must be {} at most", kMostThreads);
    const auto has = [&](uint32_t flag) { return (options.flags & flag) != 0; };
    require(options.bounces == 0 || has(KILN_BAKE_LIMIT_BOUNCES), "options.bounces needs KILN_BAKE_LIMIT_BOUNCES");
    BakeSettings settings{
        .quality = std::array{Quality::Normal, Quality::Draft, Quality::Final}.at(options.quality),
        .atlas = {.pageSize = unlessZero<int>(options.pageSize),
                  .texelsPerMetre = unlessZero<float>(options.texelsPerMetre),
                  .maxPageSize = unlessZero<int>(options.maxPageSize).value_or(AtlasSettings().maxPageSize),
                  .keepUvs = has(KILN_BAKE_KEEP_UVS),
                  .shareMeshes = has(KILN_BAKE_SHARE_MESHES),
                  .keepTriangles = has(KILN_BAKE_KEEP_TRIANGLES)},
        .samples = unlessZero<uint32_t>(options.samples),
        .bounces = has(KILN_BAKE_LIMIT_BOUNCES) ? std::optional(options.bounces) : std::nullopt,
        .seed = options.seed,
        .reference = has(KILN_BAKE_REFERENCE),
        .denoiser = std::array{Denoiser::Builtin, Denoiser::Oidn, Denoiser::None}.at(options.denoise),
        .directional = has(KILN_BAKE_DIRECTIONAL),
        .contactOcclusionMetres = unlessZero<float>(options.contactOcclusionMetres),
        .probeSpacingMetres = has(KILN_BAKE_NO_PROBES) ? 0 : unlessZero<float>(options.probeSpacingMetres)};
    for (const char* const* each = options.settings; each && *each; ++each) {
        const std::string_view text = *each, flag = text.substr(0, text.find('='));
        const auto setting = std::ranges::find(settingTable(), flag, &Setting::flag);
        require(setting != settingTable().end(), "there is no setting '{}'", flag);
        withContext(flag, [&] { setting->parse(flag == text ? "true" : text.substr(flag.size() + 1), settings); });
    }
    validate(settings).value();
    return settings;
}

BakeInput inputOf(const KilnScene& scene, const BakeSettings& settings) {
    const auto read = [&] {
        GltfDocument document = scene.file.document();
        noteReferences(document);
        return bakeInputOf(std::move(document), settings);
    };
    BakeInput input = aboutFile(scene.path, read);
    input.path = scene.path;
    if (!scene.skyFile.empty()) input.otherSources = {scene.skyFile};
    if (scene.sky && scene.skyIsDaylight) {
        if (addSunIfNone(input.scene))
            input.warnings.emplace_back("the scene has no sun for its daylight, so it gets one");
        input.scene.sky = clearSkyFor(input.scene).value();
        input.scene.sky.radianceNits *= scene.sky->radianceNits;
    } else if (scene.sky) {
        input.scene.sky = *scene.sky;
    } else if (!hasLight(input.scene)) {
        addDefaultDaylight(input.scene);
        input.warnings.emplace_back("the scene has no light, so it gets a default daylight");
    }
    return input;
}

KilnLighting* bakeScene(const KilnScene& scene, const KilnBakeOptions& options) {
    const BakeSettings settings = settingsOf(options);
    BakeInput input = inputOf(scene, settings);
    const auto pathOrNone = [](const char* path) { return path ? pathOf(path) : std::filesystem::path(); };
    const std::filesystem::path checkpoint = pathOrNone(options.checkpointPath);
    FileLedger ledger = ledgerOf(input);
    if (options.from) ledger.reads(options.from->input.path, "the earlier bake");
    ledger.writesCheckpoint(checkpoint);
    const std::optional<GltfContents> earlier =
        options.from ? std::optional(contentsOf(options.from->document())) : std::nullopt;

    Callbacks callbacks(options);
    for (const std::string& warning : input.warnings) callbacks.warn(warning);
    BakeSession session({.device = {DeviceChoice::Kind(options.device)},
                         .memoryBytes = unlessZero<uint64_t>(options.memoryBytes),
                         .spillFolder = pathOrNone(options.spillFolder)},
                        callbacks);
    BakeOutcome baked = session.bake(input.scene, settings, {checkpoint, earlier ? &*earlier : nullptr}).value();
    callbacks.advanceBake("done", 1, 1);
    session.discardCheckpoint();
    return new KilnLighting(std::move(input), std::move(baked), false);
}

}  // namespace
}  // namespace kiln::c

KilnStatus kilnBake(const KilnScene* scene, const KilnBakeOptions* options, KilnLighting** lighting) {
    using namespace kiln::c;
    return guard([&] {
        const KilnScene& source = needed(scene, "scene");
        KilnLighting*& baked = needed(lighting, "lighting");
        const KilnBakeOptions given = options ? takeStruct(options, "options") : KilnBakeOptions();
        kiln::runOnThreads(int(given.threads), [&] { baked = bakeScene(source, given); });
    });
}
