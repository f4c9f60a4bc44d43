// Each sampler against the density that it claims, by Pearson's chi-square test.
#include <random>
#include <set>

#include "kiln/bake/flatten.hpp"
#include "kiln/gather/cpu/light_selection.hpp"
#include "kiln/kernel/path.h"
#include "kiln/texels/sample_sharing.hpp"
#include "kiln/trace/trace_scene.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using namespace kernel;

constexpr uint32_t kSamples = 100'000;

// Bins with too few expected samples are pooled. The limit is the 99.9th percentile, by Wilson and Hilferty's formula.
testing::AssertionResult fits(const std::vector<double>& counts, const std::vector<double>& chances) {
    double statistic = 0, pooledCount = 0, pooledExpected = 0, freedom = -1;
    for (size_t i = 0; i < counts.size(); ++i) {
        const double expected = chances[i] * kSamples;
        if (expected < 5) {
            pooledCount += counts[i];
            pooledExpected += expected;
            continue;
        }
        statistic += std::pow(counts[i] - expected, 2) / expected;
        ++freedom;
    }
    statistic += std::pow(pooledCount - pooledExpected, 2) / std::max(pooledExpected, 5.0);
    const double limit = freedom * std::pow(1 - 2 / (9 * freedom) + 3.09 * std::sqrt(2 / (9 * freedom)), 3);
    return (statistic < limit ? testing::AssertionSuccess() : testing::AssertionFailure())
           << statistic << " against " << limit;
}

class Uniform {
public:
    float one() { return float(engine_() >> 8) / (1 << 24); }
    vec2 two() {
        const float first = one();
        return {first, one()};
    }

private:
    std::mt19937 engine_{1};
};

// Bins of equal solid angle, by height and azimuth.
testing::AssertionResult fitsDensity(const std::function<vec3(vec2)>& sample,
                                     const std::function<float(vec3)>& density) {
    constexpr int kBins = 12, kFine = 40 * kBins;
    const auto binOf = [](vec3 d) {
        const ivec2 bin = glm::min(ivec2(vec2(std::atan2(d.z, d.x) / kPi + 1, d.y + 1) * (kBins / 2.0f)), kBins - 1);
        return bin.y * kBins + bin.x;
    };
    std::vector<double> counts(kBins * kBins), chances(kBins * kBins);
    Uniform uniform;
    for (uint32_t i = 0; i < kSamples; ++i) ++counts[binOf(sample(uniform.two()))];
    for (int row = 0; row < kFine; ++row) {
        for (int column = 0; column < kFine; ++column) {
            const vec2 at = (vec2(column, row) + 0.5f) * (2.0f / kFine) - 1.0f;
            const vec3 d(sineFromCosine(at.y) * std::cos(kPi * at.x), at.y,
                         sineFromCosine(at.y) * std::sin(kPi * at.x));
            chances[binOf(d)] += density(d) * 4 * kPi / (kFine * kFine);
        }
    }
    return fits(counts, chances);
}

Tables tablesOf(const Stage& stage) { return flattenScene(stage.scene)->tables; }

TEST(Sampler, CircleIsAccurate) {
    for (const float turns : steps(0, 1, 0.001f)) {
        EXPECT_LT(glm::distance(dvec2(cosSinOfTurns(turns)),
                                dvec2(std::cos(2 * std::numbers::pi * turns), std::sin(2 * std::numbers::pi * turns))),
                  1e-6);
    }
}

TEST(Sampler, Cosine) {
    const vec3 normal = glm::normalize(vec3(1, 2, -3));
    const auto sample = [&](vec2 u) { return sampleCosine(normal, u); };
    EXPECT_TRUE(fitsDensity(sample, [&](vec3 d) { return std::max(0.0f, glm::dot(d, normal)) / kPi; }));
    EXPECT_FALSE(fitsDensity(sample, [&](vec3 d) { return glm::dot(d, normal) > 0 ? 0.5f / kPi : 0; }));
}

TEST(Sampler, CosineFoldedAboveItsFace) {
    const SurfacePoint point{vec3(0), glm::normalize(vec3(1, 1, 0.3f)), kUp};
    EXPECT_TRUE(fitsDensity([&](vec2 u) { return mirrorAboveFace(sampleCosine(point.normal, u), kUp); },
                            [&](vec3 d) { return cosinePdf(point, d); }));
}

TEST(Sampler, Cone) {
    const vec3 axis = glm::normalize(vec3(-1, 0.2f, -1));
    EXPECT_TRUE(fitsDensity([&](vec2 u) { return sampleCone(axis, 0.4f, u); },
                            [&](vec3 d) { return glm::dot(d, axis) > 0.6f ? 1 / (2 * kPi * 0.4f) : 0; }));
}

TEST(Sampler, SkyPicture) {
    Stage stage;
    stage.skyPicture(12, [](vec3 d) { return std::exp(3 * d.x + d.y - 2 * d.z); });
    const Tables tables = tablesOf(stage);
    EXPECT_TRUE(fitsDensity([&](vec2 u) { return sampleSky(tables, u).direction; },
                            [&](vec3 d) { return evaluateSky(tables, d).pdf; }));
}

