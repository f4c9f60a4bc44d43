#pragma once

#include "kiln/effects/light_pool.hpp"
#include "kiln/render/baked_textures.hpp"
#include "kiln/render/frame.hpp"

namespace kiln {

/// What a frame's fires come to: flames to draw, gains for their baked light, and a few real lights.
class Fires {
public:
    struct RealLight {
        uint32_t fire = 0;  ///< Among the frame's.
        vec3 weight = vec3(0);
        float shadowStrength = 0;
        bool baked = false;
    };

    explicit Fires(const RendererOptions& options)
        : lightPool_(options.fireLights), shadowPool_(options.fireShadows, 1) {}

    /// Lights change hands gradually while the time runs on, and at once if it stands or jumps.
    void update(const Frame& frame, const BakedTextures& baked, dvec3 origin);

    Bounds<vec3> boundsOf(size_t flame) const;

    std::vector<kernel::Flame> flames;
    Bounds<vec3> bounds;
    std::vector<float> gains;  ///< By a baked fire's number.
    kernel::FireRecord record{};
    std::vector<RealLight> lights;  ///< Those with shadows come first.

private:
    void listFlames(const Frame& frame, dvec3 origin);
    void weighBakedLight(const Frame& frame, const BakedTextures& baked);
    void handOutLights(const Frame& frame, const BakedTextures& baked);

    LightPool lightPool_, shadowPool_;
    std::vector<LightPool::Contender> contenders_;
    double lastSeconds_ = -kInfinity;
};

}  // namespace kiln
