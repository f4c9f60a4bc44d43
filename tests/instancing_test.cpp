// GPU instances, and nodes that share a mesh.
#include <set>

#include "kiln/atlas/lookup.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "support/program.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class Instancing : public Program {
protected:
    Instancing() { file = {}; }

    // In a row along x, 3 m apart.
    void putInstances(const Mesh& mesh, std::span<const vec3> scales, const Json& material = Json::object()) {
        std::vector<vec3> places(scales.size());
        for (size_t i = 0; i < places.size(); ++i) places[i] = {3 * i, 0, 0};
        const Json attributes{{"TRANSLATION", file.accessor(bytesOf(places), "VEC3")},
                              {"SCALE", file.accessor(bytesOf(scales), "VEC3")}};
        file.document().requireExtension(kGpuInstancing);
        file.put(mesh, file.material(vec3(0), material),
                 {{"extensions", {{kGpuInstancing, {{"attributes", attributes}}}}}});
    }

    GltfDocument bakeWith(const std::string& flags) {
        file.save(path("in.glb"));
        EXPECT_EQ(run("bake in.glb -o out.glb --device cpu --samples 16 --probe-spacing 0 " + flags), 0) << err;
        baked = readGltf(path("out.glb")).value();
        return documentIn("out.glb");
    }

    vec3 luxAt(dvec3 at, vec3 normal = kUp) const {
        return lookUpLightmap(baked.scene, *baked.lighting, at, normal).value();
    }

    void expectLitByLamp(size_t count) const {
        for (size_t i = 0; i < count; ++i)
            EXPECT_TRUE(isNear(luxAt({3 * i, 0, 0}), 500 * std::pow(25 + 9 * float(i * i), -1.5f), 0.03f)) << i;
    }

    void addLamp() { file.light({{"type", "point"}, {"intensity", 100}}, {0, 5, 0}); }

    GltfContents baked;
};

TEST_F(Instancing, InstancesStayOneNodeAndOneMeshWithLightOfTheirOwn) {
    putInstances(shapes::floor(1), std::vector(6, vec3(1)));
    file.put(shapes::floor(1, {0, 0, 4}), {});
    addLamp();
    for (const char* flags : {"", "--size 64", "--texels-per-metre 6 --compress", "--size 64 --export maps"}) {
        const GltfDocument written = bakeWith(flags);
        EXPECT_EQ(written.json["nodes"].size(), 3u);
        EXPECT_EQ(written.json["meshes"].size(), 2u);
        expectLitByLamp(6);
    }
    const GltfDocument written = documentIn("out.glb");
    EXPECT_FALSE(written.root()["materials"].at(0).extension(kMozLightmap));
    EXPECT_TRUE(written.root()["materials"].at(1).extension(kMozLightmap));
    EXPECT_EQ(Json::parse(textIn("maps/lightmaps.json"))["nodes"][5]["instance"], 5);
    EXPECT_EQ(std::set({baked.lighting->layout.receivers[0].cut, baked.lighting->layout.receivers[5].cut}).size(), 1u);
    EXPECT_EQ(readForBaking(path("out.glb"), {}).value().document->json["nodes"], file.json()["nodes"]);
}

TEST_F(Instancing, EachSideOfADoubleSidedInstanceHasItsOwnLight) {
    putInstances(shapes::floor(1), std::vector(2, vec3(1)), {{"doubleSided", true}});
    EXPECT_EQ(bakeWith("--sun=0,-1,0:7 --sun=0,1,0:2").json["nodes"].size(), 1u);
    EXPECT_TRUE(isNear(luxAt({3, 0, 0}), 2, 0.02f));
    EXPECT_TRUE(isNear(luxAt({3, 0, 0}, kDown), 7, 0.02f));
}

TEST_F(Instancing, ThoseOnOtherPagesBecomeAnotherBatch) {
    putInstances(shapes::floor(1), std::vector(6, vec3(1)));
    addLamp();
    const GltfDocument written = bakeWith("--texels-per-metre 7 --max-page 32");
    EXPECT_EQ(written.json["nodes"][0]["children"].size(), baked.lighting->pages.size());
    EXPECT_EQ(baked.lighting->pages.size(), 2u);
    expectLitByLamp(6);
}

