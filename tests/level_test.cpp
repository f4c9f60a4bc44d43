// What real levels do, baked with no setting for size or density unless the test is about one.
#include <gmock/gmock.h>

#include <glm/gtc/matrix_transform.hpp>
#include <numeric>

#include "kiln/scene/conventions.hpp"
#include "support/on_every_device.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

Material doubleSided(Material material) {
    material.doubleSided = true;
    return material;
}

// Two sealed rooms on open, sunlit ground, with a wall at x = 0.013. Only x < 0 has a lamp.
void buildHouse(Stage& stage, float groundMetres, float wallMetres) {
    const Material black = doubleSided(matte(0));
    stage.put(shapes::floor(groundMetres / 2), black);
    stage.put(shapes::box({0, 1.2f, 0}, {4, 1.3f, 2}), black);
    stage.put(shapes::insideOut(shapes::box({0, 1.15f, 0}, {3.9f, 1.25f, 1.9f})), black);
    stage.put(wallMetres > 0 ? shapes::box({0.013f, 1.2f, 0}, {wallMetres / 2, 1.25f, 1.95f})
                             : shapes::quad({0.013f, 1.2f, 0}, {0, 1.25f, 0}, {0, 0, 1.95f}),
              black);
    stage.lamp({-2, 1.5f, 0}, 100);
    stage.sun({-0.3f, 1, -0.2f}, 100);
}

void expectDarkRoom(const Stage& stage, float wallMetres) {
    for (const float z : steps(-1.89f, 1.9f, 0.42f)) {
        for (const float x : {0.016f + wallMetres / 2, 2.0f, 3.89f})
            EXPECT_TRUE(isNear(stage.lux({x, 0, z}, kUp), 0, 0, 0.01f)) << x << " " << z;
    }
}

class Level : public OnEveryDevice {
protected:
    Level() { stage.settings.quality = Quality::Draft; }
};
KILN_ON_EVERY_DEVICE(Level);

TEST_P(Level, EachSideOfAOnePlaneWallHasItsOwnLight) {
    const Material black = doubleSided(matte(0));
    stage.put(shapes::insideOut(shapes::box(kUp, {2, 1, 1})), black);
    stage.put(shapes::quad({0.013f, 1, 0}, {0, 1.1f, 0}, {0, 0, 1.1f}), black);
    stage.lamp({-0.987f, 1, 0}, 1).intensity = {1, 0, 0};
    stage.lamp({1.013f, 1, 0}, 1).intensity = {0, 0, 1};
    stage.bake({});
    EXPECT_TRUE(isNear(stage.lux({0.013f, 1, 0}, {-1, 0, 0}), {1, 0, 0}, 0.04f, 0.001f));
    EXPECT_TRUE(isNear(stage.lux({0.013f, 1, 0}, {1, 0, 0}), {0, 0, 1}, 0.04f, 0.001f));
    EXPECT_TRUE(isNear(stage.lux({0.016f, 0, 0}, kUp), {0, 0, std::pow(2.0f, -1.5f)}, 0.06f, 0.001f));
}

// The bounces end in the radiance cache, so this holds only if that finds the right part and side of each triangle.
TEST_P(Level, BouncesAreRightInARoomWhoseWallsFaceOutwards) {
    stage.put(shapes::box(vec3(0), vec3(1.5f)), doubleSided(matte(0.5f, 1)));
    stage.put(shapes::quad({0.3f, 0, 0}, {0, 1.6f, 0}, {0, 0, 0.9f}), doubleSided(matte(0.5f, 1)));
    stage.scene.viewpoints.emplace_back(0);
    stage.bake(96);
    for (const vec3 axis : kAxes) EXPECT_TRUE(isNear(stage.lux(1.5f * axis, -axis), 2 * kPi, 0.03f));
    EXPECT_EQ(stage.lux({-1.5f, 0, 0}, {-1, 0, 0}), vec3(0));
}

class Levels : public testing::Test {
protected:
    Levels() { stage.settings.quality = Quality::Draft; }

    void bakeByConvention(const std::function<bool(const Instance&)>& isTagged = [](const Instance&) {
        return false;
    }) {
        applyConventions(stage.scene, isTagged);
        stage.bake(48);
    }

    Stage stage;
};

