// Light groups, fire and glitter, by reading pixels.

#include "kiln/draw/viewpoint.hpp"
#include "kiln/effects/fire.hpp"
#include "kiln/effects/flame.hpp"
#include "kiln/effects/glitter.hpp"
#include "support/drawing.hpp"

namespace kiln::test {
namespace {

class GpuDrawingEffects : public GpuDrawing {
protected:
    void drawAt(double seconds) {
        frame.fires = stage.scene.fires;
        frame.wind.timeSeconds = seconds;
        draw();
    }

    Fire& light(FireKind kind, dvec3 foot) {
        return stage.scene.fires.emplace_back(makeFire(kind, uint32_t(stage.scene.fires.size()), foot));
    }

    // The share of the picture that is not black.
    double litShare() const {
        const std::vector<vec4>& pixels = picture.linear.pixels;
        return double(std::ranges::count_if(pixels, [](vec4 pixel) { return largest(pixel) > 0; })) /
               double(pixels.size());
    }

    // Black and unlit, so that only sparkles show.
    static Material sparkling(const Glitter& glitter) {
        return {.baseColour = {0, 0, 0, 1}, .specular = 0, .glitter = glitter};
    }
};

TEST_F(GpuDrawingEffects, GroupsWeighLightmapsProbesLiveLightsAndEmission) {
    stage.put(shapes::floor(0.9f, {-1, 0, 0}), chalk(vec3(0.5f)));
    stage.put(shapes::floor(0.4f, {0.5f, 0.2f, 0}), chalk(vec3(0.5f))).still = false;
    stage
        .put(shapes::floor(0.4f, {1.5f, 0, 0}),
             {.baseColour = {0, 0, 0, 1}, .emissionNits = vec3(0.4f), .group = "b", .specular = 0})
        .still = false;
    stage.sun(kUp, kPi).group = "a";
    stage.sun(kUp, kPi);
    Light& live = stage.sun(kUp, kPi);
    live.group = "b";
    live.mode = LightMode::Live;
    stage.settings = {.samples = 16, .bounces = 0, .probeSpacingMetres = 1};
    const std::array weights{GroupWeight{"a", {2, 0, 0.5f}}, GroupWeight{"b", vec3(0.5f)}};
    bakeAndDraw(16);
    EXPECT_TRUE(isNear(nitsAt({-1, 0, 0}), 1.5f, 0.01f));
    frame.groups = weights;
    draw();
    EXPECT_TRUE(isNear(nitsAt({-1, 0, 0}), {1.75f, 0.75f, 1}, 0.01f));
    EXPECT_TRUE(isNear(nitsAt({0.5f, 0.2f, 0}), {1.75f, 0.75f, 1}, 0.02f));
    EXPECT_TRUE(isNear(nitsAt({1.5f, 0, 0}), 0.2f, 0.01f));
}

// Two rooms with no roof, each with a torch, and a screen that hides part of the floor from it.
TEST_F(GpuDrawingEffects, BouncedFirelightFlickersWithItsOwnFire) {
    for (const float x : {-1.0f, 1.0f}) {
        stage.put(shapes::insideOut(shapes::box({x, 1, 0}, {0.95f, 1, 1.9f})), chalk(vec3(0.7f)));
        stage.put(shapes::box({x - 0.4f, 0.9f, 0}, {0.55f, 0.9f, 0.05f}), chalk(vec3(0.7f)));
        light(FireKind::Torch, {x - 0.6, 0.5, -1});
    }
    stage.put(shapes::floor(0.15f, {0.4f, 0.3f, 1.5f}), chalk(vec3(0.7f))).still = false;
    stage.settings = {.samples = 64, .probeSpacingMetres = 0.6f};
    bakeAndDraw();
    const std::array<vec3, 3> hidden{{{-1.6f, 0, 0.8f}, {0.4f, 0, 0.8f}, {0.4f, 0.3f, 1.5f}}};
    std::array<vec3, 3> mean{};
    std::ranges::transform(hidden, mean.begin(), [&](vec3 at) { return nitsAt(at); });
    ASSERT_GT(mean[0].r, 0.1);

    float furthestApart = 0;
    for (const float seconds : steps(0, 0.4f, 0.05f)) {
        drawAt(seconds);
        const auto gainOf = [&](size_t fire) { return brightnessOverMean(stage.scene.fires[fire], seconds); };
        for (size_t i = 0; i < hidden.size(); ++i)
            EXPECT_TRUE(isNear(nitsAt(hidden[i]), mean[i] * gainOf(std::min<size_t>(i, 1)), 0.01f)) << i;
        furthestApart =
            std::max(furthestApart, std::abs(nitsAt(hidden[0]).r / mean[0].r - nitsAt(hidden[1]).r / mean[1].r));
    }
    EXPECT_GT(furthestApart, 0.3);

    snuff(stage.scene.fires[0], 1);
    drawAt(3);
    EXPECT_LT(nitsAt(hidden[0]).r, 1e-3 * mean[0].r);
}

TEST_F(GpuDrawingEffects, AFireIsAsBrightLiveAsBakedAndNeverCountsTwice) {
    const vec3 open(1.2f, 0, 0), shaded(-1.2f, 0, 0);
    stage.put(shapes::floor(2), chalk(vec3(0.5f)));
    Instance& passerBy = stage.put(shapes::floor(0.15f, {-0.6f, 0.5f, 0}), chalk(vec3(0.5f)));
    passerBy.still = false;
    const Fire& fire = light(FireKind::Lantern, {0, 0.94, 0});
    const vec3 wanted = fire.intensity * (brightnessOverMean(fire, 2) * 0.5f / kPi / std::pow(1 + 1.2f * 1.2f, 1.5f));
    drawAt(2);
    EXPECT_TRUE(isNear(nitsAt(open), wanted, 0.02f));
    EXPECT_EQ(nitsAt(shaded), vec3(0));
    bakeAndDraw();
    EXPECT_TRUE(isNear(nitsAt(open), wanted, 0.02f));
    EXPECT_LT(nitsAt(shaded).r, 0.15f * wanted.r);
}

TEST_F(GpuDrawingEffects, FlamesShareOneDrawUnlessGlassLiesBetween) {
    frame.camera = {};
    frame.camera.lookAt({0, 0.5, 5}, {0, 0.5, 0});
    for (int i = 0; i < 600; ++i) light(FireKind(i % 3), {0.005 * i - 1.5, -1, -0.01 * i});
    light(FireKind::Brazier, {-1, 0, -2});
    light(FireKind::Brazier, {1, 0, 1});
    light(FireKind::Brazier, {0, 0, 20});
    drawAt(1);
    EXPECT_EQ(renderer().counts().flamesInView, 602u);
    EXPECT_EQ(renderer().counts().flameDraws, 1u);
    const vec3 behind = nitsAt({-1, 0.3f, -2}), before = nitsAt({1, 0.3f, 1});
    EXPECT_TRUE(behind.r > 0.3f && behind.r > behind.g && behind.g > behind.b);

    stage.put(shapes::quad({0, 0.5f, 0}, {3, 0, 0}, {0, 3, 0}),
              {.baseColour = {0, 0, 0, 0.75f}, .alphaMode = AlphaMode::Blend, .unlit = true});
    drawAt(1);
    EXPECT_EQ(renderer().counts().flameDraws, 2u);
    EXPECT_TRUE(isNear(nitsAt({-1, 0.3f, -2}), behind / 4.0f, 0.01f));
    EXPECT_TRUE(isNear(nitsAt({1, 0.3f, 1}), before, 0.01f));
}

TEST_F(GpuDrawingEffects, AFireIsDrawnWhileOnlyItsTipOrItsEmbersAreInView) {
    const Fire& fire = light(FireKind::Torch, dvec3(0));
    frame.wind.metresPerSecond = {20, 0, 0};
    frame.camera.orthographicHeight = 0.1f;
    const Flame flame = flameOf(fire, frame.wind, fire.heightMetres).value();
    int farEmbers = 0;
    for (const float seconds : steps(0, 3, 0.25f)) {
        const kernel::Mote ember = kernel::emberAt(flame.tag, 0, seconds, flame.lean);
        if (ember.age < 0.3f || ember.age > 0.85f) continue;
        const dvec3 at = ember.position * fire.heightMetres;
        frame.camera.lookAt(at + dvec3(0, 0, 3), at);
        drawAt(seconds);
        EXPECT_GT(nitsAt(at).r, 0.01);
        farEmbers += glm::length(ember.position) > kernel::kFlameReach;
    }
    EXPECT_GT(farEmbers, 0);
    frame.camera.lookAt({0.15, 0.2, 3}, {0.15, 0.2, 0});
    drawAt(0);
    EXPECT_GT(litShare(), 0.05);
}

TEST_F(GpuDrawingEffects, EmbersCoolFromYellowToRed) {
    const Fire& fire = light(FireKind::Torch, dvec3(0));
    frame.wind.metresPerSecond = {20, 0, 0};
    frame.camera.orthographicHeight = 0.1f;
    const Flame flame = flameOf(fire, frame.wind, fire.heightMetres).value();
    const auto greenOverRed = [&](float age) {
        const auto emberAt = [&](float seconds) { return kernel::emberAt(flame.tag, 0, seconds, flame.lean); };
        const float seconds =
            std::ranges::min(steps(0, 2, 0.01f), {}, [&](float t) { return std::abs(emberAt(t).age - age); });
        const dvec3 at = emberAt(seconds).position * fire.heightMetres;
        frame.camera.lookAt(at + dvec3(0, 0, 3), at);
        drawAt(seconds);
        return nitsAt(at).g / nitsAt(at).r;
    };
    EXPECT_GT(greenOverRed(0.2f), 0.5f);
    EXPECT_LT(greenOverRed(0.85f), 0.25f);
}

TEST_F(GpuDrawingEffects, WideFiresSmokeAndTheirCoalsGlowOnAfterSnuffing) {
    Fire& fire = light(FireKind::Campfire, dvec3(0));
    fire.sparksPerSecond = 0;
    snuff(fire, 1);
    drawAt(4);
    EXPECT_GT(nitsAt({0.2f, 0, 0}).r, 0.01);
    drawAt(22);
    EXPECT_EQ(litShare(), 0);

    kindle(fire, 30);
    frame.camera.orthographicHeight = 0.6f;
    frame.camera.lookAt({0, 1.1, 3}, {0, 1.1, 0});
    drawAt(32);
    EXPECT_GT(litShare(), 0.1);
}

TEST_F(GpuDrawingEffects, TheSameTimeGivesTheSameBytes) {
    stage.put(shapes::floor(2), {.roughness = 0.3f, .glitter = Glitter()});
    for (int i = 0; i < 20; ++i) light(FireKind(i % 5), {0.2 * i - 2, 0.2, std::sin(i)});
    frame.wind = {{1, 0, 0}, 0.5f};
    frame.exposure = 0.002f;
    drawAt(5);
    const Picture first = picture;
    drawAt(4.9);
    EXPECT_NE(picture.linear, first.linear);
    drawAt(5);
    EXPECT_EQ(picture.linear, first.linear);
}

TEST_F(GpuDrawingEffects, OneSparkleLayerShowsNothingAndTwoFlash) {
    frame.size = {128, 128};
    stage.put(shapes::floor(2), sparkling({.sparkleAmount = 20, .layers = 1}));
    drawAt(3);
    EXPECT_EQ(litShare(), 0);

    stage.scene.instances.clear();
    stage.put(shapes::floor(2), sparkling({.sparkleAmount = 20}));
    drawAt(3);
    const Image<vec4> before = picture.linear;
    const double lit = litShare();
    EXPECT_NEAR(lit, 0.06, 0.03);
    EXPECT_NEAR(std::ranges::max(before.pixels, {}, &vec4::r).r, linearFromSrgb(Rgb8(178)).r, 0.01);
    drawAt(4.5);
    double stayed = 0;
    for (size_t i = 0; i < before.pixels.size(); ++i)
        stayed += before.pixels[i].r > 0 && picture.linear.pixels[i].r > 0;
    EXPECT_NEAR(litShare(), 0.06, 0.03);
    EXPECT_LT(stayed / double(before.pixels.size()), 0.25 * lit);
}

TEST_F(GpuDrawingEffects, ThreeSparkleLayersFlashWhereTheCpusDo) {
    const Glitter glitter{.sparkleAmount = 20, .layers = 3, .random = false};
    stage.put(shapes::floor(2), sparkling(glitter));
    drawAt(3);
    const Image<Rgba8> sparkles = makeSparkleTexture(glitter);
    int lit = 0, wrong = 0;
    for (const float z : steps(-2 + 1 / 32.0f, 2, 1 / 16.0f)) {
        for (const float x : steps(-2 + 1 / 32.0f, 2, 1 / 16.0f)) {
            const vec2 uv = glitterUv({x, 0, z}, kUp, sparkleTile(glitter), 0, kernel::kGlitterSparkles);
            float alphas = 0;
            for (uint32_t layer = 0; layer < 3; ++layer) alphas += sampleAlpha(sparkles, slidingUv(uv, layer, 3));
            lit += flashes(alphas, 3);
            wrong += flashes(alphas, 3) != (nitsAt({x, 0, z}).r > 0);
        }
    }
    EXPECT_GT(lit, 100);
    EXPECT_LT(wrong, lit / 20);
}

TEST_F(GpuDrawingEffects, SparklesShowOnGlassAndDoNotBrightenWithDistance) {
    frame.size = {192, 192};
    Material glass = sparkling({.sparkleAmount = 15});
    glass.alphaMode = AlphaMode::Blend;
    stage.put(shapes::floor(500), glass);
    std::vector<double> shares;
    for (const float metres : {10.0f, 60.0f, 900.0f}) {
        frame.camera.orthographicHeight = metres;
        drawAt(7);
        shares.push_back(litShare());
        EXPECT_NEAR(shares.back() / shares.front(), 1, 0.2);
    }
    EXPECT_GT(shares.front(), 0.02);
}

TEST_F(GpuDrawingEffects, FlecksStayStillDifferBetweenPiecesAndMatchTheCpus) {
    Material plastic = sparkling({.tile = 8, .flecks = 400, .sparkleAmount = 0});
    plastic.unlit = true;
    stage.put(shapes::floor(2), plastic);
    drawAt(0);
    const Image<vec4> first = picture.linear;
    const Image<Rgba8> flecks = makeFleckTexture(*plastic.glitter);
    const uint32_t seed = pieceSeed(stage.scene.instances[0].id.object, 0);
    for (const float z : steps(-2 + 1 / 32.0f, 2, 1 / 16.0f)) {
        for (const float x : steps(-2 + 1 / 32.0f, 2, 1 / 16.0f))
            ASSERT_NEAR(nitsAt({x, 0, z}).g,
                        sampleAlpha(flecks, glitterUv({x, 0, z}, kUp, 8, seed, kernel::kGlitterFlecks)), 0.02);
    }
    EXPECT_GT(litShare(), 0.1);
    drawAt(9);
    EXPECT_EQ(picture.linear, first);
    ++stage.scene.instances[0].id.part;
    drawAt(0);
    EXPECT_NE(picture.linear, first);

    plastic.glitter->random = false;
    stage.scene.instances[0].material = std::make_shared<Material>(plastic);
    drawAt(0);
    const Image<vec4> unseeded = picture.linear;
    ++stage.scene.instances[0].id.part;
    drawAt(0);
    EXPECT_EQ(picture.linear, unseeded);
}

}  // namespace
}  // namespace kiln::test
