#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <random>

#include "kiln/atlas/packer.hpp"
#include "support/atlas_checks.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

Result<Atlas> tryAtlas(Stage& stage, const AtlasSettings& settings) {
    return buildAtlas(stage.scene, {.atlas = settings}, stage.warnings);
}

Atlas atlasOf(Stage& stage, const AtlasSettings& settings) { return tryAtlas(stage, settings).value(); }

Mesh spiralRamp(float turns) {
    return shapes::grid(int(24 * turns), 2, [&](float s, float t) {
        const float angle = 2 * kPi * turns * s, radius = 2 - t;
        return std::pair(vec3(radius * std::sin(angle), turns * s, radius * std::cos(angle)), kUp);
    });
}

// A crumpled sheet with extra triangles among its vertices: fins, doubles, flips and some with no area.
Mesh tangle(uint32_t seed) {
    std::mt19937 random(seed);
    const float roughness = float(random() % 100) / 100;
    Mesh mesh = shapes::grid(int(2 + random() % 10), int(2 + random() % 10), [&](float s, float t) {
        return std::pair(vec3(4 * s, roughness * float(random() % 100) / 100, -3 * t), kUp);
    });
    for (uint32_t extra = random() % 20; extra > 0; --extra) {
        const size_t corner = random() % (mesh.indices.size() - 1);
        mesh.indices.insert(mesh.indices.end(), {mesh.indices[corner], mesh.indices[corner + 1],
                                                 uint32_t(random() % mesh.positions.size())});
    }
    if (random() % 2) mesh.normals.clear();
    return mesh;
}

TEST(Atlas, AnyMeshGetsASoundLayout) {
    EXPECT_TRUE(rc::check([](uint32_t seed) {
        Stage stage;
        stage.put(tangle(seed), matte(0));
        stage.putAgain(movedBy({0, 5, 0}, {-0.5, 1, 0.3}));
        AtlasSettings settings = seed % 2 ? AtlasSettings{.pageSize = int(24 + seed % 50)}
                                          : AtlasSettings{.texelsPerMetre = float(1 + seed % 7), .maxPageSize = 32};
        settings.shareMeshes = seed % 3 == 0;
        const testing::AssertionResult sound = isSound(atlasOf(stage, settings));
        if (!sound) RC_FAIL(sound.message());
    }));
}

TEST(Atlas, SpiralRampDoesNotCoverItself) {
    Stage stage;
    stage.put(spiralRamp(3.5f), matte(0));
    const Atlas atlas = atlasOf(stage, {.pageSize = 128});
    EXPECT_TRUE(isSound(atlas));
    EXPECT_LE(atlas.charts.size(), 5u);
}

TEST(Atlas, DensityIsEvenAcrossShapesAndScales) {
    Stage stage;
    stage.put(shapes::sphere(vec3(0), 1, 24), matte(0));
    stage.put(shapes::box({3, 0, 0}, {1, 0.5f, 0.7f}), matte(0));
    stage.putAgain(movedBy({0, 4, 0}, {3, 1, 0.5}));
    stage.putAgain(movedBy({0, 8, 0})).densityScale = 2;
    const Atlas atlas = atlasOf(stage, {.texelsPerMetre = 20});
    for (const ReceiverLayout& receiver : atlas.layout.receivers) {
        const float wanted = 20 * stage.scene.instances[receiver.instance].densityScale;
        for (size_t t = 0; t < receiver.pages.size(); ++t) {
            const float density = densityOf(stage.scene, atlas, receiver, t);
            if (std::isnan(density)) continue;  // The sphere's poles have no area.
            EXPECT_NEAR(density / wanted, 1, receiver.instance == 0 ? 0.35 : 0.03);
        }
    }
}

TEST(Atlas, InstancesShareOneCutAndHaveTheirOwnUvs) {
    Stage stage;
    stage.put(shapes::sphere(vec3(0), 1, 12), matte(0));
    stage.putAgain(movedBy({3, 0, 0}));
    const Atlas atlas = atlasOf(stage, {.pageSize = 64});
    EXPECT_EQ(atlas.layout.receivers.at(0).cut, atlas.layout.receivers.at(1).cut);
    EXPECT_NE(atlas.layout.receivers[0].uvs, atlas.layout.receivers[1].uvs);
    EXPECT_TRUE(isSound(atlas));
}