TEST_F(Levels, AFloorSeenFromBehindAndALeafHaveTwoSides) {
    Material leaf = doubleSided(matte(0));
    leaf.alphaMode = AlphaMode::Mask;
    for (const Material& material : {doubleSided(matte(0.5f)), leaf}) {
        stage.scene = {};
        stage.put(shapes::insideOut(shapes::floor(2)), material);
        stage.sun(kUp, 10);
        stage.scene.sky.radianceNits = vec3(1);
        stage.bake({});
        EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), 10 + kPi, 0.01f));
        EXPECT_TRUE(isNear(stage.lux(vec3(0), kDown), kPi, 0.01f));
    }
}

TEST_F(Levels, AClosedDoubleSidedSolidGetsNoBacks) {
    stage.put(shapes::sphere(vec3(0), 2, 12), doubleSided(matte(0.5f)));
    stage.scene.sky.radianceNits = vec3(1);
    stage.settings.atlas.texelsPerMetre = 4;
    stage.bake({});
    EXPECT_FALSE(stage.baked.layout.receivers.at(0).subdivision);
}

TEST_F(Levels, AWallOfAnyThicknessHoldsTheLightAtAnyDensity) {
    for (const float wall : {0.0f, 0.002f, 0.1f, 0.4f}) {
        for (const float density : {0.3f, 1.7f, 6.0f}) {
            SCOPED_TRACE(fmt::format("{} m at {}", wall, density));
            Stage turned(Device::Cpu, glm::rotate(movedBy({30, 2, -7}), double(density), dvec3(0, 1, 0)));
            buildHouse(turned, 20, wall);
            turned.settings = {.atlas = {.texelsPerMetre = density}, .samples = 8, .probeSpacingMetres = 0};
            turned.bake({});
            expectDarkRoom(turned, wall);
            EXPECT_GT(turned.lux({-0.3f, 0, 0}, kUp).g, 5);
        }
    }
}

TEST_F(Levels, ACurvedWallHoldsTheLight) {
    stage.put(shapes::floor(4), matte(0));
    stage.put(shapes::lathe({{2, -0.1f}, {2, 2}, {0, 2}}, 16), doubleSided(matte(0)));
    stage.lamp(kUp, 1).intensity = {1, 0, 0};
    stage.scene.sky.radianceNits = {0, 0, 100};
    stage.settings.atlas.texelsPerMetre = 4;
    stage.bake({});
    for (const float angle : steps(0, 2 * kPi, 0.1f))
        EXPECT_EQ(stage.lux(1.95f * vec3(std::sin(angle), 0, std::cos(angle)), kUp).b, 0) << angle;
}

