// Scenes that are too large to flatten.
#include <glm/gtc/matrix_transform.hpp>

#include "kiln/atlas/atlas.hpp"
#include "kiln/bake/flatten.hpp"
#include "kiln/bake/plan.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/kernel/surface.h"
#include "support/on_every_device.hpp"

namespace kiln::test {
namespace {

using ManyCopies = OnEveryDevice;
KILN_ON_EVERY_DEVICE(ManyCopies);

std::vector<uint32_t> prototypesOf(const Scene& scene, uint64_t mostFlattened) {
    std::vector<const Caster*> casters;
    for (const Instance& instance : scene.instances) casters.push_back(&instance);
    return chooseInstancing(casters, dvec3(0), mostFlattened).prototypeOf;
}

TEST(ChoiceOfInstances, TakesTheGreatestSavingFirstAndStopsAtTheLimit) {
    Stage stage;
    for (const Mesh& mesh : {shapes::box(vec3(0), vec3(1)), shapes::sphere(vec3(0), 1, 16)}) {
        stage.put(mesh, matte(0.5f), movedBy({10, 0, 0}));
        stage.putAgain(movedBy({20, 0, 0}));
    }
    const uint64_t all = placedTriangles(stage.scene);
    EXPECT_EQ(prototypesOf(stage.scene, all), std::vector(4, kNone));
    EXPECT_EQ(prototypesOf(stage.scene, all - 1), (std::vector<uint32_t>{kNone, kNone, 2, 2}));
    EXPECT_EQ(prototypesOf(stage.scene, 0), (std::vector<uint32_t>{0, 0, 2, 2}));
}

TEST(ChoiceOfInstances, FlattensEmittersAndWhatWouldLosePrecision) {
    Stage stage;
    stage.put(shapes::box(vec3(0), vec3(1)), matte(0.5f), movedBy({10, 0, 0}));
    stage.putAgain(movedBy({20, 0, 0}));
    stage.putAgain(movedBy({1, 0, 0}));
    stage.putAgain(movedBy({30, 0, 0}, {1, 1e-3, 1}));
    stage.putAgain(movedBy({40, 0, 0}, {1, 0, 1}));
    stage.put(shapes::box(vec3(0), vec3(1)), matte(0.5f, 1), movedBy({50, 0, 0}));
    stage.putAgain(movedBy({60, 0, 0}));
    EXPECT_EQ(prototypesOf(stage.scene, 0), (std::vector<uint32_t>{0, 0, kNone, kNone, kNone, kNone, kNone}));
}

TEST(TwoLevels, HitsFindTheSameTexelsOfTheCacheAsWhenFlattened) {
    for (const bool shareMeshes : {false, true}) {
        Stage stage;
        Material twoSided = matte(0.5f);
        twoSided.doubleSided = true;
        Mesh open = shapes::box(vec3(0), vec3(0.5f));
        open.indices.resize(open.indices.size() - 6);
        stage.put(open, twoSided);
        for (int i = 1; i < 24; ++i) stage.putAgain(movedBy({2 * i, 0, 0}, dvec3(i % 2 ? 1 : -1))).receives = i != 20;
        stage.settings.atlas = {.texelsPerMetre = 6, .maxPageSize = 64, .shareMeshes = shareMeshes};
        const auto one = flatten(stage.scene), two = flattenScene(stage.scene, nullptr, {}, {}, 0);
        const LightmapLayout layout =
            buildAtlas(stage.scene, stage.settings, GeometryIndex(two), stage.warnings)->layout;
        ASSERT_GT(layout.pageCount, 1u);
        ASSERT_GT(two->copies.size(), 20u);
        const CacheLayout wanted = placeOnPages(stage.scene, *one, layout),
                          got = placeOnPages(stage.scene, *two, layout);
        EXPECT_EQ(got.triangles.size() < wanted.triangles.size() / 2, shareMeshes);
        for (const PlacedMesh& mesh : two->placed) {
            for (uint32_t side = 0; side < 2 * mesh.count; ++side) {
                const vec2 at(0.211f, 0.347f);
                ASSERT_EQ(got.texelAt({mesh.first + side / 2, 0, at, mesh.instance}, side % 2),
                          wanted.texelAt({one->find(mesh.id)->first + side / 2, 0, at}, side % 2));
            }
        }
    }
}

// A white furnace: under a sky of 1 nit, white surfaces all get pi lux.
TEST_P(ManyCopies, DoNotShadeThemselves) {
    stage.scene.sky.radianceNits = vec3(1);
    const auto placeOf = [](int i) { return dvec3(i % 11 * 5 - 25, 0, i / 11 * 5 - 25); };
    const auto turned = [&](int i) { return glm::rotate(movedBy(placeOf(i)), double(i), dvec3(1, 2, 3)); };
    stage.put(shapes::sphere(vec3(0), 0.5f, 96), matte(kernel::kMaxAlbedo), turned(0));
    for (int i = 1; i < 121; ++i) stage.putAgain(turned(i)).receives = i % 30 == 0;
    stage.settings.samples = 16;
    ASSERT_GT(placedTriangles(stage.scene), kMostFlattenedTriangles);
    stage.bake(32);
    EXPECT_LT(estimateSize(stage.scene, stage.settings).triangles, placedTriangles(stage.scene) / 20);
    for (int i = 0; i < 121; i += 30) {
        for (const vec3 axis : kAxes)
            EXPECT_TRUE(isNear(stage.lux(vec3(placeOf(i)) + 0.5f * axis, axis), kPi, 0.01f)) << i;
    }
}

}  // namespace
}  // namespace kiln::test
