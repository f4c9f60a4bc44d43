#include "kiln/gather/cpu/light_selection.hpp"

#include <cstring>

#include "kiln/core/lanes.hpp"

namespace kiln {
namespace {

using namespace kernel;

// The compiler makes one instruction of this.
Lanes rootOf(Lanes squares) {
    Lanes roots;
    for (int k = 0; k < 4; ++k) roots[k] = std::sqrt(squares[k]);
    return roots;
}

Lanes sineOf(Lanes cosine) { return rootOf(greater(1 - cosine * cosine, Lanes{})); }

Lanes cosineOfDifference(Lanes cosA, Lanes cosB, Lanes sinB) {
    return cosA >= cosB ? 1 : cosA * cosB + sineOf(cosA) * sinB;
}

// kernel::importance, without branches, for the two children of each of two nodes.
Lanes importanceOf(const LightNode* first, const SurfacePoint& at, const LightNode* second,
                   const SurfacePoint& atSecond) {
    const auto quarter = [&](size_t part) {
        const auto load = [&](const LightNode& node) {
            Lanes values;
            std::memcpy(&values, reinterpret_cast<const char*>(&node) + part * sizeof values, sizeof values);
            return values;
        };
        return transposed(load(first[0]), load(first[1]), load(second[0]), load(second[1]));
    };
    const auto both = [](float a, float b) { return Lanes{a, a, b, b}; };
    const auto [centreX, centreY, centreZ, radius] = quarter(0);
    const auto [axisX, axisY, axisZ, cosSpread] = quarter(1);
    const auto [cosCutoff, candela, reach, link] = quarter(2);
    const Lanes x = centreX - both(at.position.x, atSecond.position.x),
                y = centreY - both(at.position.y, atSecond.position.y),
                z = centreZ - both(at.position.z, atSecond.position.z);
    const Lanes normalX = both(at.normal.x, atSecond.normal.x), normalY = both(at.normal.y, atSecond.normal.y),
                normalZ = both(at.normal.z, atSecond.normal.z);

    const Lanes distanceSquared = x * x + y * y + z * z, radiusSquared = radius * radius;
    const Lanes unbounded = candela / greater(greater(distanceSquared, 0.25f * radiusSquared), Lanes{} + 1e-12f);
    const Lanes inverseDistance = 1 / rootOf(distanceSquared), sinBound = radius * inverseDistance,
                cosBound = sineOf(sinBound);
    const Lanes cosArriving =
        cosineOfDifference((normalX * x + normalY * y + normalZ * z) * inverseDistance, cosBound, sinBound);
    Lanes lux = normalX * normalX + normalY * normalY + normalZ * normalZ == 0
                    ? unbounded
                    : unbounded * greater(cosArriving, Lanes{});
    if (const auto aimed = cosSpread > -1; aimed[0] | aimed[1] | aimed[2] | aimed[3]) {
        const Lanes cosOutside =
            cosineOfDifference(-(axisX * x + axisY * y + axisZ * z) * inverseDistance, cosSpread, sineOf(cosSpread));
        const Lanes cosLeaving = cosineOfDifference(cosOutside, cosBound, sinBound);
        lux = aimed ? (cosLeaving < cosCutoff ? Lanes{} : lux * cosLeaving) : lux;
    }
    return distanceSquared > reach * reach ? Lanes{} : distanceSquared <= radiusSquared ? unbounded : lux;
}

}  // namespace

KILN_HOT_LOOP void selectLights(const Tables& tables, std::span<const SurfacePoint> points, float* u,
                                SampledLight* selected) {
    std::fill_n(selected, points.size(), rootOfLightTree(tables));
    std::array<uint32_t, BatchTraversal::kMaxRays + 1> walking;
    std::array<float, BatchTraversal::kMaxRays + 1> probabilities;
    size_t count = isStillInTree(rootOfLightTree(tables)) ? points.size() : 0;
    for (uint32_t i = 0; i < count; ++i) walking[i] = i;
    while (count > 0) {
        walking[count] = walking[0];
        for (size_t w = 0; w < count; w += 2) {
            const uint32_t a = walking[w], b = walking[w + 1];
            const Lanes own = importanceOf(&tables.lightNodes[selected[a].link], points[a],
                                           &tables.lightNodes[selected[b].link], points[b]);
            const Lanes other = __builtin_shufflevector(own, own, 1, 0, 3, 2);
            const Lanes share = other > 0 ? own / (own + other) : own > 0 ? Lanes{} + 1 : Lanes{} - 1;
            probabilities[w] = share[0];
            probabilities[w + 1] = share[2];
        }
        for (size_t w = 0, walked = std::exchange(count, 0); w < walked; ++w) {
            const uint32_t i = walking[w];
            descendLightTree(tables, probabilities[w], selected[i], u[i]);
            walking[count] = i;
            count += isStillInTree(selected[i]);
        }
    }
}

}  // namespace kiln