TEST(Sampler, Triangle) {
    constexpr int kSide = 10;
    std::vector<double> counts(kSide * kSide), chances(kSide * kSide);
    for (int i = 0; i < kSide * kSide; ++i)
        chances[i] = std::clamp(2 * (kSide - 1 - i % kSide - i / kSide) + 1, 0, 2) / 100.0;
    Uniform uniform;
    for (uint32_t i = 0; i < kSamples; ++i) {
        const ivec2 bin(sampleTriangle(uniform.two()) * float(kSide));
        ++counts.at(bin.y * kSide + bin.x);
    }
    EXPECT_TRUE(fits(counts, chances));
}

TEST(Sampler, LightTreePicksAsOftenAsItSays) {
    Stage stage;
    stage.put(shapes::sphere({1, 1, 0}, 0.7f, 8), matte(0, 1));
    stage.put(shapes::box({-1, 0.5f, 1}, vec3(0.3f)), matte(0, 5));
    const Tables tables = tablesOf(stage);
    const vec3 position(0);
    std::vector<double> counts(tables.emitters.size()), chances;
    for (const PackedEmitter& emitter : tables.emitters)
        chances.push_back(lightTreePmf(tables, position, kUp, emitter.bitTrail));
    Uniform uniform;
    for (uint32_t i = 0; i < kSamples; ++i) {
        float choice = uniform.one();
        const SampledLight pick = sampleLightTree(tables, position, kUp, choice);
        if (pick.pmf == 0) continue;
        ++counts.at(pick.link & kLeafIndexMask);
        ASSERT_NEAR(pick.pmf, chances[pick.link & kLeafIndexMask], 1e-6);
    }
    EXPECT_TRUE(fits(counts, chances));
}

TEST(Sampler, TheCpusWalksOfTheLightTreeEndWhereTheKernelsDo) {
    Stage stage;
    Uniform uniform;
    const auto place = [&] { return 4.0f * vec3(uniform.two(), uniform.one()); };
    for (int i = 0; i < 9; ++i) stage.lamp(place(), 1 + float(i)).rangeMetres = 2;
    stage.put(shapes::sphere(vec3(2), 0.5f, 6), matte(0, 3));
    const Tables tables = tablesOf(stage);
    for (size_t count = 0; count <= BatchTraversal::kMaxRays; ++count) {
        std::vector<SurfacePoint> points;
        std::vector<float> u;
        for (size_t i = 0; i < count; ++i) {
            points.push_back({place(), i % 5 == 0 ? vec3(0) : sampleCone(kUp, 2, uniform.two())});
            u.push_back(uniform.one());
        }
        std::vector<float> left = u;
        std::vector<SampledLight> selected(count);
        selectLights(tables, points, left.data(), selected.data());
        for (size_t i = 0; i < count; ++i) {
            const SampledLight wanted = sampleLightTree(tables, points[i].position, points[i].normal, u[i]);
            ASSERT_EQ(std::tie(selected[i].link, selected[i].pmf, left[i]), std::tie(wanted.link, wanted.pmf, u[i]));
        }
    }
}

TEST(Sampler, DimensionsAndKeysAreIndependent) {
    constexpr int kSide = 16;
    const std::vector<double> even(kSide * kSide, 1.0 / (kSide * kSide));
    std::vector<double> acrossDimensions(even.size()), acrossKeys(even.size());
    for (uint32_t i = 0; i < kSamples; ++i) {
        const Sampler numbers = makeSampler(i / 16, i % 16);
        const ivec2 bin(vec2(sample1D(numbers, 0), sample1D(numbers, 1)) * float(kSide));
        const ivec2 first(sample2D(makeSampler(i, 0), 0) * float(kSide));
        ++acrossDimensions.at(bin.y * kSide + bin.x);
        ++acrossKeys.at(first.y * kSide + first.x);
    }
    EXPECT_TRUE(fits(acrossDimensions, even));
    EXPECT_TRUE(fits(acrossKeys, even));
}

TEST(Sampler, EachAlignedSquareOfTexelsIsStratifiedTogetherAtEveryCount) {
    for (int level = 0; level <= 5; ++level) {
        for (int k = 0; 2 * level + k <= 12; k += 2) {
            std::vector<vec2> samples;
            for (int texel = 0; texel < 1 << 2 * level; ++texel) {
                GatherPoint point{};
                shareSamples(point, 7, (ivec2(3, 5) << level) + ivec2(texel >> level, texel & ((1 << level) - 1)));
                for (uint32_t i = 0; i < 1u << k; ++i)
                    samples.push_back(sampleShared(sharedSamplerFor(point, 1, i), 0));
            }
            for (int bits = 2 * level + k, across = 0; across <= bits; ++across) {
                std::vector<bool> hit(samples.size());
                for (const vec2 u : samples)
                    hit[size_t(std::ldexp(u.x, across)) << (bits - across) | size_t(std::ldexp(u.y, bits - across))] =
                        true;
                ASSERT_EQ(std::ranges::count(hit, false), 0) << level << ' ' << k << ' ' << across;
            }
        }
    }
}

TEST(Sampler, EachAlignedRunIsStratifiedInEveryWay) {
    for (const uint32_t first : {0u, 64u, 4096u}) {
        for (int columns = 1; columns <= 64; columns *= 2) {
            std::set<std::pair<int, int>> cells;
            for (uint32_t i = first; i < first + 64; ++i) {
                const ivec2 cell(sample2D(makeSampler(12345, i), 7) * vec2(columns, 64 / columns));
                cells.emplace(cell.x, cell.y);
            }
            EXPECT_EQ(cells.size(), 64u);
        }
    }
}

}  // namespace
}  // namespace kiln::test