TEST_F(Instancing, OneLargeInstanceDoesNotMakeAllTheRestCostAsMuch) {
    std::vector scales(30, vec3(0.1f));
    scales[0] = vec3(2);
    putInstances(shapes::floor(1), scales);
    addLamp();
    bakeWith("--texels-per-metre 20");
    EXPECT_LT(baked.lighting->layout.pageSize, 100);
    expectLitByLamp(4);
}

TEST_F(Instancing, ARebakeKeepsThoseThatAnEditDoesNotReach) {
    putInstances(shapes::box(vec3(0), vec3(0.5f)), std::vector(8, vec3(1)));
    const uint32_t crate = file.put(shapes::box({0, 0, 30}, vec3(0.5f)), {});
    bakeWith("--sun=0,1,0:3 --texels-per-metre 6");
    file.json()["nodes"][crate]["scale"] = {1.5, 1, 1};
    bakeWith("--sun=0,1,0:3 --texels-per-metre 6 --from out.glb --report report.json");
    EXPECT_GT(Json::parse(textIn("report.json"))["kept"]["texels"], 0.8) << err;
    EXPECT_TRUE(isNear(luxAt({9, 0.5, 0}), 3, 0.02f));
}

TEST_F(Instancing, NodesShareVerticesAndWhereCopiesWouldCostMuchTheirUvsToo) {
    const Mesh tile =
        shapes::grid(72, 72, [](float s, float t) { return std::pair(vec3(2 * s - 1, 0, 1 - 2 * t), kUp); });
    const uint32_t mesh = file.mesh(tile, file.material(vec3(0)));
    addLamp();
    for (const size_t count : {4, 100}) {
        for (size_t i = file.json()["nodes"].size() - 1; i < count; ++i)
            file.node({{"mesh", mesh}, {"translation", {3 * i, 0, 0}}});
        const GltfDocument written = bakeWith("--texels-per-metre 4");
        std::set<Json> positions, uvs, offsets;
        for (const Json& each : written.json["meshes"]) {
            const Json& primitive = each["primitives"][0];
            positions.insert(primitive["attributes"]["POSITION"]);
            uvs.insert(primitive["attributes"]["TEXCOORD_1"]);
            const Json& fallback =
                written.json["materials"][primitive["material"].get<size_t>()]["extensions"].at(kMozLightmap);
            offsets.insert(fallback.value("extensions", Json()));
        }
        EXPECT_EQ(positions.size(), 1u);
        EXPECT_EQ(uvs.size(), count == 4 ? 4 : 1);
        EXPECT_EQ(offsets.size(), count == 4 ? 1 : count);
        expectLitByLamp(4);
    }
}

TEST_F(Instancing, ANodeThatSharesItsVerticesIsStillCutBetweenRooms) {
    const Mesh tile =
        shapes::grid(16, 16, [](float s, float t) { return std::pair(vec3(4 * s - 2, 0, 2 - 4 * t), kUp); });
    const uint32_t mesh = file.mesh(tile, file.material(vec3(0)));
    for (const int x : {0, 4, 8}) file.node({{"mesh", mesh}, {"translation", {x, 0, 0}}});
    file.put(shapes::box({0.1f, 1.4f, 0}, {0.02f, 1.5f, 3}), file.material(vec3(0)));
    file.light({{"type", "point"}, {"intensity", 10}}, {1, 1, 0});
    bakeWith("--texels-per-metre 3");
    EXPECT_LT(luxAt({0.05, 0, 0}).g, 0.01f);
    EXPECT_GT(luxAt({0.15, 0, 0}).g, 3);
    EXPECT_EQ(baked.scene.instances[2].mesh->triangleCount(), tile.triangleCount());
}

}  // namespace
}  // namespace kiln::test
