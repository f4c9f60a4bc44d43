// Where reflection probes go, what they hold, and which surfaces take them.
#include <glm/gtc/matrix_transform.hpp>

#include "kiln/reflections/prefilter.hpp"
#include "kiln/reflections/probe_selection.hpp"
#include "kiln/scene/mirrors.hpp"
#include "support/on_every_device.hpp"
#include "support/rooms.hpp"

namespace kiln::test {
namespace {

using Reflections = OnEveryDevice;
KILN_ON_EVERY_DEVICE(Reflections);

vec3 seenFromProbe(const Stage& stage, dvec3 point) {
    const BakedReflections& reflections = stage.baked.reflections;
    return reflections.radiance(0, 0, glm::normalize(point - reflections.probes.at(0).position));
}

TEST_P(Reflections, ShowLitWallsEmittersTheSkyGlassAndMetal) {
    stage.put(shapes::floor(3), matte({0.8f, 0.4f, 0.2f}));
    stage.put(shapes::floor(0.5f, {2, 0.01f, 2}), steel(0.3f));
    stage.put(shapes::quad({0, 1, -30}, {1, 0, 0}, kUp), glowing(kGreen));
    stage.put(shapes::quad({0, 1, 30}, {-1, 0, 0}, kUp), {.baseColour = {1, 0.5f, 0, 1}, .transmission = 1});
    stage.scene.sky.radianceNits = vec3(2);
    stage.scene.reflectionMarkers = {{{0, 1, 0}}};
    stage.settings.samples = 16;
    stage.settings.reflections = 1;
    stage.settings.quality = Quality::Draft;
    stage.bake(64);
    EXPECT_TRUE(isNear(seenFromProbe(stage, {-1, 0, 0}), {1.6f, 0.8f, 0.4f}, 0.03f));
    EXPECT_TRUE(isNear(seenFromProbe(stage, {0, 1, -30}), kGreen, 0.02f, 1e-3f));
    EXPECT_TRUE(isNear(seenFromProbe(stage, {0, 9, 0}), 2, 0.01f));
    EXPECT_TRUE(isNear(seenFromProbe(stage, {0, 1, 30}), {2, 1, 0}, 0.1f, 0.01f));
    EXPECT_TRUE(isNear(seenFromProbe(stage, {2, 0, 2}), 2, 0.1f));
}

TEST_P(Reflections, ShowAnAreaLightButNotWhatOnlyCastsShadows) {
    stage.put(shapes::floor(1), steel(0.3f));
    stage.put(shapes::box({3, 1, 0}, vec3(0.5f)), matte(0)).drawn = false;
    stage.lamp({0, 3, 0}, 7).type = LightType::Disc;
    stage.scene.sky.radianceNits = vec3(1);
    stage.scene.reflectionMarkers = {{{0, 1, 0}}};
    stage.settings.samples = 8;
    stage.settings.reflections = 1;
    stage.settings.quality = Quality::Draft;
    stage.bake(16);
    EXPECT_TRUE(isNear(seenFromProbe(stage, {0, 3, 0}), 8, 0.02f));
    EXPECT_TRUE(isNear(seenFromProbe(stage, {3, 1, 0}), 1, 0.02f));
}

TEST_P(Reflections, ABlackPolishedFloorBouncesWhatItsGlossReflects) {
    stage.put(shapes::floor(50), {.baseColour = {0, 0, 0, 1}, .roughness = 0});
    stage.put(shapes::insideOut(shapes::floor(0.1f, {0, 1, 0})), matte(0));
    stage.sun({1, 1, 0}, std::sqrt(2.0f));
    stage.settings.samples = 64;
    stage.settings.reflections = 0;
    stage.bake(64);
    EXPECT_TRUE(isNear(stage.lux({0, 1, 0}, kDown), 0.04f + 0.96f / 21, 0.03f));
}

TEST(ReflectionProbes, AreBakedOnlyWhereAMaterialWouldShowThemUnlessTheSettingsSay) {
    Stage stage;
    stage.put(room({0, 1, 0}, vec3(1)), matte(0.5f, 1));
    EXPECT_FALSE(bakesReflections(stage.scene, {}));
    EXPECT_TRUE(bakesReflections(stage.scene, {.reflections = 1}));
    stage.put(shapes::sphere({0, 0.3f, 0}, 0.2f), {.roughness = 0.5f});
    EXPECT_TRUE(bakesReflections(stage.scene, {}));
    EXPECT_FALSE(bakesReflections(stage.scene, {.reflections = 0}));
    EXPECT_EQ(reflectionSideFor(stage.scene, {}), 64);
    stage.put(shapes::sphere({0, 1, 0}, 0.2f), steel(0));
    EXPECT_EQ(reflectionSideFor(stage.scene, {}), 256);
}

TEST(ReflectionProbes, ABoxFitsATurnedRoomPastItsFurniture) {
    const dmat4 turned = glm::rotate(movedBy({100, 2, -40}), 0.5, dvec3(kUp));
    Stage stage(Device::Cpu, turned);
    stage.put(room({0, 1.5f, 0}, {4, 1.5f, 2}), steel(0.5f));
    stage.put(shapes::box({2, 0.4f, 1}, {0.6f, 0.4f, 0.4f}), matte(0.5f));
    stage.put(shapes::box({-3.7f, 1, 0}, {0.3f, 1, 0.4f}), matte(0.5f));
    stage.lamp({0, 2.5f, 0}, 1);
    stage.settings.samples = 4;
    stage.bake(64);
    ASSERT_EQ(stage.baked.reflections.probes.size(), 1u);
    const ReflectionProbe& probe = stage.baked.reflections.probes[0];
    for (int k = 0; k < 8; ++k) {
        const vec3 corner = glm::mix(probe.box.low, probe.box.high, glm::bvec3(k & 1, k & 2, k & 4));
        const vec3 own = glm::inverse(turned) * dvec4(probe.position + dvec3(probe.axes * corner), 1);
        EXPECT_TRUE(isNear(glm::abs(own - vec3(0, 1.5f, 0)), {4, 1.5f, 2}, 0.02f));
    }
}

TEST(ReflectionProbes, ABoxIsOpenWhereTheRoomIsThoughFurnitureStandsThere) {
    Stage stage;
    stage.put(shapes::floor(5), matte(0.5f));
    stage.put(shapes::insideOut(shapes::floor(5, {0, 3, 0})), matte(0.5f));
    for (const float z : {-1.0f, 0.0f, 1.0f}) stage.put(shapes::box({-1.5f, 1, z}, {0.02f, 0.4f, 0.25f}), matte(0.5f));
    const GeometryIndex geometry(flatten(stage.scene));
    const ProbeSpace space = fitBox(geometry, dvec3(0, 1.5, 0) - geometry.origin(), 1024);
    EXPECT_EQ(space.distanceToBox(space.position + vec3(-4, 0, 0)), 0);
    EXPECT_NEAR(space.distanceToBox(space.position + vec3(0, 2, 0)), 0.5f, 0.01f);
}

TEST(ReflectionProbes, GoOnlyToRoomsWithSomethingGlossy) {
    Stage stage;
    for (const float x : {0.0f, 4.1f, 8.2f}) stage.put(room({x, 0, 0}, vec3(2)), glowing(vec3(1)));
    for (const float x : {0.0f, 8.2f}) stage.put(shapes::sphere({x, -1, 1}, 0.3f, 16), steel(0.5f));
    stage.settings.samples = 4;
    stage.bake(96);
    std::multiset<long> rooms;
    for (const ReflectionProbe& probe : stage.baked.reflections.probes)
        rooms.insert(std::lround(probe.position.x / 4.1));
    EXPECT_EQ(rooms, (std::multiset<long>{0, 2}));
}

TEST(Prefilter, KeepsAFlatMapFlatAndAgreesWithAPlainSum) {
    constexpr int kSide = 64;
    Image<vec3> map(kSide, kSide, vec3(1));
    map.at(40, 21).g = 5000;
    const std::vector<Image<vec3>> levels = prefilter(map);
    ASSERT_EQ(levels.size(), 4u);
    for (const Image<vec3>& level : levels) {
        const float alphaSquared = std::pow(BakedReflections::alphaOfSide(level.width), 2.0f);
        double gap = 0, total = 0;
        for (size_t i = 0; i < level.pixels.size(); i += level.pixels.size() / 61) {
            const vec3 axis = octahedralDirection(vec2(i % level.width, int(i) / level.width), level.width);
            dvec2 sums(0);
            for (int k = 0; k < kSide * kSide; ++k) {
                const ivec2 texel(k % kSide, k / kSide);
                const float cosine = glm::dot(axis, octahedralDirection(texel, kSide));
                const float ggx = 1 / std::pow((1 + cosine) / 2 * (alphaSquared - 1) + 1, 2.0f);
                sums += vec2(map.pixels[k].g, 1) * ggx * std::max(cosine, 0.0f) * octahedralSteradians(texel, kSide);
            }
            EXPECT_NEAR(level.pixels[i].r, 1, 0.02);
            gap += std::abs(level.pixels[i].g - sums.x / sums.y);
            total += sums.x / sums.y;
        }
        EXPECT_LT(gap, 0.05 * total) << level.width;
    }
}

TEST(Mirrors, AreFlatPolishedMetalUnlessTheMaterialSays) {
    const Material polished{.metallic = 1, .roughness = 0};
    const Mesh sheet = shapes::floor(1, {0, 2, 0});
    const std::vector<Mirror> found = findMirrors(sheet, polished);
    ASSERT_EQ(found.size(), 1u);
    EXPECT_EQ(found[0].normal, kUp);
    EXPECT_NEAR(found[0].centre.y, 2, 1e-6);
    EXPECT_EQ(findMirrors(shapes::box(vec3(0), {1, 1, 0.01f}), polished).size(), 2u);
    EXPECT_EQ(findMirrors(shapes::join({sheet, shapes::floor(1, {5, 0, 0})}), polished).size(), 2u);
    EXPECT_TRUE(findMirrors(shapes::sphere(vec3(0), 1), polished).empty());
    EXPECT_TRUE(findMirrors(sheet, {.metallic = 1, .roughness = 0.4f}).empty());
    EXPECT_TRUE(findMirrors(sheet, {.roughness = 0}).empty());
    EXPECT_TRUE(findMirrors(sheet, steel(0)).empty());
    EXPECT_EQ(findMirrors(sheet, {.roughness = 0, .mirror = true}).size(), 1u);
}

}  // namespace
}  // namespace kiln::test
