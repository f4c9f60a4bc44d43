#include "kiln/render/renderer.hpp"

#include "kiln/core/hash.hpp"
#include "kiln/effects/finite.hpp"
#include "kiln/gpu/scheduler.hpp"
#include "kiln/kernel/glitter.h"
#include "kiln/render/canvas.hpp"
#include "kiln/render/live_lights.hpp"
#include "kiln/render/live_reflections.hpp"
#include "kiln/render/mirror.hpp"
#include "kiln/render/pass_timer.hpp"
#include "kiln/render/sky_texture.hpp"

namespace kiln {
namespace {

using namespace kernel;

// A software driver compiles a frame's shaders while it runs it.
constexpr double kMaxSoftwareWaitSeconds = 1200;

// A floating origin. It moves seldom, since each move redraws every shadow map.
dvec3 originNear(dvec3 eye) { return glm::round(eye / 1024.0) * 1024.0; }

uint64_t keyOf(std::span<const GroupWeight> groups) {
    uint64_t key = 0;
    for (const GroupWeight& group : groups) key = hashValues(hashBytes(bytesOf(group.name), key), group.weight);
    return key;
}

void check(const Frame& frame) {
    const Camera& camera = frame.camera;
    if (frame.size.x < 1 || frame.size.y < 1) refuse("a picture cannot be {}x{}", frame.size.x, frame.size.y);
    if (!(frame.exposure > 0) || std::isinf(frame.exposure))
        refuse("exposure must be a positive number, not {}", frame.exposure);
    if (!isFinite(camera.eye())) refuse("the camera's position is not finite");
    if (!(camera.orthographicHeight > 0) &&
        !(camera.fovRadians > 0 && camera.fovRadians < kPi && camera.nearMetres > 0))
        refuse("a camera needs a field of view between 0 and 180 degrees, and a near plane beyond 0");
}

const RendererOptions& checked(const RendererOptions& options) {
    if (options.framesInFlight < 1 || std::min(options.sunMapSide, options.lampMapSide) < 16 ||
        options.lampFacesPerFrame < 1)
        refuse("a renderer needs a frame in flight, a face a frame, and shadow maps of 16 a side or more");
    return options;
}

class VulkanRenderer : public Renderer {
public:
    template <class Choice>
    VulkanRenderer(const Choice& choice, const RendererOptions& options) : options_(checked(options)), device_(choice) {
        for (uint32_t i = 0; i < 2 * options.framesInFlight; ++i) sets_.emplace_back(device_, pipelines_.frameLayout);
    }

    std::string deviceName() const override { return device_.info().name; }
    void setLighting(const Scene& scene, std::shared_ptr<const BakedLighting> lighting) override {
        baked_.set(scene, std::move(lighting));
    }
    VkImage displayImage() const override { return canvas_.display.handle(); }
    VkImage linearImage() const override { return canvas_.linear.handle(); }
    void releaseCasters() override { releasing_ = true; }
    FrameCounts counts() const override { return counts_; }
    PassTimes passTimes() const override { return timer_.times(); }

    Status record(VkCommandBuffer commands, const Frame& frame, const Enumeration& enumerate) override {
        return attempt([&] { recordFrame(commands, frame, enumerate, false); });
    }

