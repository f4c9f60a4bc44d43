// One tiny scene for each kind of artefact, with default settings. Each runs square to the axes at the origin, and then
// turned and 5 km away.
#include <glm/gtc/matrix_transform.hpp>

#include "kiln/filter/seams.hpp"
#include "kiln/texels/relocation.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

dmat4 poseOf(int number) {
    if (number == 0) return dmat4(1);
    return glm::rotate(movedBy({3000, 500, -4000}), 0.9 * number, glm::normalize(dvec3(1, 2 - number, 0.6 * number)));
}

class Artefact : public testing::TestWithParam<std::pair<Device, int>> {
protected:
    // One floor and one ceiling run through both rooms, and only x < 0 has a lamp.
    void buildTwoRooms(float wallMetres, bool doubleSided) {
        Material grey = matte(0.6f);
        grey.doubleSided = doubleSided;
        stage.put(shapes::insideOut(shapes::box({0, 1, 0}, {2, 1, 1})), grey);
        stage.put(shapes::box({0.013f, 1, 0}, {wallMetres / 2, 1.05f, 1.05f}), grey);
        stage.lamp({-1, 1.2f, 0}, 10);
    }

    void expectDarkBeside(float x) {
        EXPECT_GT(stage.lux({-1, 0, 0}, kUp).g, 10 / 1.44f);
        for (const float z : steps(-0.98f, 1, 0.14f)) {
            EXPECT_TRUE(isNear(stage.lux({x, 0, z}, kUp), 0, 0, 0.01f)) << z;
            EXPECT_TRUE(isNear(stage.lux({x, 1 + z, 1}, {0, 0, -1}), 0, 0, 0.01f)) << z;
        }
    }

    Stage stage{GetParam().first, poseOf(GetParam().second)};
};

INSTANTIATE_TEST_SUITE_P(, Artefact,
                         testing::Values(std::pair(Device::Cpu, 0), std::pair(Device::Cpu, 1),
                                         std::pair(Device::Cpu, 2), std::pair(Device::Gpu, 3)),
                         [](const auto& each) {
                             return fmt::format("{}{}", each.param.first == Device::Cpu ? "Cpu" : "Gpu",
                                                each.param.second);
                         });