TEST(Atlas, FixedDensitySpillsOntoMorePages) {
    Stage stage;
    stage.put(shapes::box(vec3(0), vec3(1)), matte(0));
    for (int i = 1; i < 4; ++i) stage.putAgain(movedBy({3 * i, 0, 0}));
    stage.put(shapes::floor(20, {0, -5, 0}), matte(0)).name = "ground";
    const Atlas atlas = atlasOf(stage, {.texelsPerMetre = 10, .maxPageSize = 64});
    EXPECT_EQ(atlas.layout.pageSize, 64);
    EXPECT_THAT(atlas.layout.pageCount, testing::AllOf(testing::Ge(4u), testing::Le(5u)));
    EXPECT_TRUE(isSound(atlas));
    EXPECT_THAT(stage.warnings.all, HasSubstr("'ground' has a surface 400 texels long"));
}

TEST(Atlas, TinyChartsCollapseAndThenTheErrorNamesTheSize) {
    Stage stage;
    stage.put(shapes::box(vec3(0), vec3(1)), matte(0));
    for (int i = 1; i < 10; ++i) stage.putAgain(movedBy({3 * i, 0, 0}));
    EXPECT_TRUE(isSound(atlasOf(stage, {.pageSize = 8})));
    EXPECT_THAT(tryAtlas(stage, {.pageSize = 7}).error().message, HasSubstr("at least 8"));
}

Mesh tileWithUvs(const char* name, vec2 offset) {
    Mesh tile = shapes::floor(1);
    tile.name = name;
    tile.uvSets.push_back(tile.uvSets[0]);
    for (vec2& uv : tile.uvSets[1]) uv = 0.4f * uv + offset;
    return tile;
}

TEST(KeptUvs, AreBakedIntoAsTheyAre) {
    Stage stage;
    stage.put(tileWithUvs("left", vec2(0.05f)), matte(0));
    stage.put(tileWithUvs("right", vec2(0.55f)), matte(0), movedBy({2, 0, 0}));
    stage.lamp(kUp, 1);
    stage.settings.atlas.keepUvs = true;
    stage.bake(64);
    EXPECT_EQ(stage.baked.layout.receivers.at(1).uvs, stage.scene.instances[1].mesh->uvSets[1]);
    for (const float x : {0.0f, 0.5f, 2.0f})
        EXPECT_TRUE(isNear(stage.lux({x, 0, 0}, kUp), std::pow(1 + x * x, -1.5f), 0.02f));
}

TEST(KeptUvs, AreRefusedByMeshName) {
    const auto errorWith = [](const Mesh& second) {
        Stage stage;
        stage.put(tileWithUvs("first", vec2(0)), matte(0));
        second.indices.empty() ? stage.putAgain(movedBy({2, 0, 0})) : stage.put(second, matte(0));
        return tryAtlas(stage, {.keepUvs = true}).error().message;
    };
    EXPECT_THAT(errorWith(tileWithUvs("second", vec2(0.39f))),
                HasSubstr("'first': its TEXCOORD_1 overlaps that of mesh 'second'"));
    EXPECT_THAT(errorWith(tileWithUvs("second", vec2(0.7f))), testing::ContainsRegex("'second'.*outside"));
    EXPECT_THAT(errorWith(shapes::floor(1)), HasSubstr("'shape' has no TEXCOORD_1"));
    EXPECT_THAT(errorWith({}), HasSubstr("'first' is placed by both"));
}

TEST(Packer, PutsASmallShapeInsideARing) {
    Footprint ring{{8, 8}, {{0, 0, 8}, {7, 0, 8}}};
    for (int y = 1; y < 7; ++y) ring.runs.insert(ring.runs.end(), {{y, 0, 1}, {y, 7, 8}});
    Packer packer({8, 8});
    ASSERT_TRUE(packer.place(std::array{ring}));
    EXPECT_FALSE(packer.place(std::array{solidFootprint({7, 2})}));
    EXPECT_EQ(packer.place(std::array{solidFootprint({6, 6})}).value().corner, ivec2(1));
    EXPECT_FALSE(packer.place(std::array{solidFootprint({1, 1})}));
}

}  // namespace
}  // namespace kiln::test