TEST_F(Levels, AHouseOnWideGroundGetsItsTexelsAndItsProbes) {
    buildHouse(stage, 600, 0.1f);
    stage.settings.probeSpacingMetres.reset();
    stage.settings.samples = 16;
    stage.bake({});
    for (const float x : {-2.0f, -1.0f, -0.1f})
        EXPECT_TRUE(isNear(stage.lux({x, 0, 0}, kUp), 150 / std::pow((x + 2) * (x + 2) + 2.25f, 1.5f), 0.06f)) << x;
    expectDarkRoom(stage, 0.1f);
    EXPECT_LT(stage.baked.statistics.texels, 100'000u);

    EXPECT_TRUE(isNear(stage.probeLux({-2, 0.3f, 0}, kUp), 100 / (1.2f * 1.2f), 0.4f));
    for (const vec3 axis : kAxes) EXPECT_TRUE(isNear(stage.probeLux({0.3f, 1, 0}, axis), 0, 0, 0.1f));
    EXPECT_TRUE(isNear(stage.probeLux({250, 1, 0}, kUp), 94, 0.1f));
}

TEST_F(Levels, AHutIsFoundOnFarWiderGround) {
    const vec3 foot(371.3f, 0, -822.9f);
    stage.put(shapes::floor(2500), matte(0));
    stage.put(shapes::box(foot + kUp, {1, 1.1f, 1}), doubleSided(matte(0)));
    stage.lamp(foot + kUp, 1);
    stage.sun(kUp, 100);
    stage.settings.samples = 16;
    stage.bake({});
    EXPECT_TRUE(isNear(stage.lux(foot, kUp), 1, 0.1f));
    EXPECT_LT(stage.lux(foot + vec3(0.98f, 0, 0), kUp).g, 1);
    EXPECT_TRUE(isNear(stage.lux(foot + vec3(1.02f, 0, 0), kUp), 100, 0.01f));
}

TEST_F(Levels, NoLightComesThroughAHairlineCrackUnderAWall) {
    stage.put(shapes::floor(1.9997f, {0, -1, 0}), doubleSided(matte(0)));
    Mesh room = shapes::insideOut(shapes::box(vec3(0), {2, 1, 2}));
    room.indices.erase(room.indices.begin() + 18, room.indices.begin() + 24);
    stage.put(room, doubleSided(matte(0)));
    stage.scene.sky.radianceNits = vec3(1);
    stage.settings.atlas.texelsPerMetre = 16;
    stage.bake({});
    for (const float x : steps(-1.99f, 2, 0.03f)) EXPECT_LT(stage.lux({x, -0.999f, -2}, {0, 0, 1}).g, 0.03f) << x;
}

TEST_F(Levels, ProbesHaveNoSeamBetweenLevels) {
    stage.put(shapes::floor(60), matte(0));
    stage.put(shapes::floor(3, {0, 3, 0}), doubleSided(matte(0)));
    stage.lamp({12, 9, 0}, 100);
    stage.settings.probeSpacingMetres.reset();
    stage.settings.samples = 4;
    stage.bake(16);
    ASSERT_FALSE(stage.baked.probes.tree.empty());
    for (const float x : steps(4, 40, 0.01f))
        ASSERT_TRUE(isNear(stage.probeLux({x, 1.3f, 0.7f}, kUp), stage.probeLux({x + 0.01f, 1.3f, 0.7f}, kUp), 0.02f))
            << x;
}

TEST_F(Levels, BannersDoNotHideARoom) {
    for (const bool byLamp : {true, false}) {
        stage.scene = {};
        stage.put(shapes::insideOut(shapes::box({0, 1.5f, 0}, {3, 1.5f, 3})), matte(0));
        for (const float x : {-2.0f, -1.0f, 0.5f, 1.5f, 2.5f}) {
            for (const float z : {1.5f, -1.5f}) stage.put(shapes::quad({x, 1.9f, z}, kUp, {0, 0, 1}), matte(0));
        }
        if (byLamp) stage.lamp({0, 0.8f, 0}, 10);
        if (!byLamp) stage.put(shapes::insideOut(shapes::floor(0.01f, {0, 0.8f, 0})), matte(0, 25'000));
        stage.bake({});
        for (const float x : {0.0f, 0.8f, 2.0f}) {
            const float cosine = 0.8f / std::hypot(x, 0.8f);
            EXPECT_TRUE(
                isNear(stage.lux({x, 0, 0}, kUp), 10 / 0.64f * std::pow(cosine, byLamp ? 3.0f : 4.0f), 0.08f, 0.01f))
                << x;
        }
        EXPECT_EQ(stage.warnings.all, "");
    }
}

TEST_F(Levels, AShedWithOnlyAWindowIsLitInside) {
    // Its double-sided walls and roof all face outwards.
    stage.put(shapes::floor(3), matte(0));
    Mesh shed = shapes::lathe({{2, -0.1f}, {2, 3}, {0.4f, 3}}, 4);
    stage.put(shed, doubleSided(matte(0)));
    stage.scene.sky.radianceNits = vec3(100);
    stage.bake({});
    // The skylight has an area of 0.32 square metres, 3 m up.
    for (const float x : {0.0f, 0.6f, 1.2f})
        EXPECT_TRUE(isNear(stage.lux({x, 0, 0}, kUp), 100 * 0.32f * 9 / std::pow(9 + x * x, 2.0f), 0.2f)) << x;
}

TEST_F(Levels, AStraightShadowIsStraight) {
    const vec3 along(std::cos(0.2f), 0, std::sin(0.2f)), across(-along.z, 0, along.x);
    stage.put(shapes::floor(4), matte(0));
    stage.put(shapes::quad(10.0f * across + kUp, 10.0f * along, -10.0f * across), matte(0)).receives = false;
    stage.sun(kUp, 1);
    stage.settings = {.atlas = {.texelsPerMetre = 4}, .probeSpacingMetres = 0};
    stage.bake({});
    for (const float d : steps(-0.6f, 0.61f, 0.05f)) {
        Bounds<vec2> range;
        for (const float s : steps(-2, 2, 0.07f)) range.add(vec2(stage.lux(s * along + d * across, kUp).g));
        EXPECT_LT(range.size().x, 0.1f) << d;
        EXPECT_TRUE(std::abs(d) < 0.26f || range.high.x < 0.1f || range.low.x > 0.9f) << d;
    }
}

TEST_F(Levels, ThePoolOfLightUnderASmallEmitterIsNotMottled) {
    constexpr float kHeight = 0.1f;
    stage.put(shapes::floor(0.5f), matte(0));
    stage.put(shapes::sphere({0, kHeight, 0}, 0.02f, 16), matte(0, 1000)).receives = false;
    stage.settings.atlas.texelsPerMetre = 100;
    stage.settings.probeSpacingMetres = 0.0f;
    stage.bake({});
    // The light falls as the cube of the distance, so this is the same everywhere.
    std::vector<double> products;
    for (const float x : steps(-0.3f, 0.3f, 0.01f)) {
        for (const float z : steps(0.1f, 0.3f, 0.01f))
            products.push_back(stage.lux({x, 0, z}, kUp).g * std::pow(glm::length(vec3(x, kHeight, z)), 3));
    }
    const double count = double(products.size()), mean = std::accumulate(products.begin(), products.end(), 0.0) / count;
    double squares = 0;
    for (const double product : products) squares += (product / mean - 1) * (product / mean - 1);
    EXPECT_LT(std::sqrt(squares / count), 0.012);
}

TEST_F(Levels, TheUnitDoesNotMatter) {
    for (const double scale : {0.001, 0.01, 1.0, 100.0, 1000.0}) {
        Stage scaled(Device::Cpu, movedBy(dvec3(0), dvec3(scale)));
        scaled.put(shapes::join({shapes::floor(10), shapes::box(kUp, {0.25f, 0.01f, 0.25f})}), matte(0));
        scaled.sun(kUp, 1);
        scaled.settings.quality = Quality::Draft;
        scaled.bake({});
        EXPECT_TRUE(isNear(scaled.lux({0.21f, 0, 0}, kUp), 0, 0, 0.01f)) << scale;
        EXPECT_TRUE(isNear(scaled.lux({0.29f, 0, 0}, kUp), 1, 0.01f)) << scale;
    }
}

TEST_F(Levels, ALampShinesThroughItsFittingButNotItsCupboard) {
    const Mesh bulb = shapes::sphere(kUp, 0.04f, 12), globe = shapes::sphere({0, 1.03f, 0}, 0.2f, 12);
    const auto luxUnder = [&](const std::vector<Mesh>& meshes, bool tagged = false) {
        stage.scene = {};
        stage.put(shapes::floor(1), matte(0));
        for (const Mesh& mesh : meshes) stage.put(mesh, doubleSided(matte(0))).name = "fitting";
        stage.lamp(kUp, 10);
        bakeByConvention([&](const Instance&) { return tagged; });
        return stage.lux(vec3(0), kUp);
    };
    EXPECT_TRUE(isNear(luxUnder({bulb, globe}), 10, 0.03f));
    EXPECT_THAT(stage.scene.assumptions, testing::ElementsAre(HasSubstr("shines through: 'fitting'")));
    EXPECT_TRUE(
        isNear(luxUnder({shapes::join({bulb, shapes::rod({0, 1.05f, 0}, {0, 3, 0}, 0.01f, 0.01f, 4)})}), 10, 0.03f));
    EXPECT_EQ(luxUnder({bulb}, true), vec3(0));
    EXPECT_EQ(luxUnder({shapes::box(kUp, vec3(0.4f))}), vec3(0));
    EXPECT_EQ(luxUnder({shapes::insideOut(shapes::box(kUp, vec3(0.12f)))}), vec3(0));
    EXPECT_THAT(stage.scene.assumptions, testing::IsEmpty());
}

TEST_F(Levels, AWallBesideABulbIsNoPartOfItsFitting) {
    const Mesh bulb = shapes::sphere({-0.1f, 1, 0}, 0.04f, 12), wall = shapes::box({0.02f, 1, 0}, {0.02f, 3, 3});
    for (const std::vector<Mesh>& meshes : {std::vector{bulb, wall}, {shapes::join({bulb, wall})}}) {
        stage.scene = {};
        stage.put(shapes::floor(1), matte(0));
        for (const Mesh& mesh : meshes) stage.put(mesh, matte(0));
        stage.put(shapes::box({-0.1f, 1, 0.2f}, vec3(0.03f)), matte(0));
        stage.lamp({-0.1f, 1, 0}, 10);
        bakeByConvention();
        EXPECT_GT(stage.lux({-0.5f, 0, 0}, kUp).g, 7);
        EXPECT_EQ(stage.lux({0.8f, 0, 0}, kUp), vec3(0));
        EXPECT_TRUE(stage.scene.instances.back().casts);
    }
}

TEST_F(Levels, EveryOneOfManyCubiclesHoldsItsLight) {
    stage.put(shapes::floor(10), matte(0));
    for (int i = 0; i <= 20; ++i) {
        const float at = float(i) - 9.987f;
        stage.put(shapes::box({at, 0.5f, 0}, {0.005f, 0.6f, 10}), matte(0)).receives = false;
        stage.put(shapes::box({0, 0.5f, at}, {10, 0.6f, 0.005f}), matte(0)).receives = false;
    }
    std::vector<vec3> roofed;
    for (int i = 0; i < 100; ++i) {
        const ivec3 cell(i % 10, 0, i / 10);
        roofed.push_back(vec3(2 * cell) - vec3(9.487f, 0, 9.487f));
        stage.put(shapes::box(roofed.back() + kUp, {0.5f, 0.01f, 0.5f}), matte(0)).receives = false;
    }
    stage.sun(kUp, 10);
    stage.settings.atlas.texelsPerMetre = 6;
    stage.settings.probeSpacingMetres = 0.0f;
    stage.bake({});
    for (const vec3 middle : roofed) EXPECT_EQ(stage.lux(middle + vec3(0.49f, 0, 0.49f), kUp), vec3(0));
}

TEST_F(Levels, ABackdropCastsNothingButAnUnlitRoomDoes) {
    Material unlit = matte(0.5f);
    unlit.unlit = true;
    for (const auto& [shell, lux] :
         {std::pair(shapes::sphere(vec3(0), 500, 12), 100.0f), {shapes::box(kUp, {3, 1.5f, 3}), 0.0f}}) {
        stage.scene = {};
        stage.put(shapes::insideOut(shell), unlit);
        stage.put(shapes::floor(2), matte(0));
        stage.sun(kUp, 100);
        bakeByConvention();
        EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), lux, 0.01f));
        EXPECT_EQ(stage.scene.instances[0].receives, lux == 0);
    }
}

