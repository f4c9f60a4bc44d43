// Subdivided meshes: their shape, and how files hold them.
#include <random>

#include "kiln/atlas/atlas.hpp"
#include "kiln/atlas/lookup.hpp"
#include "kiln/bake/flatten.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/scene/content_hash.hpp"
#include "support/atlas_checks.hpp"
#include "support/program.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

// A closed room of two meshes, with thin walls and a lamp anywhere in it.
Stage randomRoom(uint32_t seed) {
    std::mt19937 random(seed);
    const auto between = [&](float low, float high) { return glm::mix(low, high, float(random() % 1000) / 1000); };
    Stage stage;
    Mesh lower = shapes::insideOut(shapes::box(kUp, {3, 1, 2})), upper = lower;
    lower.indices.resize(18);
    upper.indices.erase(upper.indices.begin(), upper.indices.begin() + 18);
    for (const Mesh& half : {lower, upper}) stage.put(half, matte(0.5f));
    Material sheet = matte(0.5f);
    sheet.doubleSided = true;
    for (int wall = 0; wall < 3; ++wall) {
        const Mesh shape = wall == 0 ? shapes::quad(kUp, 1.1f * kUp, {0, 0, 1.5f})
                                     : shapes::box(kUp, {between(0.001f, 0.1f), between(0.5f, 1.2f), 1});
        stage.put(shapes::placed(shape, {between(-2, 2), 0, between(-1, 1)}, between(0, 1)), sheet);
    }
    stage.lamp({between(-2, 2), between(0.5f, 1.5f), between(-1, 1)}, 1);
    return stage;
}

Atlas atlasOf(Stage& stage, const GeometryIndex& geometry, uint32_t seed) {
    const AtlasSettings settings =
        seed % 2 ? AtlasSettings{.pageSize = 128} : AtlasSettings{.texelsPerMetre = 5, .maxPageSize = 24};
    return buildAtlas(stage.scene, {.atlas = settings}, geometry, stage.warnings).value();
}

TEST(Subdivision, KeepsTheSurfaceAndLeavesNoTJunction) {
    for (uint32_t seed = 0; seed < 12; ++seed) {
        SCOPED_TRACE(seed);
        Stage stage = randomRoom(seed);
        const Atlas atlas = atlasOf(stage, GeometryIndex(flattenScene(stage.scene)), seed);
        EXPECT_TRUE(isSound(atlas));
        std::map<std::array<float, 6>, int> edges;
        double area = 0;
        size_t triangles = 0;
        for (const ReceiverLayout& receiver : atlas.layout.receivers) {
            const auto mesh = receiver.meshFrom(stage.scene.instances[receiver.instance].mesh);
            for (size_t t = 0; receiver.instance < 2 && t < mesh->triangleCount(); ++t, ++triangles) {
                const Triangle3 corners = mesh->triangle(t);
                EXPECT_GT(glm::dot(areaVector(corners), dvec3(kUp - corners[0])), 0);
                area += glm::length(areaVector(corners));
                for (size_t k = 0; k < 3; ++k) {
                    const vec3 a = corners[k], b = corners[(k + 1) % 3];
                    ++edges[{a.x, a.y, a.z, b.x, b.y, b.z}];
                    --edges[{b.x, b.y, b.z, a.x, a.y, a.z}];
                }
            }
        }
        EXPECT_GT(triangles, 24u);
        EXPECT_NEAR(area, 88, 1e-3);
        EXPECT_THAT(edges, testing::Each(testing::Pair(testing::_, 0)));
    }
}

TEST(Subdivision, TheRadianceCacheFindsEachPartAndSide) {
    for (uint32_t seed = 0; seed < 4; ++seed) {
        Stage stage = randomRoom(seed);
        const GeometryIndex geometry(flattenScene(stage.scene));
        const LightmapLayout layout = atlasOf(stage, geometry, seed).layout;
        const CacheLayout cache = placeOnPages(stage.scene, geometry.scene(), layout);
        for (const ReceiverLayout& receiver : layout.receivers) {
            const Instance& instance = stage.scene.instances[receiver.instance];
            const auto mesh = receiver.meshFrom(instance.mesh);
            for (size_t t = 0; t < mesh->triangleCount(); ++t) {
                const vec3 middle(0.31f, 0.33f, 0.36f), at = interpolate(mesh->triangle(t), middle);
                const vec2 wanted = interpolate(receiver.triangleUvs(t), middle) * float(layout.pageSize);
                if (glm::any(glm::greaterThan(glm::abs(glm::fract(wanted) - 0.5f), vec2(0.48f)))) continue;
                std::vector<uint32_t> found;
                for (uint32_t s = 0; s < instance.mesh->triangleCount(); ++s) {
                    const Triangle3 whole = instance.mesh->triangle(s);
                    const vec3 weights = nearestWeights(whole, at);
                    if (glm::distance(interpolate(whole, weights), at) > 1e-5f) continue;
                    const kernel::Hit hit{geometry.scene().find(instance.id)->first + s, 0, {weights.y, weights.z}};
                    found.push_back(cache.texelAt(hit, glm::dot(areaVector(whole), areaVector(mesh->triangle(t))) > 0));
                }
                EXPECT_THAT(found,
                            testing::Contains((receiver.pages[t] * layout.pageSize + int(wanted.y)) * layout.pageSize +
                                              int(wanted.x)));
            }
        }
    }
}

