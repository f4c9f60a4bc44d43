// Scenes whose irradiance is known exactly.
#include "support/on_every_device.hpp"

namespace kiln::test {
namespace {

using ClosedForm = OnEveryDevice;
KILN_ON_EVERY_DEVICE(ClosedForm);

void expectGlowingRoom(Stage& stage, float albedo, float lux) {
    stage.put(shapes::insideOut(shapes::box(vec3(0), vec3(1))), matte(albedo, 1));
    stage.bake(24);
    for (const vec3 axis : kAxes) EXPECT_TRUE(isNear(stage.lux(axis, -axis), lux, 0.04f));
}

TEST_P(ClosedForm, UniformSkyGivesPi) {
    stage.put(shapes::floor(1), matte(0.5f));
    stage.scene.sky.radianceNits = {1, 2, 3};
    stage.bake(16);
    for (const float x : {0.0f, 0.5f, 1.0f})
        EXPECT_TRUE(isNear(stage.lux({x, 0, -x}, kUp), kPi * vec3(1, 2, 3), 0.001f));
}

TEST_P(ClosedForm, SunsFollowTheCosineAndAdd) {
    stage.put(shapes::floor(1), matte(0.5f));
    stage.sun({std::sqrt(3.0f), 1, 0}, 100'000);
    stage.sun(kUp, 20'000).radius = 5;
    stage.sun(kDown, 1e6f);
    stage.bake(16);
    EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), 70'000, 0.005f));
}

TEST_P(ClosedForm, LampFollowsTheInverseSquareAndItsRange) {
    stage.put(shapes::floor(2), matte(0.5f));
    stage.lamp({0.3f, 1, -0.2f}, 1).rangeMetres = 1.8f;
    stage.bake(48);
    for (const float r : {0.0f, 0.5f, 1.0f, 1.6f}) {
        const float squared = 1 + r * r, window = std::max(0.0f, 1 - std::pow(squared / (1.8f * 1.8f), 2.0f));
        EXPECT_TRUE(isNear(stage.lux({0.3f + r, 0, -0.2f}, kUp), window * std::pow(squared, -1.5f), 0.02f, 0.001f))
            << r;
    }
}

TEST_P(ClosedForm, SpotFollowsItsCone) {
    stage.put(shapes::floor(1.2f), matte(0.5f));
    Light& spot = stage.lamp(kUp, 1);
    spot.type = LightType::Spot;
    spot.innerConeRadians = 0.3f;
    spot.outerConeRadians = 0.7f;
    stage.bake(64);
    for (const float angle : {0.0f, 0.25f, 0.5f, 0.8f}) {
        const float cone =
            std::clamp((std::cos(angle) - std::cos(0.7f)) / (std::cos(0.3f) - std::cos(0.7f)), 0.0f, 1.0f);
        EXPECT_TRUE(isNear(stage.lux({std::tan(angle), 0, 0}, kUp), cone * cone * std::pow(std::cos(angle), 3.0f),
                           0.02f, 0.005f));
    }
}

TEST_P(ClosedForm, LiveLightIsLeftOut) {
    stage.put(shapes::floor(1), matte(0.5f));
    stage.sun(kUp, 2);
    stage.sun(kUp, 5).mode = LightMode::Live;
    stage.bake(8);
    EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), 2, 0.001f));
}

TEST_P(ClosedForm, GlowingRoomWithoutBounces) {
    stage.settings.bounces = 0;
    expectGlowingRoom(stage, 0.5f, kPi);
}

TEST_P(ClosedForm, GlowingRoomWithTwoBounces) {
    stage.settings.bounces = 2;
    expectGlowingRoom(stage, 0.5f, 1.75f * kPi);
}

TEST_P(ClosedForm, GlowingRoomConverges) { expectGlowingRoom(stage, 0.8f, 5 * kPi); }

TEST_P(ClosedForm, GlowingRoomConvergesByReferencePaths) {
    stage.settings.reference = true;
    stage.settings.samples = 512;
    expectGlowingRoom(stage, 0.5f, 2 * kPi);
}

TEST_P(ClosedForm, WhiteIsCappedSoThatARoomConverges) {
    stage.settings.bounces = 1;
    expectGlowingRoom(stage, 1, 1.96f * kPi);
}

TEST_P(ClosedForm, EmitterShinesFromItsFrontUnlessDoubleSided) {
    for (const bool doubleSided : {false, true}) {
        Stage one(GetParam());
        Material glow = matte(0, 2500);
        glow.doubleSided = doubleSided;
        one.put(shapes::floor(0.5f), matte(0));
        one.put(shapes::floor(0.01f, kUp), glow);
        one.bake(16);
        EXPECT_TRUE(isNear(one.lux(vec3(0), kUp), doubleSided ? 1 : 0, 0.02f));
    }
}

TEST_P(ClosedForm, EmitterThatDoesNotCastStillShines) {
    stage.put(shapes::floor(0.2f), matte(0));
    Instance& panel = stage.put(shapes::insideOut(shapes::floor(1, kUp)), matte(0, 1));
    panel.casts = panel.receives = false;
    stage.settings.samples = 4096;
    stage.bake(8);
    const float formFactor = 4 / kPi * std::sqrt(0.5f) * std::atan(std::sqrt(0.5f));
    EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), kPi * formFactor, 0.02f));
}

