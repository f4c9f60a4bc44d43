#pragma once

#include "kiln/render/fires.hpp"
#include "kiln/render/shadow_maps.hpp"
#include "kiln/scene/packed_lights.hpp"

namespace kiln {

/// The lights that a frame's shaders evaluate, and the shadow maps that they want. A baked light is among them only if
/// something has neither a lightmap nor probes. The fires' come last.
class LiveLights {
public:
    explicit LiveLights(const RendererOptions& options) : options_(options) {}

    void choose(const Frame& frame, const Fires& fires, const BakedLighting* baked, const Items& items,
                const Viewpoint& camera, dvec3 origin);

    PackedLights packed;
    uint64_t steadyKey = 0;              ///< A hash of those that are not fires'.
    std::vector<kernel::LightUse> uses;  ///< Their shadows are numbered with all the suns' first.
    std::vector<ShadowView> sunViews, lampViews;

private:
    uint32_t shadowCount() const { return uint32_t(sunViews.size() + lampViews.size()); }
    void addShadows(const Light& light, std::string_view name, uint64_t identity, const Items& items,
                    const Viewpoint& camera, dvec3 origin);

    const RendererOptions& options_;
    bool warned_ = false;
};

}  // namespace kiln
