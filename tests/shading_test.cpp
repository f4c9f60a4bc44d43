// What the renderer's pixels show of materials and of light, baked and live.
#include <gmock/gmock.h>

#include "support/drawing.hpp"

namespace kiln::test {
namespace {

TEST_F(GpuDrawing, AlbedoOfAHalfUnderASkyOfOneShowsAHalf) {
    stage.put(shapes::floor(1.5f), matte(0.5f));
    stage.scene.sky.radianceNits = vec3(1);
    draw();
    EXPECT_TRUE(isNear(nitsAt(vec3(0)), 0.5f, 0.03f));
    EXPECT_TRUE(isNear(nitsAt({1.8f, 0, 0}), 1, 0.002f));
    bakeAndDraw();
    EXPECT_TRUE(isNear(nitsAt(vec3(0)), 0.5f, 0.03f));
}

TEST_F(GpuDrawing, ALightIsAsBrightLiveAsBakedOrMixed) {
    stage.put(shapes::floor(2), matte(0.5f));
    stage.sun({1, 2, 0}, 2);
    stage.lamp({0.5f, 1.5f, 0}, 3).rangeMetres = 4;
    stage.lamp({0, 2, 0.3f}, 5).type = LightType::Spot;
    stage.lamp({0, 2, 0}, 5).profile = std::make_shared<LightProfile>(LightProfile{{0, 90}, {0}, {1, 0.2f}});
    for (const Light& each : std::exchange(stage.scene.lights, {})) {
        const auto nitsWith = [&](LightMode mode) {
            stage.scene.lights = {each};
            stage.scene.lights[0].mode = mode;
            bakeAndDraw();
            return nitsAt({-0.4f, 0, 0.7f});
        };
        const vec3 baked = nitsWith(LightMode::Baked);
        EXPECT_TRUE(isNear(baked, stage.lux({-0.4f, 0, 0.7f}, kUp) * (0.5f / kPi), 0.03f));
        EXPECT_TRUE(isNear(nitsWith(LightMode::Live), baked, 0.03f));
        EXPECT_TRUE(isNear(nitsWith(LightMode::Mixed), baked, 0.03f));
    }
}

TEST_F(GpuDrawing, EdgesOfTrianglesReadTheirOwnChartsInPerspective) {
    stage.put(shapes::grid(24, 24, [](float s, float t) { return std::pair(vec3(4 * s - 2, 0, 2 - 4 * t), kUp); }),
              chalk(vec3(1)));
    stage.put(shapes::floor(2, {9, 0, 0}), chalk(vec3(1))).drawn = false;
    stage.put(shapes::floor(2.3f, {0, 2, 0}), {}).drawn = false;
    stage.sun(kUp, 100);
    stage.settings.bounces = 0;
    frame.camera = {};
    frame.camera.lookAt({0, 0.1, 2}, dvec3(0));
    bakeAndDraw();
    for (const vec4 pixel : picture.linear.pixels) ASSERT_EQ(pixel.g, 0);
}

TEST_F(GpuDrawing, WhatMovesTakesTheProbesAndNoLightTwice) {
    stage.put(shapes::floor(2), chalk({0.8f, 0.2f, 0.1f}));
    stage.put(shapes::box({0.1f, 0.5f, 0}, {0.025f, 1, 2.5f}), chalk(vec3(0)));
    stage.put(shapes::floor(2, {0, 0.4f, 0}), chalk(vec3(1))).still = false;
    stage.lamp({-1, 1.2f, 0}, 2);
    stage.settings = {.samples = 16, .probeSpacingMetres = 1};
    bakeAndDraw();
    for (const float x : {-1.5f, -0.3f, 0.3f})
        EXPECT_TRUE(isNear(nitsAt({x, 0, 0.6f}), stage.probeLux({x, 0.42f, 0.6f}, kUp) / kPi, 0.02f, 1e-3f));
    EXPECT_LT(nitsAt({0.3f, 0, 0.6f}).r, 0.01f * nitsAt({-0.3f, 0, 0.6f}).r);
}

TEST_F(GpuDrawing, NormalMapsRespondLiveAndBakedWithOrWithoutTangents) {
    Material bumpy = chalk(vec3(1));
    bumpy.normalTexture = textureOf({1, 1, Rgba8(185, 166, 235, 255)});
    const vec3 towards = glm::normalize(vec3(1, 2, -1)), normal = glm::normalize(vec3(57.5f, 107.5f, -38.5f));
    Mesh floor = shapes::floor(2);
    for (size_t v = 0; v < floor.positions.size(); ++v)
        floor.uvSets[0][v] = {floor.positions[v].x, floor.positions[v].z};
    stage.sun(towards, kPi);
    for (const size_t tangents : {0, 4}) {
        floor.tangents.assign(tangents, {1, 0, 0, 1});
        stage.scene.instances.clear();
        stage.put(floor, bumpy);
        draw();
        EXPECT_TRUE(isNear(nitsAt(vec3(0)), glm::dot(normal, towards), 0.01f)) << tangents;
    }
    stage.settings.directional = true;
    bakeAndDraw();
    EXPECT_TRUE(isNear(nitsAt(vec3(0)), glm::dot(normal, towards), 0.02f));
}

TEST_F(GpuDrawing, UnlitGlowingTintedAndMirroredThingsShowTheirColours) {
    stage.put(shapes::floor(0.4f, {-1, 0, -1}), {.baseColour = {0.2f, 0.4f, 0.6f, 1}, .unlit = true});
    stage.put(shapes::floor(0.4f, {1, 0, 1}), matte(0, 3), movedBy(dvec3(0), {1, 1, -1}));
    stage.put(shapes::insideOut(shapes::floor(0.4f)), matte(0, 3));
    const std::array copies{BatchCopy{mat4(movedBy({0, 0, 2})), {1, 0.5f, 0, 1}}, BatchCopy{mat4(movedBy({2, 0, 2}))}};
    frame.exposure = 0.25f;
    draw([&](CasterSink& sink) { sink.instanced(stage.scene.instances[0], copies); });
    EXPECT_TRUE(isNear(nitsAt({-1, 0, -1}), {0.2f, 0.4f, 0.6f}, 0.002f));
    EXPECT_TRUE(isNear(nitsAt({-1, 0, 1}), {0.2f, 0.2f, 0}, 0.002f));
    EXPECT_TRUE(isNear(nitsAt({1, 0, -1}), 3, 0.002f));
    EXPECT_EQ(nitsAt(vec3(0)), vec3(0)) << "a back face is not drawn";
    EXPECT_EQ(picture.display.at(48, 16), Rgba8(225, 225, 225, 255));
}

TEST_F(GpuDrawing, TheSkyPictureLiesAsInABakeAndEdgesAreSmoothed) {
    stage.skyPicture(32, [](vec3 d) { return 2 + d.x + 0.5f * d.z; });
    stage.put(shapes::quad({0, 0, -2}, {0.3f, 0.2f, 0}, {-0.2f, 0.3f, 0}), chalk(vec3(0)));
    frame.camera = {};
    draw();
    EXPECT_TRUE(isNear(nitsAt({0.4f, 0, -1}), 2 + (0.4f - 0.5f) / std::sqrt(1.16f), 0.01f));
    EXPECT_GT(std::ranges::count_if(picture.linear.pixels, [](vec4 p) { return p.a > 0 && p.a < 1; }), 20);
}

TEST_F(GpuDrawing, AShinyFloorReflectsItsRoomInTheRightPlace) {
    stage.put(shapes::floor(2), {.metallic = 1, .roughness = 0});
    stage.put(shapes::quad({-1, 1, -2}, {1, 0, 0}, kUp), {.baseColour = {1, 0, 0, 1}, .unlit = true});
    stage.put(shapes::quad({1, 1, -2}, {1, 0, 0}, kUp), {.baseColour = {0, 0, 1, 1}, .unlit = true});
    frame.camera = {};
    frame.camera.lookAt({1.5, 1, 1.5}, {0, -0.8, -2});
    draw();
    EXPECT_TRUE(isNear(nitsAt({-0.3f, -0.8f, -2}), {1, 0, 0}, 0.03f, 0.02f));
    EXPECT_TRUE(isNear(nitsAt({0.3f, -0.8f, -2}), {0, 0, 1}, 0.03f, 0.02f));
    EXPECT_EQ(renderer().counts().reflectionsCaptured, 1u);
    draw();
    EXPECT_EQ(renderer().counts().reflectionsCaptured, 0u);
}

TEST_F(GpuDrawing, AMirrorShowsMaterialsFromOneEnumeration) {
    Material painted{.baseColourTexture = textureOf({1, 1, Rgba8(255, 0, 255, 255)}), .unlit = true};
    stage.put(shapes::floor(2), {.metallic = 1, .roughness = 0, .mirror = true});
    stage.put(shapes::box({0, 1, -1}, vec3(0.3f)), painted).still = false;
    stage.put(shapes::box({0, -0.3f, 0.5f}, {3, 0.1f, 3}), matte(0, 5)).still = false;
    stage.sun(kUp, 1);
    stage.lamp({1, 1, 1}, 1);
    frame.camera = {};
    frame.camera.lookAt({0, 1, 3}, {0, -0.5, -1});
    draw();
    EXPECT_TRUE(isNear(nitsAt({0, -1, -0.7f}), {1, 0, 1}, 0.02f, 0.01f));
    EXPECT_TRUE(isNear(nitsAt({-0.8f, -1, -0.7f}), 0, 0, 0.01f)) << "what is behind the mirror is not in it";
    EXPECT_EQ(enumerations, 1);
    EXPECT_GT(renderer().passTimes().mirror, 0);
}

TEST_F(GpuDrawing, BlendedPanesGiveTheSameBytesInAnyOrder) {
    const auto pane = std::make_shared<const Mesh>(shapes::floor(1));
    const auto glass = [](vec3 colour) {
        return std::make_shared<const Material>(
            Material{.baseColour = vec4(colour, 0.5f), .alphaMode = AlphaMode::Blend, .unlit = true});
    };
    const auto a = glass({1, 0, 0}), b = glass({0, 1, 0}), c = glass({0, 0, 1});
    std::vector<Caster> panes;
    for (const auto& [material, place] : {std::pair(a, dvec3(0, 8, 0)),
                                          {a, {0, 0, 0}},
                                          {b, {0, 5, 0}},
                                          {b, {1.4, 3, 0}},
                                          {c, {1.4, 3, 0}},
                                          {c, {NAN, 0, 0}}})
        panes.push_back({{}, pane, movedBy(place), material});
    const auto drawPanes = [&] {
        draw([&](CasterSink& sink) { std::ranges::for_each(panes, [&](const Caster& each) { sink.rigid(each); }); });
    };
    drawPanes();
    EXPECT_TRUE(isNear(nitsAt({-0.5f, 0, 0}), {0.625f, 0.25f, 0}, 0.002f)) << "A at 10 m, B at 5, A at 2";
    const Picture first = picture;
    for (size_t shuffle = 0; shuffle < 12; ++shuffle) {
        std::swap(panes[shuffle % 6], panes[(shuffle * shuffle + 1) % 5]);
        renderer().releaseCasters();
        drawPanes();
        EXPECT_TRUE(picture.linear == first.linear && picture.display == first.display);
    }
}

TEST_F(GpuDrawing, GlassTintsWhatIsBehindItAndNeighboursShareADraw) {
    stage.put(shapes::floor(2), {.unlit = true});
    stage.put(shapes::floor(1, kUp), {.baseColour = {1, 0.5f, 0.25f, 1}, .transmission = 1, .specular = 0});
    const Caster pane{{},
                      std::make_shared<const Mesh>(shapes::floor(0.1f)),
                      movedBy({1.5, 3, 0}),
                      std::make_shared<const Material>(Material{.alphaMode = AlphaMode::Blend}),
                      false};
    std::vector<BatchCopy> copies(1);
    const auto drawsWith = [&] {
        draw([&](CasterSink& sink) { sink.instanced(pane, copies); });
        return renderer().counts().draws;
    };
    drawsWith();
    const uint32_t withOne = drawsWith();
    EXPECT_TRUE(isNear(nitsAt(vec3(0)), {1, 0.5f, 0.25f}, 0.002f));
    for (int i = 0; i < 50; ++i) copies.push_back({mat4(movedBy({i < 40 ? 0 : 9, 0.01 * i, 0}))});
    EXPECT_EQ(drawsWith(), withOne);
    EXPECT_EQ(renderer().counts().instancesInView, 2u + 41);
}

TEST_F(GpuDrawing, ExposureIsMeteredAtAnyBrightnessAndBadFramesAreRefused) {
    stage.put(shapes::floor(1), chalk(vec3(1)));
    const auto enumerate = [&](CasterSink& sink) { enumerateCasters(stage.scene, sink); };
    for (const float nits : {1e-3f, 2e5f}) {
        frame.sky.radianceNits = vec3(nits);
        EXPECT_NEAR(meterExposure(renderer(), frame, enumerate).value() * nits, 0.18, 0.004);
    }
    frame.exposure = 0;
    EXPECT_THAT(renderer().render(frame, enumerate).error().message, testing::HasSubstr("exposure"));
    frame.exposure = 1;
    stage.put({.name = "torn", .positions = {vec3(0)}, .indices = {0, 0, 7}}, {});
    EXPECT_THAT(renderer().render(frame, enumerate).error().message, testing::HasSubstr("mesh 'torn': index 7"));
}

}  // namespace
}  // namespace kiln::test