    Result<Picture> render(const Frame& frame, const Enumeration& enumerate) override {
        return attempt([&] {
            const bool software = device_.info().kind == gpu::DeviceKind::Software;
            gpu::Scheduler scheduler(device_, software ? kMaxSoftwareWaitSeconds : gpu::Scheduler::kLongestWaitSeconds);
            gpu::Buffer copied;
            Status recorded;
            const auto work = [&](VkCommandBuffer commands) {
                recorded = attempt([&] {
                    recordFrame(commands, frame, enumerate, true);
                    copied = canvas_.copyOut(device_, commands);
                });
            };
            scheduler.issue(0, work).value();
            scheduler.finish().value();
            recorded.value();
            timer_.collect(uploader_.slot());
            return canvas_.read(copied);
        });
    }

private:
    void recordFrame(VkCommandBuffer commands, const Frame& frame, const Enumeration& enumerate, bool ignoresBudgets) {
        check(frame);
        uploader_.beginFrame(commands);
        timer_.beginFrame(commands, uploader_.slot());
        const dvec3 origin = originNear(frame.camera.eye());
        listItems(frame, origin, enumerate);
        Bounds<vec3> everything = items_.bounds;
        everything.add(fires_.bounds);

        const Viewpoint camera =
            viewpointOf(frame.camera, float(frame.size.x) / float(frame.size.y), origin, everything);
        FrameRecord record = recordOf(frame, origin);
        planLights(frame, camera, origin, ignoresBudgets, record);
        const std::optional<Mirror> plane =
            frame.shading == Shading::Scene ? mirrors_.choose(items_, camera) : std::nullopt;
        if (plane)
            std::tie(record.mirrorPlane, record.mirrorTolerance) = std::pair(planeOf(*plane), toleranceOf(*plane));
        const Pass mirror = plane ? passes_.planColour(mirrored(camera, planeOf(*plane)), Purpose::Mirror,
                                                       frame.exposure, frame.shading)
                                  : Pass();
        const Pass picture = passes_.planColour(camera, Purpose::Picture, frame.exposure, frame.shading);
        counts_.draws = passes_.drawCount();
        counts_.instancesInView = picture.instances;
        counts_.flamesInView = picture.flames;
        counts_.flameDraws = picture.flameDraws;
        fitCanvas(frame.size, plane.has_value());
        upload(record);
        // The mirror pass must not sample the image that it draws to.
        const Passes::Bindings withoutMirror = bind(0, sky_.image()),
                               withMirror = bind(1, plane ? canvas_.mirror.colour : sky_.image());
        timer_.endPass(commands);

        for (ShadowMaps* maps : {&sunMaps_, &lampMaps_}) maps->record(commands, passes_, withoutMirror);
        timer_.endPass(commands);
        reflections_.record(commands, passes_, withoutMirror);
        timer_.endPass(commands);
        if (plane) passes_.record(commands, mirror, canvas_.mirror.framebuffer, withoutMirror);
        timer_.endPass(commands);
        passes_.record(commands, picture, canvas_.multisampled.framebuffer, withMirror);
        timer_.endPass(commands);
        canvas_.resolve(commands, pipelines_, frame.shading > Shading::Light ? ToneMap::None : frame.toneMap);
        timer_.endPass(commands);
    }

    void listItems(const Frame& frame, dvec3 origin, const Enumeration& enumerate) {
        if (std::exchange(releasing_, false)) {
            geometry_.clear();
            materials_.clear();
            mirrors_.clear();
        }
        baked_.flush();
        fires_.update(frame, baked_, origin);
        items_.begin(origin, frame.groups);
        enumerate(items_);
        passes_.begin(materials_.get(nullptr));
        materials_.flush();
    }

    FrameRecord recordOf(const Frame& frame, dvec3 origin) {
        FrameRecord record{.baked = baked_.record(origin),
                           .sky = sky_.use(frame.sky, uploader_),
                           .fire = fires_.record,
                           .glitterSeconds = float(wrapped(frame.wind.timeSeconds, kGlitterPeriodSeconds)),
                           .pictureRows = float(frame.size.y),
                           .groupWeights = {vec3(1)}};
        for (size_t g = 0; baked_.lighting() && g < baked_.lighting()->groups.size(); ++g)
            record.groupWeights[g] = weightOf(frame.groups, baked_.lighting()->groups[g]);
        if (!frame.reflectionBoxes.empty()) record.baked.reflectionSide = 0;
        if (baked_.lighting())
            packRecords(baked_.lighting()->reflections, origin, record.groupWeights, specularRecords_);
        return record;
    }

    void planLights(const Frame& frame, const Viewpoint& camera, dvec3 origin, bool ignoresBudgets,
                    FrameRecord& record) {
        counts_ = {};
        shadows_.clear();
        lights_.choose(frame, fires_, baked_.lighting(), items_, camera, origin);
        record.lightCount = uint32_t(lights_.uses.size());
        sunMaps_.plan(lights_.sunViews, kNone, items_.stillHash, passes_, shadows_, counts_);
        const bool shadowed = lampMaps_.plan(lights_.lampViews, ignoresBudgets ? kNone : options_.lampFacesPerFrame,
                                             items_.stillHash, passes_, shadows_, counts_);
        const bool allAreLit = std::ranges::find(shadows_, kNone, &ShadowRecord::layer) == shadows_.end();
        const LiveReflections::Inputs inputs{
            hashValues(0, record.sky, reinterpret_cast<std::uintptr_t>(frame.sky.picture.get())),
            hashValues(lights_.nonFireHash, shadowed, keyOf(frame.groups)),
            hashValues(items_.stillHash, baked_.version()),
            frame.reflectionBoxes,
            items_.stillBounds,
            baked_.lighting(),
            origin,
            frame.exposure};
        const bool areBaked = record.baked.reflectionSide > 0;
        const uint32_t budget = areBaked ? 0 : ignoresBudgets ? kNone : allAreLit;
        counts_.settled = (reflections_.plan(inputs, budget, passes_, record, counts_) || areBaked) && shadowed;
    }

    void fitCanvas(ivec2 size, bool withMirror) {
        if (canvas_.multisampled.framebuffer.size != size) {
            uploader_.retire(canvas_);
            canvas_ = {uploader_, pipelines_, clampedSampler_.get(), size};
        }
        if (withMirror && !canvas_.mirror.colour) canvas_.mirror = {uploader_, pipelines_, TargetKind::Plain, size};
    }