// Two nodes share a double-sided floor, on which a thin wall stands in different places. A third one moves.
class SubdividedFile : public Program {
protected:
    SubdividedFile() {
        file = {};
        const uint32_t cloth = file.material(vec3(0.5f), {{"doubleSided", true}});
        const uint32_t floor = file.mesh(shapes::withTangents(shapes::floor(2)), cloth);
        for (const float x : {0.0f, 5.0f}) file.node({{"mesh", floor}, {"translation", {x, 0, 0}}});
        file.node({{"mesh", floor}, {"translation", {0, 0, 9}}, {"extras", {{"kiln_static", false}}}});
        file.put(shapes::join({shapes::box({0.3f, 1, 0}, {0.01f, 1, 2}), shapes::box({5, 1, -0.7f}, {2, 1, 0.01f})}),
                 cloth);
    }

    void bakeTo(const std::string& from, const std::string& to, const std::string& more = "--texels-per-metre 4") {
        ASSERT_EQ(run(fmt::format("bake {} -o {} --device cpu --samples 16 --probe-spacing 0 --sun 1,1,1:10 {}", from,
                                  to, more)),
                  0)
            << err;
    }
};

TEST_F(SubdividedFile, HoldsTwoSingleSidedSetsWithTheirAttributes) {
    file.save(path("in.glb"));
    bakeTo("in.glb", "out.glb");
    const GltfContents baked = readGltf(path("out.glb")).value();
    const Instance& floor = baked.scene.instances[0];
    EXPECT_FALSE(floor.material->doubleSided);
    const Mesh source = shapes::withTangents(shapes::floor(2));
    dvec2 areas(0);
    for (size_t t = 0; t < floor.mesh->triangleCount(); ++t) {
        const double area = areaVector(floor.mesh->triangle(t)).y;
        areas[area < 0] += area;
        for (size_t k = 0; k < 3; ++k) {
            const uint32_t v = floor.mesh->indices[3 * t + k];
            const float side = area < 0 ? -1 : 1;
            EXPECT_EQ(floor.mesh->normals[v], side * kUp);
            EXPECT_EQ(floor.mesh->tangents[v], side * source.tangents[0]);
            const vec3 at = floor.mesh->positions[v];
            EXPECT_LT(glm::distance(floor.mesh->uvSets[0][v], vec2(at.x, -at.z) / 4.0f + 0.5f), 1e-5f);
        }
    }
    EXPECT_LT(glm::distance(areas, dvec2(16, -16)), 1e-4);
    EXPECT_GT(sample("--at 1.5,0,0 --normal=0,1,0").g, 5);
    EXPECT_LT(sample("--at 1.5,0,0 --normal=0,-1,0").g, 0.01f);

    const Instance& moving = *std::ranges::find(baked.scene.instances, false, &Instance::still);
    EXPECT_TRUE(moving.material->doubleSided);
    EXPECT_EQ(moving.mesh->triangleCount(), 2u);
}

TEST_F(SubdividedFile, IsUndoneByBakingAgain) {
    const std::map<uint32_t, uint64_t> hashes = contentHashes(read().value().scene);
    bakeTo("in.glb", "out.glb");
    for (const char* more :
         {"--size 64", "--texels-per-metre 4 --max-page 16", "--keep-triangles --size 32", "--texels-per-metre 4"}) {
        bakeTo("out.glb", "out.glb", more);
        const BakeInput again = readForBaking(path("out.glb"), {}).value();
        EXPECT_EQ(contentHashes(again.scene), hashes) << more;
        EXPECT_EQ(again.scene.instances[0].mesh, again.scene.instances[1].mesh) << more;
    }
    const size_t size = textIn("out.glb").size();
    bakeTo("out.glb", "out.glb");
    EXPECT_LE(textIn("out.glb").size(), size);
}

