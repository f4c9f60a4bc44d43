// Live shadows, read from pixels.
#include "kiln/kernel/sway.h"
#include "support/drawing.hpp"
#include "toy_engine.hpp"

namespace kiln::test {
namespace {

// A white floor under a sun from straight above, which shows 1.
class GpuDrawingShadows : public GpuDrawing {
protected:
    GpuDrawingShadows() {
        stage.put(shapes::floor(2), chalk(vec3(1)));
        stage.sun(kUp, kPi);
    }

    static Caster unseen(Mesh mesh) {
        return {.id = {9}, .mesh = std::make_shared<const Mesh>(std::move(mesh)), .drawn = false};
    }
    bool isShaded(float x, float z = 0) const {
        const float nits = nitsAt({x, 0, z}).g;
        EXPECT_TRUE(nits < 0.01f || nits > 0.2f) << nits;
        return nits < 0.01f;
    }
};

TEST_F(GpuDrawingShadows, ALeafCardCastsTheLeafUnderEveryKindOfLight) {
    Image<Rgba8> leaf(2, 1, Rgba8(0));
    leaf.at(0, 0) = Rgba8(255);
    Mesh card = shapes::floor(0.5f, kUp);
    for (size_t v = 0; v < card.positions.size(); ++v) card.uvSets[0][v] = vec2(card.positions[v].x + 0.5f);
    stage.put(card, {.baseColourTexture = textureOf(leaf), .alphaMode = AlphaMode::Mask}).drawn = false;
    for (const LightType type : {LightType::Sun, LightType::Point, LightType::Spot}) {
        stage.scene.lights = {{.type = type, .position = {0, 3, 0}, .intensity = vec3(30)}};
        draw();
        EXPECT_TRUE(isShaded(-0.3f));
        EXPECT_FALSE(isShaded(0.3f));
        EXPECT_FALSE(isShaded(-1));
    }
}

TEST_F(GpuDrawingShadows, CastingAndBeingDrawnAreIndependent) {
    stage.put(shapes::floor(0.4f, {-1, 1, -1}), chalk(vec3(0.5f))).drawn = false;
    stage.put(shapes::floor(0.4f, {-1, 1, 1}), chalk(vec3(0.5f))).casts = false;
    stage.put(shapes::floor(0.2f, {-1, 1, 0}), {.alphaMode = AlphaMode::Blend});
    stage.scene.lights[0].direction = glm::normalize(vec3(2, -1, 0));
    draw();
    EXPECT_TRUE(isShaded(1, -1));
    EXPECT_FALSE(isShaded(1, 1));
    EXPECT_FALSE(isShaded(1, 0)) << "blended surfaces write no depth";
    EXPECT_TRUE(isNear(nitsAt({-1, 0, 1}), 0.5f * nitsAt({-1, 0, -1}), 0.01f));
}

TEST_F(GpuDrawingShadows, ASwayingCrownsShadowMovesWithIt) {
    Caster crown = unseen(shapes::floor(0.15f, {0, 3, 0}));
    const BatchCopy one;
    for (const double seconds : {1.0, 3.0}) {
        const Wind wind{{20, 0, 0}, 1, seconds};
        const float x = kernel::sway({0, 3, 0}, kernel::leanIn(wind.metresPerSecond), 1, float(seconds), 0).x;
        crown.drawn = false;
        draw([&](CasterSink& sink) { sink.windBent(crown, {&one, 1}, wind); });
        EXPECT_TRUE(isShaded(x));
        EXPECT_FALSE(isShaded(x - 0.4f) || isShaded(x + 0.4f));
        crown.drawn = true;
        draw([&](CasterSink& sink) { sink.windBent(crown, {&one, 1}, wind); });
        EXPECT_FALSE(isShaded(x)) << "the crown hides its own shadow";
    }
}

TEST_F(GpuDrawingShadows, ASkinnedAndMorphedCastersShadowFollowsItsPose) {
    Mesh limb = shapes::floor(0.2f, kUp);
    limb.joints.assign(4, {0, 1, 0, 0});
    limb.weights.assign(4, {0.2f, 0.2f, 0, 0});
    limb.morphTargets = {{std::vector(4, vec3(0, 0, 2))}};
    const Caster caster = unseen(limb);
    for (const float x : {-1.0f, 1.0f}) {
        const std::array palette{mat4(1), mat4(movedBy({2 * x, 0, 0}))};
        const std::array weights{0.5f * x};
        draw([&](CasterSink& sink) { sink.deformed(caster, {palette, weights}); });
        EXPECT_TRUE(isShaded(x, x));
        EXPECT_FALSE(isShaded(-x, -x) || isShaded(0));
        EXPECT_GT(renderer().counts().movingMapsDrawn, 0u);
    }
}

TEST_F(GpuDrawingShadows, StillCastersAreKeptUntilSomethingChanges) {
    stage.scene.lights = {{.position = {0, 3, 0}, .intensity = vec3(30)}};
    stage.put(shapes::floor(0.2f, {-0.6f, 1, 0}), {}).drawn = false;
    Caster mover = unseen(shapes::floor(0.2f, {0.6f, 1, 0}));
    mover.still = false;
    const auto mapsDrawn = [&] {
        draw([&](CasterSink& sink) { sink.rigid(mover); });
        return std::pair(renderer().counts().stillMapsDrawn, renderer().counts().movingMapsDrawn);
    };
    EXPECT_EQ(mapsDrawn(), std::pair(6u, 1u));
    mover.worldFromMesh = movedBy({0, 0, 0.6});
    EXPECT_EQ(mapsDrawn(), std::pair(0u, 1u));
    EXPECT_TRUE(isShaded(-0.9f) && isShaded(0.9f, 0.9f) && !isShaded(0.9f));
    stage.scene.instances.back().worldFromMesh = movedBy({0, 0, 0.6});
    EXPECT_EQ(mapsDrawn(), std::pair(6u, 1u));
    EXPECT_FALSE(isShaded(-0.9f));
}

TEST_F(GpuDrawingShadows, AMixedLightTakesItsMaskAndWhatMovesOnTop) {
    stage.scene.lights[0].mode = LightMode::Mixed;
    stage.put(shapes::floor(0.4f, {-1, 1, 0}), chalk(vec3(0))).drawn = false;
    Instance& mover = stage.put(shapes::floor(0.4f, {1, 1, 0}), {});
    mover.still = mover.drawn = false;
    bakeAndDraw();
    stage.scene.instances[1].casts = false;
    draw();
    EXPECT_TRUE(isShaded(-1) && isShaded(1));
    EXPECT_TRUE(isNear(nitsAt(vec3(0)), 1, 0.01f));
}

TEST_F(GpuDrawingShadows, CascadesLeaveNoAcneNearOrFarOrFarFromTheOrigin) {
    const dvec3 far(5000, 0, -7000);
    stage.scene.instances.clear();
    stage.put(shapes::floor(100), chalk(vec3(1)), movedBy(far));
    stage.scene.lights[0].direction = glm::normalize(vec3(3, -1, 2));
    frame.camera = {};
    frame.camera.lookAt(far + dvec3(0, 2, 0), far + dvec3(9, 0, 3));
    draw();
    int ground = 0;
    for (const vec4 pixel : picture.linear.pixels) {
        if (pixel.a < 1) continue;
        ASSERT_NEAR(pixel.g, -stage.scene.lights[0].direction.y, 0.003);
        ++ground;
    }
    EXPECT_GT(ground, 2000);
}

TEST(GpuDrawingOnAHost, SpreadsLampFacesOverFrames) {
    ToyEngine engine;
    const auto renderer = Renderer::createOn(engine.device(), {.lampMapSide = 32, .lampFacesPerFrame = 5}).value();
    Stage stage;
    stage.put(shapes::floor(1), {}).drawn = false;
    for (const float x : {0.0f, 1.0f}) stage.lamp({x, 1, 0}, 1);
    const auto facesDrawn = [&] {
        const Status recorded = renderer->record(engine.beginFrame(), {.size = {8, 8}, .lights = stage.scene.lights},
                                                 [&](CasterSink& sink) { enumerateCasters(stage.scene, sink); });
        engine.endFrame();
        EXPECT_TRUE(recorded);
        return renderer->counts().stillMapsDrawn;
    };
    for (const uint32_t faces : {5, 5, 2, 0}) {
        EXPECT_EQ(facesDrawn(), faces);
        EXPECT_EQ(renderer->counts().settled, faces < 5);
    }
    for (Light& lamp : stage.scene.lights) lamp.position.z += 0.1;
    EXPECT_EQ(facesDrawn(), 5u);
    EXPECT_EQ(renderer->counts().reflectionsCaptured, 1u) << "moving lamps do not starve the reflections";
    stage.lamp({2, 1, 0}, 1);
    EXPECT_EQ(facesDrawn(), 5u + 12) << "lamps that were lit stay lit when the maps grow";
    stage.scene.lights[0].intensity = vec3(0);
    EXPECT_EQ(facesDrawn(), 12u) << "no lamp takes on another's map";
}

}  // namespace
}  // namespace kiln::test