TEST_F(Levels, ALineThatFloatsOverACoarseFloorLeavesNoSmudge) {
    stage.put(shapes::floor(4), matte(0));
    stage.put(shapes::quad({0, 0.025f, 0}, {3, 0, 0.4f}, {0, 0, -0.025f}), matte(0));
    stage.scene.sky.radianceNits = vec3(1);
    stage.settings.atlas.texelsPerMetre = 4;
    stage.bake({});
    for (const float x : steps(-2.5f, 2.5f, 0.05f))
        ASSERT_TRUE(isNear(stage.lux({x, 0, x * 0.4f / 3 + 0.12f}, kUp), kPi, 0.025f)) << x;
}

TEST_F(Levels, ADecalDoesNotShadeItsFloorButACanopyDoes) {
    Material stain = matte(0);
    stain.alphaMode = AlphaMode::Blend;
    stain.baseColour.a = 0.5f;
    for (const auto& [height, lux] : {std::pair(0.001f, 10.0f), {0.3f, 5.0f}}) {
        stage.scene = {};
        stage.put(shapes::floor(2), matte(0));
        stage.put(shapes::floor(1, height * kUp), stain);
        stage.sun(kUp, 10);
        bakeByConvention();
        EXPECT_TRUE(isNear(stage.lux({0, -0.1f, 0}, kUp), lux, 0.01f));
    }
}

}  // namespace
}  // namespace kiln::test