TEST_P(ClosedForm, TextureAndVertexColourTintTheBounce) {
    Material tinted = matte(1);
    tinted.baseColourTexture = textureOf(Image<Rgba8>(2, 2, Rgba8(231, 124, 89, 255)));
    Mesh ground = shapes::floor(100);
    ground.colours.assign(4, vec4(1, 1, 0.5f, 1));
    stage.put(ground, tinted).receives = false;
    stage.put(shapes::insideOut(shapes::floor(1, kUp)), matte(0)).casts = false;
    stage.sun(kUp, 1);
    stage.bake(8);
    EXPECT_TRUE(isNear(stage.lux(kUp, kDown), vec3(0.799f, 0.202f, 0.05f), 0.02f));
}

TEST_P(ClosedForm, MirroredAndScaledInstancesHaveTheirOwnLight) {
    stage.put(shapes::floor(0.5f), matte(0.5f));
    stage.putAgain(movedBy({1, 0, 0}, {-1, 1, 1}));
    stage.putAgain(movedBy({2.5, 0, 0}, {2, -1, -1})).receives = false;
    stage.lamp(kUp, 1);
    stage.bake(32);
    for (const float x : {0.0f, 0.75f, 1.25f})
        EXPECT_TRUE(isNear(stage.lux({x, 0, 0}, kUp), std::pow(1 + x * x, -1.5f), 0.02f));
}

TEST_P(ClosedForm, SkyPictureLiesTheRightWayRound) {
    const vec3 bright = glm::normalize(vec3(1, 2, -3));
    stage.put(shapes::box(vec3(0), vec3(1)), matte(0));
    stage.skyPicture(64, [&](vec3 direction) { return glm::dot(direction, bright) > 0 ? 1.0f : 0.0f; });
    stage.bake(24);
    for (const vec3 axis : kAxes)
        EXPECT_TRUE(isNear(stage.lux(axis, axis), kPi * (1 + glm::dot(axis, bright)) / 2, 0.03f, 0.03f));
}

TEST_P(ClosedForm, CutoutsCastTheirShapeAndGlassPassesItsShare) {
    Image<Rgba8> half(2, 1);
    half.at(1, 0).a = 255;
    Material cutout = matte(0), blended = matte(0), stained = matte({1, 0.5f, 0});
    cutout.alphaMode = AlphaMode::Mask;
    cutout.baseColourTexture = textureOf(half);
    blended.alphaMode = AlphaMode::Blend;
    blended.baseColour.a = 0.25f;
    stained.transmission = 1;
    stage.put(shapes::floor(4), matte(0));
    stage.put(shapes::floor(1, {-2.5f, 1, 0}), cutout).receives = false;
    stage.put(shapes::floor(1, {0, 1, 0}), blended).receives = false;
    stage.putAgain(movedBy({1, 1, 0})).receives = false;
    stage.put(shapes::floor(1, {0, 1, 2.5f}), stained).receives = false;
    stage.sun(kUp, 1);
    // Even texels, so that none in the middle of a shadow reaches its edge.
    stage.settings.atlas.texelsPerMetre = 6;
    stage.bake({});
    for (const auto& [x, lux] : {std::pair(-3.0f, 1.0f), {-2.0f, 0.0f}, {-0.5f, 0.75f}, {0.5f, 0.5625f}}) {
        EXPECT_TRUE(isNear(stage.lux({x, 0, 0}, kUp), lux, 0.005f)) << x;
    }
    EXPECT_TRUE(isNear(stage.lux({0, 0, 2.5f}, kUp), vec3(1, 0.5f, 0), 0.005f, 1e-5f));
}

TEST_P(ClosedForm, BlendedPaneReflectsAndPassesTheSky) {
    Material pane = matte(0.8f);
    pane.alphaMode = AlphaMode::Blend;
    pane.baseColour.a = 0.5f;
    stage.put(shapes::floor(0.1f), matte(0)).casts = false;
    stage.put(shapes::floor(1000, kUp), pane).receives = false;
    stage.scene.sky.radianceNits = vec3(1);
    stage.settings.samples = 4096;
    stage.bake(4);
    EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), kPi * (0.5f + 0.5f * 0.8f), 0.01f));
}

TEST_P(ClosedForm, ALeafCardThatKeepsItsTrianglesGetsTheMeanOfBothSides) {
    Material leaf = matte(0.5f);
    leaf.alphaMode = AlphaMode::Mask;
    leaf.doubleSided = true;
    stage.put(shapes::floor(1), leaf);
    stage.sun(kUp, 1);
    stage.sun(kDown, 3);
    stage.settings.atlas.keepTriangles = true;
    stage.bake(8);
    EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), 2, 0.001f));
}

TEST_P(ClosedForm, ScaleAndPlaceDoNotMatter) {
    for (const dmat4& worldFromStage :
         {movedBy({5000, -300, 4000}), movedBy(dvec3(0), dvec3(100)), movedBy(dvec3(0), dvec3(0.001))}) {
        Stage moved(GetParam(), worldFromStage);
        moved.settings.bounces = 2;
        expectGlowingRoom(moved, 0.5f, 1.75f * kPi);
    }
}

}  // namespace
}  // namespace kiln::test
