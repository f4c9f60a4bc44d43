// What glossy surfaces show of baked light.
#include "support/drawing.hpp"
#include "support/rooms.hpp"

namespace kiln::test {
namespace {

class GpuDrawingReflections : public GpuDrawing {
protected:
    /// From under the ceiling of putTwoRooms.
    void lookDownOnBothRooms() {
        frame.camera.lookAt({0, 2, 0}, dvec3(0));
        frame.camera.orthographicHeight = 8;
        frame.size = {256, 256};
    }
};

TEST_F(GpuDrawingReflections, AFloorAndWhatMovesShowTheirOwnRoomUpToAWallOfNoThickness) {
    putTwoRooms(stage, false);
    for (const float x : {-0.3f, 0.3f}) stage.put(shapes::floor(0.2f, {x, 0.5f, 1}), steel(0.2f)).still = false;
    stage.scene.sky.radianceNits = vec3(20);
    lookDownOnBothRooms();
    bakeAndDraw(128);
    for (const float x : {-3.0f, -0.3f, -0.05f, 0.05f, 0.3f, 3.0f})
        EXPECT_TRUE(isNear(nitsAt({x, 0, -1}), x < 0 ? kRed : kGreen, 0.05f, 0.01f)) << x;
    // These are dimmed to the light probes' irradiance, which is only approximate.
    for (const float x : {-0.3f, 0.3f})
        EXPECT_TRUE(isNear(nitsAt({x, 0, 1}), x < 0 ? kRed : kGreen, 0.1f, 0.002f)) << x;
}

TEST_F(GpuDrawingReflections, AFloorShowsNoLineInADoorway) {
    putTwoRooms(stage, true);
    lookDownOnBothRooms();
    bakeAndDraw(128);
    EXPECT_TRUE(isNear(nitsAt({-2, 0, 0}), kRed, 0.05f, 0.02f));
    EXPECT_TRUE(isNear(nitsAt({2, 0, 0}), kGreen, 0.05f, 0.02f));
    for (const float x : steps(-2, 2, 1.0f / 32))
        EXPECT_TRUE(isNear(nitsAt({x + 1.0f / 32, 0, 0}), nitsAt({x, 0, 0}), 0, 0.1f)) << x;
}

TEST_F(GpuDrawingReflections, ARoomTakesNoOutdoorProbeThroughItsWindow) {
    stage.put(shapes::floor(2), steel(0.1f));
    stage.put(shapes::box({0, 2.05f, 0}, {2, 0.05f, 2}), chalk(vec3(0)));
    for (const float turns : {0.0f, 0.25f, 0.5f})
        stage.put(shapes::placed(shapes::box({0, 1, 2.05f}, {2, 1, 0.05f}), vec3(0), turns), chalk(vec3(0)));
    stage.scene.sky.radianceNits = vec3(1);
    stage.scene.reflectionMarkers = {{{-8, 1, 0}}};
    stage.settings = {.quality = Quality::Draft, .samples = 8};
    frame.camera.lookAt({0, 1.5, 0}, dvec3(0));
    bakeAndDraw();
    for (const float x : {-0.5f, 0.5f, 1.5f}) EXPECT_LT(nitsAt({x, 0, 0}).g, 0.02f) << x;
}

TEST_F(GpuDrawingReflections, ADarkCornerDoesNotShine) {
    stage.put(room({0, 1, 0}, {3, 1.01f, 3}), glowing(vec3(1)));
    stage.put(shapes::floor(2), steel(0.6f));
    stage.put(shapes::box({1, 0.2f, 0}, {0.9f, 0.05f, 0.9f}), chalk(vec3(0))).drawn = false;
    stage.settings = {.quality = Quality::Draft, .samples = 32};
    frame.camera.lookAt({0, 1.5, 0}, dvec3(0));
    bakeAndDraw(128);
    EXPECT_GT(nitsAt({-1.5f, 0, 0}).g, 0.7f);
    EXPECT_LT(nitsAt({1, 0, 0}).g, 0.05f);
}

TEST_F(GpuDrawingReflections, AHighlightIsTheSameBakedMixedOrLiveAndIsShadowed) {
    stage.put(shapes::floor(2), steel(0.5f));
    stage.put(shapes::floor(0.2f, {0.25f, 1, 0}), chalk(vec3(0))).drawn = false;
    stage.settings.samples = 16;
    stage.lamp({0, 2, 0}, 1);
    for (const LightMode mode : {LightMode::Baked, LightMode::Mixed, LightMode::Live}) {
        stage.scene.lights[0].mode = mode;
        bakeAndDraw();
        const vec3 point(-0.3f, 0, 0), way = vec3(0, 2, 0) - point;
        const float alphaSquared = std::pow(0.5f, 4.0f), cosHalf = glm::normalize(glm::normalize(way) + kUp).y;
        const float ggx = alphaSquared / (kPi * std::pow(cosHalf * cosHalf * (alphaSquared - 1) + 1, 2.0f));
        EXPECT_TRUE(isNear(nitsAt(point), ggx / (4 * glm::dot(way, way)), 0.08f)) << int(mode);
        EXPECT_TRUE(isNear(nitsAt({0.5f, 0, 0}), 0, 0, 0.01f)) << int(mode);
    }
}

TEST_F(GpuDrawingReflections, AFaceThatIsWoundAgainstItsNormalsIsNoMirror) {
    Mesh flipped = shapes::floor(2);
    std::ranges::reverse(flipped.indices);
    stage.put(flipped, {.baseColour = {0, 0, 0, 1}, .doubleSided = true, .roughness = 0.3f});
    stage.scene.sky.radianceNits = vec3(1);
    stage.settings.samples = 8;
    bakeAndDraw(16);
    EXPECT_TRUE(isNear(nitsAt(vec3(0)), 0.04f, 0.1f));
}

TEST_F(GpuDrawingReflections, FollowLightGroups) {
    Material walls = glowing(kRed);
    walls.group = "walls";
    stage.put(room({0, 1, 0}, {3, 1.01f, 3}), walls);
    stage.put(shapes::floor(2), steel(0.4f));
    stage.lamp({0, 1.9f, 0}, 0).intensity = kGreen;
    stage.scene.lights[0].group = "lamp";
    stage.settings = {.quality = Quality::Draft, .samples = 16};
    frame.camera.lookAt({0, 1.5, 0}, dvec3(0));
    bakeAndDraw();
    const vec3 full = nitsAt(vec3(0));
    ASSERT_GT(std::min(full.r, full.g), 0.2f);
    const std::array weights{GroupWeight{"walls", vec3(0.25f)}, GroupWeight{"lamp", vec3(0.5f)}};
    frame.groups = weights;
    draw();
    EXPECT_TRUE(isNear(nitsAt(vec3(0)), full * vec3(0.25f, 0.5f, 0), 0.03f, 1e-3f));
}

TEST_F(GpuDrawingReflections, AFlatPolishedSheetIsAMirrorWithNoTag) {
    stage.put(shapes::floor(2), {.metallic = 1, .roughness = 0});
    stage.put(shapes::box({0, 1, -1}, vec3(0.3f)), {.baseColour = {1, 0, 1, 1}, .unlit = true}).still = false;
    frame.camera = {};
    frame.camera.lookAt({0, 1, 3}, {0, -0.5, -1});
    draw();
    EXPECT_TRUE(isNear(nitsAt({0, -1, -0.7f}), {1, 0, 1}, 0.02f, 0.01f));
}

}  // namespace
}  // namespace kiln::test
