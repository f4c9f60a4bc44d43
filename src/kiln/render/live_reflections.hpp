#pragma once

#include "kiln/baked/probes.hpp"
#include "kiln/draw/viewpoint.hpp"
#include "kiln/render/items.hpp"
#include "kiln/render/passes.hpp"

namespace kiln {

/// Reflection probes for a scene that has no baked ones, with the sky as the first. Each is captured again when what it
/// shows has changed.
class LiveReflections {
public:
    /// What the probes depend on.
    struct Inputs {
        uint64_t skyKey = 0, lightsKey = 0;
        uint64_t layoutKey = 0;  ///< A hash of the still casters and the baked light.
        std::span<const Bounds<dvec3>> boxes;
        Bounds<vec3> stillBounds;
        const BakedLighting* baked = nullptr;
        dvec3 origin = dvec3(0);
        float exposure = 1;
    };

    LiveReflections(gpu::Uploader& uploader, const Pipelines& pipelines, VkSampler sampler)
        : uploader_(uploader), pipelines_(pipelines), sampler_(sampler) {}

    /// Plans the sky's capture and up to `budget` others, and fills in their records. Returns false if any is deferred.
    bool plan(const Inputs& inputs, uint32_t budget, Passes& passes, kernel::FrameRecord& record, FrameCounts& counts);

    void record(VkCommandBuffer commands, const Passes& passes, const Passes::Bindings& bindings);

    const gpu::DeviceImage& image() const { return maps_; }

private:
    struct Site {
        kernel::ReflectionRecord record{};
        uint64_t key = 0;
    };
    struct Capture {
        uint32_t site;
        uint64_t key;
        std::array<Pass, 6> faces;
    };

    void makeImages();
    void place(const Inputs& inputs);

    gpu::Uploader& uploader_;
    const Pipelines& pipelines_;
    VkSampler sampler_;
    gpu::DeviceImage maps_, cube_, depth_;
    std::vector<gpu::Framebuffer> faces_;
    std::vector<std::pair<gpu::Owned<VkImageView>, gpu::DescriptorSet>> levels_;
    std::vector<Site> sites_{1};
    std::vector<Capture> captures_;
    uint64_t placedKey_ = 0;
    uint32_t nextInRotation_ = 0;
};

/// Divides a scene into at most `maxCount` boxes of about the size of a large room.
std::vector<Bounds<dvec3>> divideIntoRooms(Bounds<dvec3> scene, size_t maxCount);

/// Where to capture a box's reflection probe: at the lit light probe nearest to its centre, which cannot be inside a
/// solid, or else at the centre itself.
dvec3 capturePositionIn(const Bounds<dvec3>& box, const ProbeGrid& probes);

}  // namespace kiln