TEST_F(SubdividedFile, StaysAsItIsUnderKeptUvsOrIfItsPartsWereEdited) {
    file.json()["nodes"][1].erase("mesh");
    const uint64_t triangles = placedTriangles(read().value().scene);
    bakeTo("in.glb", "out.glb", "--size 64");
    bakeTo("out.glb", "kept.glb", "--size 64 --keep-uv");
    const Scene kept = readGltf(path("kept.glb")).value().scene;
    EXPECT_EQ(placedTriangles(kept), placedTriangles(readGltf(path("out.glb")).value().scene));
    EXPECT_FALSE(kept.instances[0].material->doubleSided);
    const Scene undone = readForBaking(path("kept.glb"), {}).value().scene;
    EXPECT_EQ(placedTriangles(undone), triangles);
    EXPECT_TRUE(undone.instances[0].material->doubleSided);

    file = GltfBuilder(documentIn("out.glb"));
    Json& primitives = file.json()["meshes"][file.json()["nodes"][0]["mesh"].get<size_t>()]["primitives"];
    primitives[0]["extensions"]["KILN_lighting"]["whole"]["vertices"] = 1;
    const Scene edited = read().value().scene;
    EXPECT_GT(edited.instances[0].mesh->triangleCount(), 2u);
    EXPECT_FALSE(edited.instances[0].material->doubleSided);
}

TEST_F(SubdividedFile, AnEditedMeshStaysSingleSidedWhileItsTwinIsJoined) {
    file.save(path("in.glb"));
    bakeTo("in.glb", "out.glb");
    file = GltfBuilder(documentIn("out.glb"));
    Json& primitives = file.json()["meshes"][file.json()["nodes"][1]["mesh"].get<size_t>()]["primitives"];
    primitives[0]["extensions"]["KILN_lighting"]["whole"]["vertices"] = 1;
    const Scene scene = read().value().scene;
    EXPECT_TRUE(scene.instances[0].material->doubleSided);
    EXPECT_FALSE(scene.instances[1].material->doubleSided);
}

TEST_F(SubdividedFile, ABackWithoutTangentsGetsItsNormalMapNegated) {
    file = {};
    const Json normalMap = {{"index", file.texture(Image<Rgba8>(1, 1, Rgba8(200, 128, 220, 255)))}, {"scale", 0.5}};
    file.put(shapes::floor(1), file.material(vec3(0.5f), {{"doubleSided", true}, {"normalTexture", normalMap}}));
    file.save(path("out.glb"));
    for (int again = 0; again < 2; ++again) {
        bakeTo("out.glb", "out.glb");
        const Scene baked = readGltf(path("out.glb")).value().scene;
        ASSERT_EQ(baked.instances.size(), 2u);
        for (const Instance& side : baked.instances)
            EXPECT_EQ(side.material->normalScale, 0.5f * side.mesh->normals[side.mesh->indices[0]].y);
        EXPECT_EQ(documentIn("out.glb").json["materials"].size(), 2u);
    }
}

TEST_F(Program, SaysWhatItAssumesAndATagOverrulesIt) {
    file = {};
    file.put(shapes::floor(1), file.material(vec3(0)));
    const uint32_t bulb = file.put(shapes::sphere(kUp, 0.04f, 12), 0, {{"name", "bulb"}});
    file.light({{"type", "point"}, {"intensity", 10}}, kUp);
    file.save(path("in.glb"));
    ASSERT_EQ(bake("--size 48"), 0) << err;
    EXPECT_THAT(err, testing::HasSubstr("shines through: 'bulb'"));
    EXPECT_TRUE(isNear(sample(), 10, 0.03f));
    file.json()["nodes"][bulb]["extras"]["kiln_cast"] = true;
    file.save(path("in.glb"));
    ASSERT_EQ(bake("--size 48"), 0) << err;
    EXPECT_EQ(sample(), vec3(0));
}

TEST_F(SubdividedFile, KeepsCoarselyQuantisedVerticesExactly) {
    Json& attributes = file.json()["meshes"][0]["primitives"][0]["attributes"];
    const std::vector<float> positions = Accessor(file.document(), Field(attributes)["POSITION"]).floats();
    const Json shorts{{"type", "VEC3"}, {"componentType", ComponentType::Int16}, {"min", 0}, {"max", 0}};
    attributes["POSITION"] =
        addAccessor(file.document(), shorts, copyBytes(std::vector<int16_t>(positions.begin(), positions.end())),
                    ViewTarget::Vertices);
    const Json bytes{{"type", "VEC3"}, {"componentType", ComponentType::Int8}, {"normalized", true}};
    attributes["NORMAL"] =
        addAccessor(file.document(), bytes, {0, 127, 1, 0, 127, 2, 0, 127, 3, 0, 127, 4}, ViewTarget::Vertices);
    const std::map<uint32_t, uint64_t> hashes = contentHashes(read().value().scene);
    bakeTo("in.glb", "out.glb");
    EXPECT_EQ(contentHashes(readForBaking(path("out.glb"), {}).value().scene), hashes);
    const Mesh floor = *readGltf(path("out.glb")).value().scene.instances[0].mesh;
    EXPECT_TRUE(std::ranges::any_of(floor.positions, [](vec3 at) { return std::abs(at.x - 0.3f) < 1e-4f; }));
}

}  // namespace
}  // namespace kiln::test
