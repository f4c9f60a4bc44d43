#include "kiln/bake/probe_survey.hpp"

namespace kiln {

Backstage surveyWalls(vec3 position, float spacing, const RayQuery& rays, Image<Rgba8>& visibility, ivec2 tile) {
    uint32_t fronts = 0, backs = 0, singleSidedBacks = 0;
    for (int i = 0; i < int(kProbeSurveyRays); ++i) {
        const ivec2 texel(i % kVisibilitySide, i / kVisibilitySide);
        const vec3 direction = kernel::fromOctahedron(vec2(texel) * (2.0f / (kVisibilitySide - 1)) - 1.0f);
        const std::optional<RayHit> hit = rays.closest(position, direction, kVisibilityReach * spacing);
        if (!hit) continue;
        visibility.at(tile.x + texel.x, tile.y + texel.y) =
            packWall(hit->backFace ? hit->normal : -hit->normal, direction * (hit->distance / spacing));
        ++(hit->backFace ? backs : fronts);
        singleSidedBacks += hit->backFace && !hit->doubleSided;
    }
    const auto dominate = [fronts](uint32_t count) { return count > kProbeSurveyRays / 4 && fronts < count / 10; };
    return dominate(singleSidedBacks) ? Backstage::Yes : dominate(backs) ? Backstage::IfUnlit : Backstage::No;
}

}  // namespace kiln
