// The device seam, and that results do not depend on how work is cut.
#include "kiln/core/colour.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/gather/vulkan/slice_planner.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "support/on_every_device.hpp"

namespace kiln::test {
namespace {

using Seam = OnEveryDevice;
KILN_ON_EVERY_DEVICE(Seam);

// Has every kind of source, and two floors in one plane, whose hits tie.
void furnish(Stage& stage) {
    stage.put(shapes::floor(2), matte({0.8f, 0.2f, 0.2f}));
    stage.put(shapes::floor(1), matte({0.2f, 0.8f, 0.2f}));
    stage.put(shapes::sphere({0.5f, 0.5f, 0}, 0.5f, 24), matte(0.7f));
    stage.put(shapes::box({-1, 0.4f, 0.3f}, vec3(0.4f)), matte(0.6f, 0.5f));
    stage.lamp({0, 2, 1}, 3).radius = 0.1f;
    stage.sun({1, 2, 0}, 2);
    stage.scene.sky.radianceNits = vec3(0.3f);
    stage.settings.samples = 32;
}

double meanLux(const BakedLighting& baked) {
    double sum = 0;
    for (const vec3 lux : baked.pages.at(0).irradianceLux.pixels) sum += luminance(lux);
    return sum / double(baked.layout.texelsPerPage());
}

std::shared_ptr<TraceScene> flatten(const Scene& scene) {
    TextureCache textures;
    Progress silent;
    return std::make_shared<TraceScene>(flattenScene(scene, textures, silent));
}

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
    runOnThreads(5, [&] { stage.bake(48); });
    EXPECT_TRUE(alone.pages.at(0).irradianceLux == stage.baked.pages.at(0).irradianceLux);
    stage.settings.seed = 1;
    stage.bake(48);
    EXPECT_FALSE(alone.pages.at(0).irradianceLux == stage.baked.pages.at(0).irradianceLux);
}

TEST(GpuDeterminism, SliceSizeDoesNotChangeTheBytesAndTheCpuAgrees) {
    Stage stage(Device::Gpu), cpu(Device::Cpu);
    for (Stage* each : {&stage, &cpu}) {
        furnish(*each);
        each->bake(48);
    }
    const auto tinySlices = makeVulkanGatherer({.sliceSeconds = 1e-7}).value();
    const BakedLighting sliced = bake(stage.scene, stage.settings, *tinySlices, stage.warnings).value();
    EXPECT_TRUE(sliced.pages.at(0).irradianceLux == stage.baked.pages.at(0).irradianceLux);
    EXPECT_EQ(sliced.statistics.rays, stage.baked.statistics.rays);
    EXPECT_NEAR(meanLux(stage.baked) / meanLux(cpu.baked), 1, 0.002);
}

TEST_P(Seam, LightComesBackByGroupAndByDirection) {
    const vec3 first = glm::normalize(vec3(1, 1, 0));
    stage.put(shapes::floor(1), matte(0));
    stage.sun(first, 2);
    stage.lamp({0, 2, 0}, 12);
    const auto flat = flatten(stage.scene);
    flat->tables.constants.groupCount = 2;
    flat->tables.lights.at(1).group = 1;
    Gatherer& gatherer = gathererFor(GetParam());
    ASSERT_TRUE(gatherer.load(flat));

    const std::array points{pointAt(vec3(0), kUp)};
    const GatherSums sums = gather(gatherer, {GatherPass::Direct, points, 0, 4});
    ASSERT_EQ(sums.light.size(), 2u);
    EXPECT_TRUE(isNear(sums.light[0].lux, 4 * 2 * first.y, 1e-4f));
    EXPECT_TRUE(isNear(sums.light[1].lux, 4 * 3, 1e-4f));
    EXPECT_TRUE(isNear(sums.light[0].moment, first * sums.light[0].lux.g, 1e-4f, 1e-5f));
    EXPECT_NEAR(sums.squares[0], 4 * std::pow(2 * first.y + 3, 2), 0.01);
    EXPECT_EQ(sums.rays, 8u);
}

TEST_P(Seam, PathsEndInTheCacheWhereItIsValid) {
    stage.put(shapes::insideOut(shapes::box(vec3(0), vec3(1))), matte(0.5f));
    const auto flat = flatten(stage.scene);
    Gatherer& gatherer = gathererFor(GetParam());
    ASSERT_TRUE(gatherer.load(flat));
    const std::array points{pointAt(vec3(0), kUp)};
    for (const float cached : {6.0f, -1.0f}) {
        const RadianceCache cache{1, std::vector(12, kernel::CacheTriangle{}), {vec3(cached)}};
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
    for (const vec3 axis : kAxes) points.emplace_back(pointAt(vec3(0), axis)).lift = 0;
    for (const GatherPass pass : {GatherPass::Direct, GatherPass::Paths}) {
        for (const LightSum& sum : gather(gatherer, {pass, points, 0, 1024, 0, 4}).light) EXPECT_EQ(sum.lux, vec3(0));
    }
}

TEST(SlicePlanner, SettlesOnTheTargetTimeAtAnySpeed) {
    for (const double stepsPerSecond : {1e5, 1e7, 2e9}) {
        SlicePlanner planner(0.05, 256);
        double seconds = 0;
        for (int slice = 0; slice < 8; ++slice) {
            const SlicePlanner::Plan plan = planner.plan(1 << 20);
            seconds = double(plan.points) * plan.steps / stepsPerSecond;
            planner.observe(uint64_t(plan.points) * plan.steps, seconds);
        }
        EXPECT_NEAR(seconds, 0.05, 0.005);
    }
}

TEST(SlicePlanner, DoesNotGrowOnPointsThatHadFinished) {
    SlicePlanner planner(0.05, 256);
    const SlicePlanner::Plan before = planner.plan(1 << 20);
    planner.observe(10, 1e-4);
    EXPECT_EQ(planner.plan(1 << 20).points, before.points);
}

}  // namespace
}  // namespace kiln::test
