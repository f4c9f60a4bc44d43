// The device seam, and that results do not depend on how work is cut.

#include "kiln/core/parallel.hpp"
#include "kiln/gather/gather_job.hpp"
#include "kiln/gather/vulkan/budget_tuner.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "support/on_every_device.hpp"

namespace kiln::test {
namespace {

using Seam = OnEveryDevice;
KILN_ON_EVERY_DEVICE(Seam);

GatherPoint pointAt(vec3 position, vec3 normal, uint32_t key = 0) {
    return {position, key, normal, 0, normal, 1e-5f, vec3(0), vec3(0)};
}

GatherSums gather(Gatherer& gatherer, const GatherJob& job) {
    return gatherer.gather(job, [](double) {}).value();
}

TEST(Determinism, ThreadCountDoesNotChangeTheBytes) {
    Stage stage;
    furnish(stage);
    runOnThreads(1, [&] { stage.bake(48); });
    const BakedLighting alone = stage.baked;
    runProcessOnThreads(5, [&] { stage.bake(48); });
    EXPECT_TRUE(isSameLight(alone, stage.baked));
    stage.settings.seed = 1;
    stage.bake(48);
    EXPECT_FALSE(alone.pages.at(0).irradianceLux == stage.baked.pages.at(0).irradianceLux);
}

TEST(GpuDeterminism, SliceSizeDoesNotChangeTheBytes) {
    Stage stage(Device::Gpu);
    furnish(stage);
    stage.bake(48);
    const auto tinySlices = makeVulkanGatherer({}, {.frameSeconds = 1e-7, .traversal = testedTraversal()}).value();
    const BakedLighting sliced = bake(stage.scene, stage.settings, *tinySlices, stage.warnings).value();
    EXPECT_TRUE(isSameLight(sliced, stage.baked));
    EXPECT_EQ(sliced.statistics.rays, stage.baked.statistics.rays);
}

// A texel's noise is its standard deviation over CPU bakes with other seeds.
TEST(GpuDeterminism, EachTexelAgreesWithTheCpuWithinItsNoise) {
    constexpr uint32_t kSeeds = 12;
    const auto pageOn = [](Device device, uint32_t seed) {
        Stage stage(device);
        furnish(stage);
        stage.settings.seed = seed;
        stage.settings.probeSpacingMetres = 0;
        stage.bake(48);
        return stage.baked.pages.at(0).irradianceLux.pixels;
    };
    const std::vector<vec3> gpu = pageOn(Device::Gpu, 0), cpu = pageOn(Device::Cpu, 0);
    std::vector<dvec3> sums(cpu.size()), squares(cpu.size());
    for (uint32_t seed = 1; seed <= kSeeds; ++seed) {
        const std::vector<vec3> page = pageOn(Device::Cpu, seed);
        for (size_t i = 0; i < page.size(); ++i) {
            sums[i] += dvec3(page[i]);
            squares[i] += dvec3(page[i]) * dvec3(page[i]);
        }
    }
    dvec3 bias(0), total(0);
    for (size_t i = 0; i < cpu.size(); ++i) {
        const dvec3 variance = glm::max(squares[i] - sums[i] * sums[i] / double(kSeeds), 0.0) / (kSeeds - 1.0);
        // The devices draw the same random numbers, so they are closer than two seeds are.
        ASSERT_TRUE(isNear(gpu[i], cpu[i], 1e-3f, 2 * std::sqrt(largest(vec3(variance))))) << "texel " << i;
        bias += dvec3(gpu[i] - cpu[i]);
        total += dvec3(cpu[i]);
    }
    EXPECT_LT(largest(vec3(glm::abs(bias) / total)), 0.002);
}

TEST_P(Seam, LightComesBackByGroupAndByDirection) {
    const vec3 first = glm::normalize(vec3(1, 1, 0));
    stage.put(shapes::floor(1), matte(0));
    stage.sun(first, 2);
    stage.lamp({0, 2, 0}, 12).group = "lamps";
    const auto flat = flatten(stage.scene);
    Gatherer& gatherer = gathererFor(GetParam());
    ASSERT_TRUE(gatherer.load(flat));

    const std::array points{pointAt(vec3(0), kUp)};
    const GatherSums sums = gather(gatherer, {GatherPass::Direct, points, 0, 4});
    ASSERT_EQ(sums.light.size(), 2u);
    EXPECT_TRUE(isNear(sums.light[0].lux, 4 * 2 * first.y, 1e-4f));
    EXPECT_TRUE(isNear(sums.light[1].lux, 4 * 3, 1e-4f));
    EXPECT_TRUE(isNear(sums.light[0].moment, first * sums.light[0].lux.g, 1e-4f, 1e-5f));
    EXPECT_NEAR(sums.stats[0], 4 * std::pow(2 * first.y, 2), 0.01);
    EXPECT_NEAR(sums.stats[1], 4 * 9, 0.01);
    EXPECT_EQ(sums.rays, 8u);
}

TEST_P(Seam, PathsEndInTheCacheWhereItIsValid) {
    stage.put(shapes::insideOut(shapes::box(vec3(0), vec3(1))), matte(0.5f));
    const auto flat = flatten(stage.scene);
    Gatherer& gatherer = gathererFor(GetParam());
    ASSERT_TRUE(gatherer.load(flat));
    const std::array points{pointAt(vec3(0), kUp)};
    for (const float cached : {6.0f, -1.0f}) {
        const RadianceCache cache{{1, {{}}, BulkVector<kernel::CacheTriangle>(12)}, {vec3(cached)}};
        ASSERT_TRUE(gatherer.setCache(std::make_shared<RadianceCache>(cache)));
        const GatherSums sums = gather(gatherer, {GatherPass::Paths, points, 0, 16, 0, 2});
        EXPECT_TRUE(isNear(sums.light[0].lux / 16.0f, cached > 0 ? 3 : 0, 1e-4f));
        EXPECT_EQ(sums.rays, cached > 0 ? 16u : 32u);
    }
}

TEST_P(Seam, APointsSumsDoNotDependOnItsNeighbours) {
    furnish(stage);
    Gatherer& gatherer = gathererFor(GetParam());
    ASSERT_TRUE(gatherer.load(flatten(stage.scene)));
    std::vector<GatherPoint> points;
    for (uint32_t i = 0; i < 100; ++i) points.push_back(pointAt({0.01f * float(i), 1.2f, 0}, kDown, i));
    const GatherSums all = gather(gatherer, {GatherPass::Paths, points, 8, 24, 7, 128});
    const GatherSums some = gather(gatherer, {GatherPass::Paths, std::span(points).subspan(71, 3), 8, 24, 7, 128});
    EXPECT_GT(some.light[1].lux.r, 0);
    EXPECT_EQ(some.light[1].lux, all.light[72].lux);
}

TEST_P(Seam, NoRaySlipsThroughEdgesOrCorners) {
    const Mesh ball = shapes::insideOut(shapes::sphere(vec3(0), 1, 16));
    stage.put(ball, matte(0.9f));
    // A lamp outside each vertex and each edge's middle, straight in line with the point inside.
    for (size_t corner = 0; corner < ball.indices.size(); corner += 3) {
        const Triangle3 t = ball.corners(ball.positions, corner / 3);
        for (const vec3 target : {t[0], (t[0] + t[1]) / 2.0f}) stage.lamp(2.0f * target, 1);
    }
    stage.scene.sky.radianceNits = vec3(1);
    Gatherer& gatherer = gathererFor(GetParam());
    ASSERT_TRUE(gatherer.load(flatten(stage.scene)));
    std::vector<GatherPoint> points;
    for (const vec3 axis : kAxes) points.emplace_back(pointAt(vec3(0), axis)).rayOffset = 0;
    for (const GatherPass pass : {GatherPass::Direct, GatherPass::Paths}) {
        for (const LightSum& sum : gather(gatherer, {pass, points, 0, 1024, 0, 4}).light) EXPECT_EQ(sum.lux, vec3(0));
    }
}

TEST(BudgetTuner, SettlesOnTheTargetTimeAtAnySpeed) {
    for (const double raysPerSecond : {1e5, 1e7, 2e9}) {
        BudgetTuner tuner(0.05);
        for (int sweep = 0; sweep < 6; ++sweep)
            tuner.observe(3 * tuner.budget(), 3, 3 * double(tuner.budget()) / raysPerSecond);
        EXPECT_NEAR(double(tuner.budget()) / raysPerSecond, 0.05, 0.005);
    }
}

TEST(BudgetTuner, DoesNotGrowOnPointsThatHadFinished) {
    BudgetTuner tuner(0.05);
    const uint64_t before = tuner.budget();
    tuner.observe(10, 1, 1e-4);
    EXPECT_EQ(tuner.budget(), before);
}

}  // namespace
}  // namespace kiln::test
