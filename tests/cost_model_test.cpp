// The public baking layer: what is gathered, what it may cost, and how it is cut up.
#include <rapidcheck.h>

#include "kiln/bake/instance_list.hpp"
#include "kiln/gather/chunks.hpp"

#include "kiln/bake/plan.hpp"
#include "kiln/scene/packed_lights.hpp"
#include "kiln/scene/transform.hpp"
#include "support/on_every_device.hpp"

namespace kiln::test {
namespace {

using Costs = OnEveryDevice;
KILN_ON_EVERY_DEVICE(Costs);

uint32_t pick(uint32_t least, uint32_t most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

TEST(CostModel, GivesTheWorkedExamples) {
    EXPECT_EQ(lightmapRays({.texels = 256 * 256, .bounces = 3}, {1, 1}), 529u * 256 * 256);
    EXPECT_EQ(probeRays({.probes = 10, .bounces = 3}, {1, 1}), 1543u * 10);
}

TEST(CostModel, CountsSampledLightsOnceAndMasksAtTexelsOnly) {
    Stage stage;
    const auto traced = [&] { return std::pair(lightsTraced(stage.scene).direct, lightsTraced(stage.scene).path); };
    stage.lamp(vec3(0), 1).mode = LightMode::Live;
    EXPECT_EQ(traced(), std::pair(0u, 0u));
    for (int i = 0; i < 50; ++i) stage.lamp(vec3(0), 1);
    EXPECT_EQ(traced(), std::pair(1u, 1u));
    stage.sun(kUp, 1).mode = LightMode::Mixed;
    EXPECT_EQ(traced(), std::pair(3u, 2u));
    stage.scene.sky.radianceNits = vec3(1);
    EXPECT_EQ(traced(), std::pair(5u, 4u));
}

TEST(Chunks, CoverEachPairOnceWithinTheLimits) {
    EXPECT_TRUE(rc::check([] {
        const Workload work{pick(0, 200), pick(0, 60), pick(1, 40)};
        const ChunkLimits limits{pick(1, 1u << pick(0, 18)), pick(1, 300), pick(1, 100)};
        const ChunkPlan plan = planChunks(work, limits);
        std::vector<int> times(size_t(work.points) * work.samples);
        for (uint64_t i = 0; i < plan.size(); ++i) {
            const Chunk chunk = plan[i];
            const uint32_t each = chunk.sampleCount * work.raysPerSample;
            RC_ASSERT(chunk.rays == uint64_t(each) * chunk.pointCount && chunk.rays > 0u);
            RC_ASSERT(chunk.oversize == (chunk.rays > limits.rayBudget || each > limits.raysPerInvocation));
            RC_ASSERT(!chunk.oversize || chunk.rays == work.raysPerSample);
            RC_ASSERT(chunk.firstSample + chunk.sampleCount <= work.samples);
            for (uint32_t k = 0; k < chunk.pointCount * chunk.sampleCount; ++k)
                ++times.at((chunk.firstPoint + k / chunk.sampleCount) * work.samples + chunk.firstSample +
                           k % chunk.sampleCount);
        }
        RC_ASSERT(size_t(std::count(times.begin(), times.end(), 1)) == times.size());
    }));
}

TEST(Chunks, PreferManyInvocationsWithFewSamples) {
    const Chunk chunk = planChunks({1 << 20, 1024, 2})[0];
    EXPECT_GE(chunk.pointCount, ChunkLimits().invocations);
    EXPECT_EQ(chunk.rays, kFrameRayBudget);
}

// A closed white room, in which every path runs to its last bounce. It has a lamp and a sun, and may have more.
void buildRoomOfChance(Stage& stage) {
    stage.put(shapes::insideOut(shapes::box(vec3(0), vec3(1))), matte(0.96f, 0.1f));
    if (pick(0, 1)) stage.put(shapes::floor(0.5f), {.baseColour = {1, 1, 1, 0.3f}, .alphaMode = AlphaMode::Blend});
    for (uint32_t i = pick(1, 6); i > 0; --i) stage.lamp({0.1f * float(i), 0.5f, 0}, 1).mode = LightMode(pick(0, 1));
    stage.sun({1, 1, 1}, 1);
    stage.settings = {.atlas = {.pageSize = 16},
                      .samples = pick(1, 24),
                      .bounces = pick(0, 4),
                      .reference = pick(0, 1) == 1,
                      .probeSpacingMetres = float(pick(0, 2))};
    if (pick(0, 1)) stage.settings.contactOcclusionMetres = 1;
}

TEST_P(Costs, RaysTracedNeverExceedThePlan) {
    EXPECT_TRUE(rc::check([] {
        Stage chance(GetParam());
        buildRoomOfChance(chance);
        // On a GPU, each other mix of sources would be another shader to compile.
        if (GetParam() == Device::Cpu) {
            if (pick(0, 1)) chance.scene.instances[0].material = std::make_shared<Material>(matte(0.96f));
            if (pick(0, 1)) chance.scene.lights.pop_back();
            if (pick(0, 2) == 0) chance.skyPicture(4, [](vec3 direction) { return 1 + direction.y; });
        }
        const BakePlan plan = planBake(chance.scene, chance.settings, gathererFor(GetParam()), chance.warnings).value();
        chance.bake(16);
        RC_ASSERT(chance.baked.statistics.texels <= plan.texels);
        RC_ASSERT(chance.baked.statistics.rays <= plan.lightmapRays + plan.probeRays);
        RC_ASSERT(chance.baked.probes.counts == plan.probeCounts);
    }));
}

TEST_P(Costs, LimitsSayWhatGoesInTiles) {
    const BakeLimits small = bakeLimits(gathererFor(GetParam()), 32), large = bakeLimits(gathererFor(GetParam()), 4096);
    EXPECT_EQ(small.largestPageAtOnce, 32);
    EXPECT_EQ(small.tiles, 1u);
    EXPECT_LT(large.largestPageAtOnce, 4096);
    EXPECT_NEAR(double(large.tiles) * large.largestPageAtOnce * large.largestPageAtOnce / 4096 / 4096, 1, 0.05);
    EXPECT_EQ(large.memoryBudget > 0, GetParam() == Device::Gpu);
}

TEST(GatherInstances, ListsCastersAndGlowersAndReleasesTheirMeshes) {
    Stage stage;
    stage.put(shapes::floor(1), matte(1, 2));
    stage.putAgain(movedBy({0, 1, 0})).casts = false;
    const uint32_t leftOut = stage.putAgain(dmat4(1)).id.object;
    TextureCache textures;
    InstanceList list = gatherInstances(stage.scene, textures, stage.warnings, {leftOut});
    ASSERT_EQ(list.instances().size(), 2u);
    EXPECT_EQ(list.instances()[0].attributes.albedo, vec3(0.96f));
    EXPECT_EQ(list.instances()[1].attributes.emissionNits, vec3(2));
    EXPECT_FALSE(list.instances()[1].casts);
    EXPECT_EQ(list.instances()[1].mesh->triangle(0)[0].y, 0);
    EXPECT_EQ(stage.scene.instances[0].mesh.use_count(), 5);
    list.release();
    EXPECT_EQ(stage.scene.instances[0].mesh.use_count(), 3);
}

TEST(GatherInstances, AReceiverShadowsItselfUnlessItIsLeftOut) {
    Stage stage;
    const uint32_t shelves = stage.put(shapes::join({shapes::floor(1), shapes::floor(2, kUp)}), matte(0)).id.object;
    stage.sun(kUp, 3);
    stage.bake(32);
    EXPECT_EQ(stage.lux(vec3(0), kUp), vec3(0));
    stage.baked = bake(stage.scene, stage.settings, gathererFor(Device::Cpu), stage.warnings, {{shelves}}).value();
    EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), 3, 1e-3f));
}

TEST(GatherLights, PutsSunsFirstAndPacksFromAnOrigin) {
    Stage stage;
    stage.lamp({1, 2, 3}, 5);
    stage.lamp(vec3(0), 1).mode = LightMode::Live;
    stage.lamp(vec3(0), 0);
    stage.sun(kUp, 2);
    const std::vector<uint32_t> lights = gatherLights(stage.scene);
    ASSERT_EQ(lights, (std::vector{3u, 0u}));
    const PackedLights packed = packLights(stage.scene, lights, {1, 0, 0});
    EXPECT_EQ(packed.records().at(1).position, vec3(0, 2, 3));
    EXPECT_EQ(packed.records().at(0).intensity, vec3(2));
}

TEST(ComposeTransform, ScalesThenTurnsThenMoves) {
    const dvec4 moved = composeTransform({0, 0, 5}, {0, 0, 1, 1}, {2, 1, 1}) * dvec4(1, 0, 0, 1);
    EXPECT_LT(glm::distance(moved, dvec4(0, 2, 5, 1)), 1e-12);
}

}  // namespace
}  // namespace kiln::test
