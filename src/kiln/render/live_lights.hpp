#pragma once

#include "kiln/render/shadow_maps.hpp"
#include "kiln/scene/packed_lights.hpp"

namespace kiln {

/// The lights that a frame's shaders evaluate, and the shadow maps that they want. A baked light is among them only if
/// something has neither a lightmap nor probes.
class LiveLights {
public:
    explicit LiveLights(const RendererOptions& options) : options_(options) {}

    void choose(std::span<const Light> lights, const BakedLighting* baked, const Items& items, const Viewpoint& camera,
                dvec3 origin);

    PackedLights packed;
    std::vector<kernel::LightUse> uses;  ///< Their shadows are numbered with all the suns' first.
    std::vector<ShadowView> sunViews, lampViews;

private:
    void addShadows(const Light& light, uint64_t identity, const Items& items, const Viewpoint& camera, dvec3 origin);

    const RendererOptions& options_;
    bool warned_ = false;
};

}  // namespace kiln
