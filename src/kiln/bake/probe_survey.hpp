#pragma once

#include "kiln/baked/probe_visibility.hpp"
#include "kiln/scene/ray_query.hpp"

namespace kiln {

inline constexpr uint32_t kProbeSurveyRays = kVisibilitySide * kVisibilitySide;

/// Whether a probe sees a good many back faces and hardly any fronts, as it does under terrain or outside an interior.
enum class Backstage { No, IfUnlit, Yes };

/// Fills the tile at `tile` with the walls round a probe. Double-sided backs may be meant to be seen, so they give
/// IfUnlit at most.
Backstage surveyWalls(vec3 position, float spacing, const RayQuery& rays, Image<Rgba8>& visibility, ivec2 tile);

}  // namespace kiln
