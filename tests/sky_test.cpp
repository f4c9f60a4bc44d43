// Turning, dimming and making the sky, portals, and the metered exposure.
#include "kiln/scene/sky.hpp"

#include "kiln/core/colour.hpp"
#include "kiln/io/image/hdr_codecs.hpp"
#include "kiln/trace/portal_finder.hpp"
#include "support/on_every_device.hpp"
#include "support/program.hpp"
#include "support/rooms.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using SkyFlags = Program;

TEST_F(SkyFlags, TurnAndDimAPicture) {
    Image<vec3> east(16, 8);
    for (int i = 0; i < 64; ++i) east.at(4 + i % 8, i / 8) = vec3(1);
    writeText("east.exr", textOf(encodeExr(east).value()));
    file = {};
    file.put(shapes::box(vec3(0), vec3(1)), file.material(vec3(0)));
    file.save(path("in.glb"));
    writeText("kiln.toml", "sky = 'east.exr'\nsky-rotation = -270\nsky-intensity = 3");
    for (const std::string flags : {"--sky east.exr --sky-rotation 90 --sky-intensity 3", "--settings kiln.toml"}) {
        ASSERT_EQ(bake("--samples 64 --probe-spacing 0 " + flags), 0) << err;
        EXPECT_TRUE(isNear(sample("--at=0,0,-1 --normal=0,0,-1"), 3 * kPi, 0.04f));
        EXPECT_TRUE(isNear(sample("--at=0,0,1 --normal=0,0,1"), 0, 0, 0.2f));
    }
}

TEST_F(SkyFlags, ThatWouldDoNothingOrAreBadAreRefused) {
    for (const auto& [flags, cause] : {std::pair("--sky 1 --sky-rotation 10", "picture"),
                                       {"--sky-intensity 2", "needs a --sky"},
                                       {"--sky 1 --sky-intensity=-1", "--sky-intensity"},
                                       {"--sky daylight --sun=0,-1,0:1", "above the horizon"}}) {
        EXPECT_NE(bake(flags), 0) << flags;
        EXPECT_THAT(err, HasSubstr(cause));
    }
}

TEST(Daylight, IsBlueAtNoonAndRedRoundALowSunAndGivesAClearSkysShareOfTheLight) {
    Stage stage;
    stage.put(shapes::floor(1), matte(0));
    stage.sun({1, 2, 0}, 1e5f);
    stage.scene.sky = clearSkyFor(stage.scene).value();
    stage.scene.lights.clear();
    stage.settings.samples = 64;
    stage.bake(8);
    const vec3 lux = stage.lux(vec3(0), kUp);
    EXPECT_GT(lux.b, 1.5f * lux.r);
    EXPECT_GT(luminance(lux), 5e3f);
    EXPECT_LT(luminance(lux), 2e4f);

    stage.sun({1, 0.04f, 0}, 1);
    const Sky dusk = clearSkyFor(stage.scene).value();
    const int horizon = dusk.picture->height / 2 - 2;
    const vec3 towards = dusk.picture->at(dusk.picture->width / 2, horizon), away = dusk.picture->at(0, horizon);
    EXPECT_GT(towards.r, 2 * towards.b);
    EXPECT_GT(luminance(towards), 3 * luminance(away));
}

// A black room of 4 m, with a window of 0.5 m in the middle of its ceiling.
void putRoomWithSkylight(Stage& stage) {
    stage.put(shapes::floor(2), matte(0));
    for (const float turns : steps(0, 1, 0.25f)) {
        stage.put(shapes::placed(shapes::box({2.05f, 1, 0}, {0.05f, 1.1f, 2.1f}), vec3(0), turns), matte(0));
        stage.put(shapes::placed(shapes::box({1.175f, 2.001f, 0}, {0.925f, 0.001f, 2.1f}), vec3(0), turns), matte(0));
    }
    stage.scene.sky.radianceNits = vec3(1);
}

using Portals = OnEveryDevice;
KILN_ON_EVERY_DEVICE(Portals);

TEST_P(Portals, MakeARoomWithOneWindowConvergeWithFewSamples) {
    putRoomWithSkylight(stage);
    stage.settings.samples = 16;
    stage.settings.denoiser = Denoiser::None;
    stage.bake(96);
    double squares = 0, count = 0;
    for (const float x : steps(-1.5f, 1.5f, 0.3f)) {
        for (const float z : steps(-1.5f, 1.5f, 0.3f)) {
            const float wanted = 0.25f * 4 / std::pow(4 + x * x + z * z, 2.0f);
            squares += std::pow(stage.lux({x, 0, z}, kUp).g / wanted - 1, 2);
            ++count;
        }
    }
    // Without a portal, one sample in fifty would find the window, and this would be above 1.
    EXPECT_LT(std::sqrt(squares / count), 0.15);
}

TEST(PortalFinder, FindsNoneOutdoors) {
    Stage stage;
    furnish(stage);
    EXPECT_TRUE(findPortals(GeometryIndex(flatten(stage.scene))).empty());
}

TEST(Exposure, ShowsASunAndACandleAlikeAndMetersARoomRatherThanItsRoof) {
    for (const float lux : {1e5f, 0.1f}) {
        Stage stage;
        stage.put(shapes::floor(3), matte(0.5f));
        stage.sun(kUp, lux).mode = lux > 1 ? LightMode::Baked : LightMode::Live;
        stage.settings.samples = 4;
        stage.bake(16);
        EXPECT_NEAR(stage.baked.exposure * lux, 2, 0.1);
    }
    Stage stage;
    stage.put(room({0, 1.5f, 0}, {3, 1.5f, 3}), glowing(vec3(1)));
    stage.put(shapes::box({0, 1.5f, 0}, {3.1f, 1.6f, 3.1f}), matte(0.5f));
    stage.put(shapes::floor(15, {0, -0.1f, 0}), matte(0.5f));
    stage.scene.sky.radianceNits = vec3(10);
    stage.settings.samples = 4;
    stage.bake(64);
    EXPECT_GT(stage.baked.exposure * kPi, 0.8f);
    EXPECT_LT(stage.baked.exposure * kPi, 2.1f);
}

}  // namespace
}  // namespace kiln::test