    void upload(const FrameRecord& record) {
        const auto fill = [&](uint32_t slot, const auto& items) {
            tables_.try_emplace(slot, uploader_, "frame's tables").first->second.assign(items);
        };
        fill(kSlotPoses, items_.poses);
        fill(kSlotInstances, items_.records);
        fill(kSlotDrawn, passes_.drawn());
        fill(kSlotViews, passes_.views());
        fill(kSlotLights, lights_.packed.records());
        fill(kSlotProfiles, lights_.packed.profiles());
        fill(kSlotLightUses, lights_.uses);
        fill(kSlotShadows, shadows_);
        fill(kSlotFlames, fires_.flames);
        fill(kSlotFireGains, fires_.gains);
        fill(kSlotSpecularRecords, specularRecords_);
        fill(kSlotFrame, std::span(&record, 1));
        device_.fullBarrier(uploader_.commands());
    }

    Passes::Bindings bind(size_t variant, const gpu::DeviceImage& mirror) {
        gpu::DescriptorSet& set = sets_[2 * uploader_.slot() + variant];
        for (const auto& [slot, table] : tables_) set.setBuffer(slot, table.buffer());
        for (const auto& [slot, table] : {std::pair(kSlotVertices, &geometry_.vertices),
                                          {kSlotDeforms, &geometry_.deforms},
                                          {kSlotLightmapVertices, &baked_.lightmapVertices},
                                          {kSlotProbes, &baked_.probes},
                                          {kSlotProbeFires, &baked_.probeFires},
                                          {kSlotProbeTree, &baked_.probeTree},
                                          {kSlotMaterials, &materials_.records}})
            set.setBuffer(slot, table->buffer());
        for (const auto& [slot, image] : {std::pair(kSlotMirror, &mirror),
                                          {kSlotLightmaps, &baked_.lightmaps},
                                          {kSlotExtraMaps, &baked_.extraMaps},
                                          {kSlotProbeVisibility, &baked_.probeVisibility},
                                          {kSlotSky, &sky_.image()},
                                          {kSlotBakedReflections, &baked_.reflections},
                                          {kSlotReflections, &reflections_.image()}})
            set.setSampled(slot, image->view(), clampedSampler_.get());
        for (const auto& [slot, image] : {std::pair(kSlotSunStill, &sunMaps_.still()),
                                          {kSlotSunMoving, &sunMaps_.moving()},
                                          {kSlotLampStill, &lampMaps_.still()},
                                          {kSlotLampMoving, &lampMaps_.moving()}})
            set.setSampled(slot, image->view(), shadowSampler_.get());
        return {set, geometry_.indices.buffer(), baked_.indices.buffer()};
    }

    RendererOptions options_;
    gpu::Device device_;
    gpu::Owned<VkSampler> clampedSampler_ = gpu::makeClampedSampler(device_),
                          shadowSampler_ = gpu::makeClampedSampler(device_, true);
    Pipelines pipelines_{device_};
    gpu::Uploader uploader_{device_, options_.framesInFlight};
    PassTimer timer_{device_, options_};

    Geometry geometry_{uploader_};
    Materials materials_{uploader_, pipelines_.materialLayout, options_.progress};
    BakedTextures baked_{uploader_};
    SkyTexture sky_;
    bool releasing_ = false;

    Items items_{geometry_, materials_, baked_};
    Fires fires_{options_};
    Passes passes_{device_, pipelines_, items_, fires_};
    LiveLights lights_{options_};
    ShadowMaps sunMaps_{uploader_, pipelines_.pass(TargetKind::ShadowMap), options_.sunMapSide};
    ShadowMaps lampMaps_{uploader_, pipelines_.pass(TargetKind::ShadowMap), options_.lampMapSide};
    std::vector<ShadowRecord> shadows_;
    LiveReflections reflections_{uploader_, pipelines_, clampedSampler_.get()};
    std::vector<vec4> specularRecords_;
    MirrorChooser mirrors_;
    Canvas canvas_;
    std::map<uint32_t, gpu::Arena> tables_;  // Buffers that are refilled each frame, by binding.
    std::vector<gpu::DescriptorSet> sets_;
    FrameCounts counts_;
};

}  // namespace

Result<std::unique_ptr<Renderer>> Renderer::create(gpu::DeviceOptions device, const RendererOptions& options) {
    device.mustDraw = true;
    return attempt([&]() -> std::unique_ptr<Renderer> { return std::make_unique<VulkanRenderer>(device, options); });
}

Result<std::unique_ptr<Renderer>> Renderer::createOn(const gpu::HostDevice& host, const RendererOptions& options) {
    return attempt([&]() -> std::unique_ptr<Renderer> { return std::make_unique<VulkanRenderer>(host, options); });
}

}  // namespace kiln
