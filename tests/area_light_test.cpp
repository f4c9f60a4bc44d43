// EXT_lights_area, and sampling by solid angle.

#include "kiln/kernel/spherical_triangle.h"
#include "support/arbitrary.hpp"
#include "support/on_every_device.hpp"
#include "support/program.hpp"

namespace kiln::test {
namespace {

using AreaLights = OnEveryDevice;
KILN_ON_EVERY_DEVICE(AreaLights);

// Of a rectangle of 1 nit that faces the point from 1 m, with one corner straight above it.
float luxUnderCorner(float a, float b) {
    const auto term = [](float x, float y) { return x / std::hypot(1.0f, x) * std::atan(y / std::hypot(1.0f, x)); };
    return (term(a, b) + term(b, a)) / 2;
}

TEST_P(AreaLights, GiveTheClosedFormsFromOneSide) {
    for (const float x : {0.0f, 100.0f}) stage.put(shapes::floor(1, {x, 0, 0}), matte(0));
    stage.put(shapes::insideOut(shapes::floor(1, {0, 2, 0})), matte(0));
    stage.lamp({0, 1, 0}, 1).type = LightType::Rectangle;
    stage.scene.lights.back().sizeMetres = {3, 1};
    stage.lamp({100, 1, 0}, 1).type = LightType::Disc;
    stage.scene.lights.back().sizeMetres = vec2(2);
    stage.settings.samples = 64;
    stage.bake(64);
    EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), 4 * luxUnderCorner(1.5f, 0.5f), 0.02f));
    EXPECT_TRUE(isNear(stage.lux({0, 0, 0.5f}, kUp), 2 * luxUnderCorner(1.5f, 1), 0.02f));
    EXPECT_TRUE(isNear(stage.lux({100, 0, 0}, kUp), kPi / 2, 0.02f));
    EXPECT_TRUE(isNear(stage.lux({0, 2, 0}, kDown), 0, 0, 1e-4f));
}

TEST(AreaLight, LightsProbesAsAGlowingSheetDoes) {
    Stage stage;
    stage.put(shapes::box({0, -3, 0}, vec3(2)), matte(0));
    stage.put(shapes::floor(0.1f, {0, 3, 0}), matte(0));
    stage.settings = {.samples = 256, .probeSpacingMetres = 1};
    stage.lamp({0, 2.9f, 0}, 5).type = LightType::Rectangle;
    stage.bake(32);
    const vec3 ofLight = stage.probeLux(vec3(0), kUp);
    stage.scene.lights.clear();
    stage.put(shapes::insideOut(shapes::floor(0.5f, {0, 2.9f, 0})), matte(0, 5));
    stage.bake(32);
    EXPECT_GT(ofLight.g, 0.4f);
    EXPECT_TRUE(isNear(ofLight, stage.probeLux(vec3(0), kUp), 0.05f));
}

TEST(SphericalTriangle, SamplesFillItEvenly) {
    EXPECT_TRUE(rc::check([] {
        const std::array corners{anyDirection(), anyDirection(), anyDirection()};
        const kernel::SphericalTriangle whole = kernel::projectTriangle(corners[0], corners[1], corners[2]);
        RC_PRE(whole.solidAngle > 0.05f && whole.solidAngle < 5);
        const vec3 middle = glm::normalize(corners[0] + corners[1]);
        const mat3 weightsOf = glm::inverse(mat3(corners[0], corners[1], corners[2]));
        constexpr int kSamples = 2000;
        float nearFirst = 0;
        for (int i = 0; i < kSamples; ++i) {
            const vec2 u((float(i) + 0.5f) / kSamples, glm::fract(0.618034f * float(i)));
            const vec3 weights = weightsOf * kernel::sampleSphericalTriangle(whole, u);
            RC_ASSERT(largest(-weights) < 1e-3f * largest(weights));
            nearFirst += weights.x > weights.y ? 1.0f / kSamples : 0;
        }
        const float wanted = kernel::projectTriangle(corners[0], middle, corners[2]).solidAngle / whole.solidAngle;
        RC_ASSERT(std::abs(nearFirst - wanted) < 0.02f);
    }));
}

using AreaLightFiles = Program;

TEST_F(AreaLightFiles, ScaleWithTheirNodesAndTakeModesAndGroups) {
    const uint32_t node = file.light({{"type", "rect"}, {"size", 0.5}, {"rect", {{"aspect", 3}}}, {"intensity", 1}},
                                     {0, 1, 0}, {{"scale", {2, 2, 2}}, {"extras", {{"kiln_group", "panel"}}}});
    file.save(path("in.glb"));
    ASSERT_EQ(bake("--samples 64 --probe-spacing 0"), 0) << err;
    EXPECT_TRUE(isNear(sample(), 4 * luxUnderCorner(1.5f, 0.5f), 0.03f));
    EXPECT_TRUE(isNear(sample("--at 0,0,0 --normal=0,1,0 --group panel=0"), 0, 0, 1e-4f));
    for (const char* mode : {"mixed", "live"}) {
        file.json()["nodes"][node]["extras"]["kiln_mode"] = mode;
        file.save(path("in.glb"));
        ASSERT_EQ(bake("--samples 8 --probe-spacing 0"), 0) << err;
        EXPECT_TRUE(isNear(sample(), 0, 0, 1e-4f)) << mode;
    }
}

TEST_F(AreaLightFiles, BadOnesAreNamed) {
    file.light({{"type", "rect"}}, {0, 1, 0});
    for (const auto& [member, value] : std::map<std::string, Json>{
             {"type", "tube"}, {"size", 0}, {"rect", {{"aspect", -1}}}, {"intensity", "bright"}}) {
        GltfBuilder bad = file;
        bad.json()["extensions"]["EXT_lights_area"]["lights"][0][member] = value;
        bad.save(path("in.glb"));
        EXPECT_EQ(bake(""), 1);
        EXPECT_THAT(err, testing::HasSubstr(member));
    }
}

}  // namespace
}  // namespace kiln::test
