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
    Cascades,  ///< A colour for each of the first live sun's.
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
    std::span<const Light> lights;  ///< Baked ones too, in the order that they were baked in.
    Sky sky;
    std::span<const Fire> fires;          ///< The light of a baked one that is not here stays at its mean.
    std::span<const GroupWeight> groups;  ///< For baked light, live lights and emission alike.
    Wind wind;                            ///< Flames lean in it, and its time is the one that fire and glitter go by.
    float exposure = 1;                   ///< Multiplies radiance in cd/m².
    ToneMap toneMap = ToneMap::Neutral;
    Shading shading = Shading::Scene;

    /// Up to 8 rooms, each with a reflection probe in it. If empty, the still casters' bounds are divided up.
    std::span<const Bounds<dvec3>> reflectionBoxes;
};

struct RendererOptions {
    uint32_t framesInFlight = 2;
    int sunMapSide = 2048;            ///< Of each of four cascades. The first two live suns have shadows.
    int lampMapSide = 512;            ///< Of each face: one for a narrow spot light, and six for any other lamp.
    uint32_t maxLampFaces = 192;      ///< Later lamps have no shadows.
    uint32_t lampFacesPerFrame = 24;  ///< The rest wait, longest first. A lamp is dark until its maps are first drawn.
    uint32_t fireLights = 16;         ///< Real lights, for the fires that look brightest.
    uint32_t fireShadows = 4;         ///< Of those.
    bool timesPasses = false;
    Progress* progress = nullptr;  ///< Is warned of textures that cannot be decoded, and of lights without shadows.
};

/// What the last frame took.
struct FrameCounts {
    uint32_t draws = 0;  ///< In all passes.
    uint32_t instancesInView = 0;
    uint32_t flamesInView = 0, flameDraws = 0;  ///< In the picture's own pass.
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
