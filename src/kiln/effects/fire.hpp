// How a fire behaves, as pure functions of the time. Every result is finite.
#pragma once

#include <functional>

#include "kiln/scene/caster_sink.hpp"
#include "kiln/scene/fire.hpp"

namespace kiln {

inline constexpr double kKindlingSeconds = 0.6, kSnuffingSeconds = 1.2;
inline constexpr float kWoodKelvin = 1900;

/// A wood fire that has always been burning. Its phase follows from `id`.
Fire makeFire(FireKind kind, uint32_t id, dvec3 foot);

/// A blackbody's colour in linear sRGB, with its largest channel at 1. From 800 to 40,000 K.
vec3 blackbody(float kelvin);

float flickerHertz(float bedMetres);

/// The share of its peak that it burns at: from 1 - 2 × depth to 1.
float flicker(const Fire& fire, double seconds);

/// Each goes on from how the fire is then, and does nothing if it is already lit, or already snuffed.
void kindle(Fire& fire, double seconds);
void snuff(Fire& fire, double seconds);

/// 0 when it is out, and 1 when it burns. It flares a little above 1 as it catches.
float caught(const Fire& fire, double seconds);

/// From 0 to 1. Coals glow on after snuffing.
float glowOfCoals(const Fire& fire, double seconds);

/// What multiplies its mean light, baked or live: flicker, kindling and snuffing.
float brightnessOverMean(const Fire& fire, double seconds);

enum class FireEvent {
    Kindled,  ///< It begins to catch,
    Caught,   ///< and has.
    Snuffed,  ///< It begins to die,
    Out,      ///< and has.
};

/// Tells `hear` of what has happened after `fromSeconds` and up to `toSeconds`, in order for each fire.
void listenToFires(std::span<const Fire> fires, double fromSeconds, double toSeconds,
                   const std::function<void(const Fire&, FireEvent)>& hear);

/// From the vertical, and at most 70 degrees.
float tiltRadians(float windMetresPerSecond, float bedMetres);

/// The sine of its tilt times the direction, in x and z, of the wind that it feels: with gusts, less its own velocity.
vec2 leanOf(const Fire& fire, const Wind& wind);

}  // namespace kiln
