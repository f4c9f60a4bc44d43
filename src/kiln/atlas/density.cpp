#include "kiln/atlas/density.hpp"

#include <map>
#include <numeric>

#include "kiln/core/parallel.hpp"

namespace kiln {

double receivingArea(const Instance& instance) {
    if (!instance.getsLightmap()) return 0;
    const Placement placement(dmat4(dmat3(instance.worldFromMesh) * double(instance.densityScale)));
    double area = 0;
    for (size_t t = 0; t < instance.mesh->triangleCount(); ++t)
        area += glm::length(areaVector(placement.triangle(*instance.mesh, t)));
    return area;
}

// A copy that is only turned and scaled has its mesh's area, times a factor.
double receivingArea(const Scene& scene) {
    struct Measure {
        const Instance* instance;
        double factor;
    };
    std::vector<Measure> measures;
    std::map<const Mesh*, std::pair<size_t, double>> firstSimilar;  // Its measure, and its squared scale.
    for (const Instance& instance : scene.instances) {
        if (!instance.getsLightmap()) continue;
        const dmat3 linear = dmat3(instance.worldFromMesh) * double(instance.densityScale);
        const dmat3 gram = glm::transpose(linear) * linear, skew = gram - dmat3(gram[0][0]);
        if (glm::length(skew[0]) + glm::length(skew[1]) + glm::length(skew[2]) < 1e-5 * gram[0][0]) {
            const auto [first, added] = firstSimilar.try_emplace(instance.mesh.get(), measures.size(), gram[0][0]);
            if (!added) {
                measures[first->second.first].factor += gram[0][0] / first->second.second;
                continue;
            }
        }
        measures.push_back({&instance, 1});
    }
    std::vector<double> areas(measures.size());
    parallelFor(areas.size(), 1,
                [&](size_t m) { areas[m] = measures[m].factor * receivingArea(*measures[m].instance); });
    return std::accumulate(areas.begin(), areas.end(), 0.0);
}

float automaticDensity(const Scene& scene, Quality quality) {
    constexpr double kNormalDensity = 32, kMinTexels = 1 << 16, kMaxTexelCount = 1 << 21;
    const double area = receivingArea(scene);
    if (!(area > 0)) return 1;
    // A scene that is large for its unit is not taken to be smaller, since too few texels is the worse mistake.
    const double normal = std::clamp(kNormalDensity / std::min(nominalMetre(scene), 1.0f), std::sqrt(kMinTexels / area),
                                     std::sqrt(kMaxTexelCount / area));
    return float(normal * (quality == Quality::Draft ? 0.5 : quality == Quality::Final ? 1.5 : 1));
}

float plannedDensity(const Scene& scene, const BakeSettings& settings) {
    constexpr double kUsualCoverage = 0.6;
    if (const std::optional<int> size = settings.atlas.pageSize)
        return float(*size * std::sqrt(kUsualCoverage / std::max(receivingArea(scene), 1e-12)));
    return settings.atlas.texelsPerMetre ? *settings.atlas.texelsPerMetre : automaticDensity(scene, settings.quality);
}

}  // namespace kiln
