#pragma once

#include "kiln/baked/reflections.hpp"
#include "kiln/scene/caster_sink.hpp"

namespace kiln::cli {

/// What --show reflections draws: a chrome `ball` at each probe, and the edges of its box. Open sides are cut short, by
/// the size of the `scene`.
std::vector<Caster> markersOf(const BakedReflections& reflections, const std::shared_ptr<const Mesh>& ball,
                              const Bounds<dvec3>& scene, float exposure);

}  // namespace kiln::cli