TEST_P(Artefact, NoLeakIntoASealedRoomsCorners) {
    stage.put(shapes::insideOut(shapes::box(vec3(0), vec3(1))), matte(0.8f));
    stage.sun({-0.5f, 1, -0.3f}, 100'000);
    stage.scene.sky.radianceNits = vec3(1000);
    stage.bake(32);
    for (const vec3 lux : stage.baked.pages.at(0).irradianceLux.pixels) ASSERT_EQ(lux, vec3(0));
}

TEST_P(Artefact, NoLeakUnderAWall) {
    buildTwoRooms(0.3f, true);
    stage.bake(64);
    expectDarkBeside(0.165f);
}

TEST_P(Artefact, NoLeakUnderAWallOfSingleSidedFaces) {
    buildTwoRooms(0.3f, false);
    stage.bake(64);
    expectDarkBeside(0.165f);
}

TEST_P(Artefact, NoLeakWhereTwoFloorsMeetUnderAThinWall) {
    for (const float x : {-1.0f, 1.0f}) stage.put(shapes::floor(1, {x, 0, 0}), matte(0.5f));
    stage.put(shapes::box({0, 1, 0}, {0.01f, 1.1f, 1.5f}), matte(0));
    stage.lamp({-1, 1, 0}, 10);
    stage.bake(48);
    for (const float z : steps(-0.9f, 1, 0.3f)) {
        EXPECT_TRUE(isNear(stage.lux({0.02f, 0, z}, kUp), 0, 0, 0.001f));
        EXPECT_GT(stage.lux({-0.02f, 0, z}, kUp).g, 2);
    }
}

TEST_P(Artefact, NoSunFromOutsideAWallThatFacesInwards) {
    stage.put(shapes::floor(2), matte(0.5f));
    stage.put(shapes::insideOut(shapes::box({0.03f, 0.4f, 0.02f}, {1, 0.5f, 1})), matte(0.5f));
    stage.sun({1, 1, 0.2f}, 100);
    stage.bake(64);
    for (const float z : steps(-0.9f, 1, 0.3f)) EXPECT_TRUE(isNear(stage.lux({1.02f, 0, z}, kUp), 0, 0, 0.01f));
}

TEST_P(Artefact, NoDarkHaloRoundACrateOrARug) {
    stage.put(shapes::insideOut(shapes::box({0, 1, 0}, {2, 1, 2})), matte(0, 1));
    stage.put(shapes::box({0.57f, 0.4f, 0.03f}, vec3(0.5f)), matte(0, 1));
    stage.put(shapes::floor(0.5f, {-1.03f, 0.003f, 0}), matte(0, 1));
    stage.bake(64);
    for (const float z : steps(-0.4f, 0.5f, 0.2f)) {
        for (const float x : {1.075f, 0.065f, -0.52f, -1.54f})
            EXPECT_TRUE(isNear(stage.lux({x, 0, z}, kUp), kPi, 0.05f)) << x;
    }
}

TEST(Relocation, ATexelRightUnderTheEdgeOfARugStepsOut) {
    Stage stage;
    stage.put(shapes::floor(2), matte(0.5f));
    stage.put(shapes::floor(0.5f, {0, 0.003f, 0}), matte(0.5f));
    const GeometryIndex geometry(flatten(stage.scene));
    for (const float z : {0.5f, 0.500001f, -0.500001f}) {
        GatherPoint point{{0.3f, 0, z}, 1, kUp, 0, kUp, 1e-5f, {0.08f, 0, 0}, {0, 0, 0.08f}};
        TexelInfo info{0, 0.16f, 1};
        if (TexelRelocator(geometry).relocate(point, info, 0, 1, [](ivec2) { return true; })) {
            EXPECT_GT(std::abs(point.position.z), 0.508f);
        } else {
            EXPECT_EQ(z, 0.5f);
        }
    }
}

TEST_P(Artefact, NoSeamBetweenMeshesOrAtATJunction) {
    stage.put(shapes::floor(1, {-1, 0, 0}), matte(0.6f));
    for (const float z : {-0.5f, 0.5f}) stage.put(shapes::floor(0.5f, {0.5f, 0, z}), matte(0.6f)).densityScale = 1.37f;
    stage.put(shapes::box({0.2f, 0.8f, 0.1f}, vec3(0.4f)), matte(0.6f));
    stage.scene.sky.radianceNits = vec3(1);
    stage.bake(48);
    for (const float along : steps(0.03f, 1, 0.09f)) {
        const float z = 2 * along - 1;
        EXPECT_TRUE(isNear(stage.lux({0.002f, 0, z}, kUp), stage.lux({-0.002f, 0, z}, kUp), 0.01f)) << z;
        EXPECT_TRUE(isNear(stage.lux({along, 0, 0.002f}, kUp), stage.lux({along, 0, -0.002f}, kUp), 0.01f)) << along;
    }
}

TEST(Stitching, ClosesASmallStepAndKeepsARealEdge) {
    const auto readOf = [](uint32_t point) { return BilinearRead{{point}, {1, 0, 0, 0}}; };
    std::vector<SeamSample> seams;
    for (const uint32_t first : {0, 0, 2, 2}) seams.push_back({readOf(first), readOf(first + 1)});
    std::array<LightSum, 4> light{{{vec3(1)}, {vec3(1.1f)}, {vec3(0.2f)}, {vec3(8)}}};
    stitchSeams(seams, light, false);
    EXPECT_TRUE(isNear(light[0].lux, light[1].lux, 0.003f));
    EXPECT_TRUE(isNear(light[0].lux, 1.05f, 0.01f));
    EXPECT_TRUE(isNear(light[2].lux, 0.2f, 0.02f));
    EXPECT_TRUE(isNear(light[3].lux, 8, 0.01f));
}

TEST_P(Artefact, NoBandsOnACoarseColumn) {
    stage.put(shapes::column(vec3(0), 1, 1, 16), matte(0));
    stage.sun({std::sin(0.2f), 0, std::cos(0.2f)}, 1);
    stage.bake(96);
    for (const float angle : steps(-1.25f, 1.66f, 0.1f)) {
        const vec3 normal(std::sin(angle), 0, std::cos(angle));
        EXPECT_TRUE(isNear(stage.lux(0.99f * normal + vec3(0, 0.5f, 0), normal), std::cos(angle - 0.2f), 0.02f, 0.02f))
            << angle;
    }
}

TEST_P(Artefact, NoBlackSlivers) {
    stage.put(shapes::join({shapes::floor(2), shapes::floor(0.0005f, {3, 0, 0}),
                            shapes::quad({0, 0, 3}, {2, 0, 0}, {0, 0, -0.0005f})}),
              matte(0.5f));
    stage.scene.sky.radianceNits = vec3(1);
    stage.bake(32);
    for (const vec3 at : {vec3(3, 0, 0), vec3(-1.9f, 0, 3), vec3(1, 0, 3)})
        EXPECT_TRUE(isNear(stage.lux(at, kUp), kPi, 0.01f));
}

TEST_P(Artefact, NoBlackLineInTheCrackBetweenTwoBlocks) {
    stage.put(shapes::box({-1, 0, 0}, vec3(1)), matte(0));
    stage.putAgain(movedBy({2, 0, 0}));
    stage.scene.sky.radianceNits = vec3(1);
    stage.bake(48);
    EXPECT_TRUE(isNear(stage.lux({0, 0.999f, 0.3f}, {1, 0, 0}), kPi, 0.01f));
}

TEST_P(Artefact, NoBlackOnASmallThingTurnedInsideOut) {
    Material twoSided = matte(0);
    twoSided.doubleSided = true;
    Mesh knob = shapes::insideOut(shapes::box(vec3(0), vec3(0.05f)));
    knob.name = "knob";
    stage.put(knob, twoSided);
    stage.put(shapes::floor(1, {0, -50, 0}), matte(0));
    stage.scene.sky.radianceNits = vec3(1);
    stage.bake(64);
    EXPECT_TRUE(isNear(stage.lux({0, 0.05f, 0}, kUp), kPi, 0.01f));
    stage.settings.atlas.keepTriangles = true;
    stage.bake(64);
    EXPECT_TRUE(isNear(stage.lux({0, 0.05f, 0}, kDown), kPi, 0.01f));
    EXPECT_NE(stage.warnings.all.find("mesh 'knob' has flipped faces"), std::string::npos);
}

TEST_P(Artefact, NoSpecklesUnderASmallBrightEmitter) {
    stage.put(shapes::floor(1.5f), matte(0));
    stage.put(shapes::insideOut(shapes::floor(0.01f, kUp)), matte(0, 2500));
    stage.bake(48);
    for (const float r : steps(0, 1.4f, 0.13f))
        EXPECT_TRUE(isNear(stage.lux({r, 0, 0}, kUp), std::pow(1 + r * r, -2.0f), 0.02f)) << r;
}

TEST_P(Artefact, NoSpecklesUnderASunInASkyPicture) {
    const vec3 zenith = stage.toWorld(kUp);
    stage.put(shapes::floor(2), matte(0));
    stage.put(shapes::floor(0.5f, kUp), matte(0));
    const float radius = 8 * kPi / 256;  // Whole rows of the picture, where the sun is at its pole.
    stage.skyPicture(256, [&](vec3 d) { return glm::dot(d, zenith) > std::cos(radius) ? 500.0f : 0.0f; });
    stage.bake(48);
    EXPECT_TRUE(isNear(stage.lux(vec3(0), kUp), 0, 0, 0.001f));
    for (const float x : steps(0.8f, 2, 0.2f))
        EXPECT_TRUE(isNear(stage.lux({x, 0, 0.3f}, kUp), 500 * kPi * std::pow(std::sin(radius), 2.0f), 0.03f));
}

TEST_P(Artefact, AShadowStaysSharpBesideNoisyBounceLight) {
    stage.put(shapes::floor(1), matte(0.5f));
    stage.put(shapes::quad({-2, 3, 0}, {2, 0, 0}, {0, 0, -2}), matte(0.5f)).receives = false;
    stage.sun(kUp, 10);
    stage.scene.sky.radianceNits = vec3(1);
    stage.settings.atlas.texelsPerMetre = 16;
    stage.bake({});
    // The filter itself leaves 3.4% of the sun on the wrong side, a texel from the edge.
    const float texel = 1.0f / 16;
    EXPECT_NEAR(stage.lux({texel, 0, 0}, kUp).g - stage.lux({-texel, 0, 0}, kUp).g, 10 * (1 - 2 * 0.034), 0.2);
}

}  // namespace
}  // namespace kiln::test
