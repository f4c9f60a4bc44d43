#pragma once

#include <span>

#include "kiln/baked/light_groups.hpp"
#include "kiln/core/progress.hpp"
#include "kiln/scene/camera.hpp"
#include "kiln/scene/caster_sink.hpp"
#include "kiln/scene/fire.hpp"

namespace kiln {

enum class ToneMap { Neutral, None };

enum class Shading {
    Scene,
    Light,     ///< The light alone, on grey.
    Texels,    ///< A checker of lightmap texels, tinted in blocks of 8.
    Charts,    ///< A colour for each chart.
    Cascades,  ///< A colour for each shadow cascade of the first live sun.
};

/// The names of the values, in order, as flags spell them.
constexpr std::array<const char*, 2> namesOf(ToneMap /*any*/) { return {"neutral", "none"}; }
constexpr std::array<const char*, 5> namesOf(Shading /*any*/) {
    return {"scene", "light", "texels", "charts", "cascades"};
}

/// All that a picture depends on, besides the casters and the baked light.
struct Frame {
    ivec2 size = ivec2(1280, 720);
    Camera camera;
    std::span<const Light> lights;  ///< Includes the baked lights, in the order that they were baked in.
    Sky sky;
    std::span<const Fire> fires;          ///< A baked fire that is not listed shines at its mean brightness.
    std::span<const GroupWeight> groups;  ///< Scale baked light, live lights and emission alike.
    Wind wind;                            ///< Bends flames. Its time also animates fire and glitter.
    float exposure = 1;                   ///< Multiplies radiance in cd/m².
    ToneMap toneMap = ToneMap::Neutral;
    Shading shading = Shading::Scene;

    /// Up to 8 rooms, each with a live reflection probe in it. If empty, the baked reflections are shown or, without
    /// any, the still casters' bounds are divided up.
    std::span<const Bounds<dvec3>> reflectionBoxes;
};

struct RendererOptions {
    uint32_t framesInFlight = 2;
    int sunMapSide = 2048;            ///< Of each of four cascades. The first two live suns have shadows.
    int lampMapSide = 512;            ///< Of each face: one for a narrow spot light, and six for any other lamp.
    uint32_t maxLampFaces = 192;      ///< Later lamps have no shadows.
    uint32_t lampFacesPerFrame = 24;  ///< Others wait, oldest first. A lamp is dark until its maps are drawn.
    uint32_t fireLights = 16;         ///< Live lights, given to the fires that look brightest.
    uint32_t fireShadows = 4;         ///< How many of those lights cast shadows.
    bool timesPasses = false;
    Progress* progress = nullptr;  ///< Gets warnings of undecodable textures and of lights without shadows.
};

/// Statistics of the last frame.
struct FrameCounts {
    uint32_t draws = 0;  ///< In all passes.
    uint32_t instancesInView = 0;
    uint32_t flamesInView = 0, flameDraws = 0;  ///< In the main colour pass.
    uint32_t stillMapsDrawn = 0, movingMapsDrawn = 0;
    uint32_t reflectionsCaptured = 0;
    bool settled = false;  ///< No shadow map or reflection is waiting for a later frame.
};

/// Milliseconds on the GPU.
struct PassTimes {
    double uploads = 0, shadows = 0, reflections = 0, mirror = 0, colour = 0, resolve = 0;
};

struct Picture {
    Image<Rgba8> display;  ///< Tone-mapped, in sRGB.
    Image<vec4> linear;    ///< Radiance times exposure. Alpha is 0 where there is only sky.
};

}  // namespace kiln
