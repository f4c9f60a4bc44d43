#include "kiln/atlas/lookup.hpp"
#include "kiln/core/colour.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "support/stage.hpp"
#include "support/workspace.hpp"

namespace kiln::test {
namespace {

class Writing : public Workspace {
protected:
    static Field primitiveOfNode(const GltfDocument& document, size_t node, size_t index = 0) {
        return document.root()["nodes"].at(node)["mesh"].follow(document.root()["meshes"])["primitives"].at(index);
    }
    static Field materialOfNode(const GltfDocument& document, size_t node, size_t index = 0) {
        return primitiveOfNode(document, node, index)["material"].follow(document.root()["materials"]);
    }
    vec3 luxIn(const std::string& name, vec3 position, vec3 normal) {
        const GltfContents contents = readGltf(path(name)).value();
        return lookUpLightmap(contents.scene, contents.lighting.value(), position, normal).value();
    }
    void putThreeBalls() {
        file.put(shapes::sphere(vec3(0), 1, 8), file.material(vec3(0.5f)));
        file.node({{"mesh", 0}, {"translation", {30, 0, 0}}});
        file.node({{"mesh", 0}, {"translation", {60, 0, 0}}, {"extras", {{"kiln_receive", false}}}});
    }
};

TEST_F(Writing, WhatKilnDoesNotOwnSurvivesAtItsIndex) {
    const uint32_t texture = file.texture(Image<Rgba8>(4, 4, Rgba8(9)));
    const Json mystery{{"ACME_mystery", {{"data", file.accessor(bytesOf(std::array{1.0f, 2.0f}), "VEC2")}}}};
    file.put(shapes::sphere(vec3(0), 1, 8),
             file.material(vec3(1), {{"name", "<b>\"é\"\n"}, {"normalTexture", {{"index", texture}}}}),
             {{"name", "ball"}, {"extras", {{"id", 12345678901234567}}}, {"extensions", mystery}});
    file.node({{"camera", file.document().add(
                              "cameras", {{"type", "perspective"}, {"perspective", {{"yfov", 0.1}, {"znear", 1}}}})}});
    const GltfDocument in = file.document(), out = bakeAndOpen();

    const Json flat = in.json.flatten();
    for (const auto& leaf : flat.items()) {
        const std::string& key = leaf.key();
        if (key.starts_with("/accessors") || key.starts_with("/bufferViews") || key.starts_with("/meshes/0/primitives"))
            continue;
        EXPECT_EQ(out.json.at(Json::json_pointer(key)), in.json.at(Json::json_pointer(key))) << key;
    }
    EXPECT_EQ(textOf(out.view(out.root()["images"].at(0)["bufferView"])), textOf(in.views[0].span()));
    EXPECT_EQ(Accessor(out, out.root()["nodes"].at(0).extension("ACME_mystery")["data"]).vectors<2>().at(0),
              vec2(1, 2));
    EXPECT_FALSE(out.json.contains("extensionsRequired"));
}

TEST_F(Writing, AViewThatNamesAnotherMayBeReplaced) {
    file.put(shapes::sphere(vec3(0), 1, 8), {});
    for (Json& view : file.json()["bufferViews"]) view["extensions"]["ACME_parent"]["bufferView"] = 0;
    EXPECT_EQ(bakeAndOpen().json["bufferViews"][0]["extensions"]["ACME_parent"]["bufferView"], 0);
}

TEST_F(Writing, CutVerticesKeepEveryAttributeOfTheirCorners) {
    const Mesh ball = shapes::sphere(vec3(0), 1, 8);
    file.put(ball, {});
    const GltfDocument out = bakeAndOpen();
    const Mesh cut = *readGltf(path("out.glb"))->scene.instances.at(0).mesh;
    ASSERT_GT(cut.positions.size(), ball.positions.size());
    for (size_t t = 0; t < ball.triangleCount(); ++t) {
        EXPECT_EQ(cut.corners(cut.positions, t), ball.corners(ball.positions, t));
        EXPECT_EQ(cut.corners(cut.uvSets[0], t), ball.corners(ball.uvSets[0], t));
    }
    EXPECT_EQ(out.json["accessors"].size(), 5u);
}

TEST_F(Writing, InstancesShareStorageAndOthersKeepTheirMaterial) {
    putThreeBalls();
    const GltfDocument out = bakeAndOpen();
    const auto attribute = [&](size_t node, const char* name) {
        return primitiveOfNode(out, node)["attributes"][name].whole(kNone);
    };
    EXPECT_EQ(attribute(0, "POSITION"), attribute(1, "POSITION"));
    EXPECT_EQ(attribute(0, "POSITION"), attribute(2, "POSITION"));
    EXPECT_NE(attribute(0, "TEXCOORD_1"), attribute(1, "TEXCOORD_1"));
    EXPECT_EQ(attribute(2, "TEXCOORD_1"), kNone);
    EXPECT_EQ(materialOfNode(out, 0).extension(kKilnLighting)["source"].whole(), 0u);
    EXPECT_EQ(materialOfNode(out, 2).json(), file.json()["materials"][0]);
}

TEST_F(Writing, FallbackGivesLuxOrForUnlitRadiance) {
    file.put(shapes::floor(1), file.material(vec3(1)));
    file.put(shapes::floor(1, {3, 0, 0}),
             file.material(vec3(1), {{"extensions", {{"KHR_materials_unlit", Json::object()}}}}));
    const GltfDocument out = bakeAndOpen();
    for (const auto& [node, wanted] : {std::pair(0, kPi), {1, 1.0f}}) {
        const Field lightmap = materialOfNode(out, node).extension(kMozLightmap);
        const Field image = lightmap["index"].follow(out.root()["textures"])["source"].follow(out.root()["images"]);
        const vec3 decoded = linearFromSrgb(decodeImage(out.view(image["bufferView"]))->at(5, 5));
        EXPECT_TRUE(isNear(decoded * float(lightmap["intensity"].number()), wanted, 0.005f));
    }
}

TEST_F(Writing, LightmapTakesTheNextFreeUvSetAndLosesNone) {
    Mesh tile = shapes::floor(1);
    tile.uvSets.push_back(tile.uvSets[0]);
    const Json occlusion{{"occlusionTexture", {{"index", file.texture(Image<Rgba8>(1, 1))}, {"texCoord", 1}}}};
    file.put(tile, file.material(vec3(1), occlusion));
    file.put(tile, file.material(vec3(1)), {{"translation", {3, 0, 0}}});
    tile.uvSets.clear();
    file.put(tile, {}, {{"translation", {6, 0, 0}}});
    const GltfDocument out = bakeAndOpen();
    EXPECT_EQ(materialOfNode(out, 0).extension(kMozLightmap)["texCoord"].whole(), 2u);
    EXPECT_EQ(primitiveOfNode(out, 1)["attributes"]["_KILN_TEXCOORD_1"].json(),
              file.json()["meshes"][1]["primitives"][0]["attributes"]["TEXCOORD_1"]);
    EXPECT_TRUE(primitiveOfNode(out, 2)["attributes"]["TEXCOORD_0"]);
    for (const float x : {0.0f, 3.0f, 6.0f}) EXPECT_TRUE(isNear(luxIn("out.glb", {x, 0, 0}, kUp), kPi, 0.005f));
}

TEST_F(Writing, APrimitiveThatSpansPagesBecomesOneForEach) {
    file.put(shapes::box(vec3(0), vec3(1)), file.material(vec3(1)));
    file.light({{"type", "directional"}, {"intensity", 2}}, vec3(0));
    settings.atlas = {.texelsPerMetre = 5, .maxPageSize = 16};
    const GltfDocument out = bakeAndOpen();
    ASSERT_EQ(out.json["meshes"][0]["primitives"].size(), 6u);
    EXPECT_EQ(materialOfNode(out, 0, 5).extension(kKilnLighting)["page"].whole(), 5u);
    for (const vec3 axis : kAxes)
        EXPECT_TRUE(isNear(luxIn("out.glb", axis, axis), axis == kUp ? kPi + 2 : kPi, 0.005f));

    settings.atlas = {.pageSize = 16};
    bakeFile("out.glb", "again.glb");
    const Json again = documentIn("again.glb").json;
    EXPECT_EQ(again["meshes"][0]["primitives"].size(), 1u);
    EXPECT_EQ(again["materials"].size(), 1u);
    EXPECT_EQ(again["images"].size(), 1u);
}

TEST_F(Writing, SharedMeshesStaySharedAndEachNodeHasItsOwnLight) {
    file.put(shapes::box(vec3(0), vec3(1)), file.material(vec3(0)));
    file.node({{"mesh", 0}, {"translation", {90, 0, 0}}, {"scale", {1, -1, 0.5}}});
    file.light({{"type", "directional"}, {"intensity", 2}}, vec3(0));
    settings.atlas.shareMeshes = true;
    const GltfDocument out = bakeAndOpen();
    EXPECT_EQ(out.json["meshes"].size(), 1u);
    EXPECT_FALSE(materialOfNode(out, 1).extension(kMozLightmap));
    for (const vec3 centre : {vec3(0), vec3(90, 0, 0)}) {
        for (const vec3 axis : {kUp, kDown})
            EXPECT_TRUE(isNear(luxIn("out.glb", centre + axis, axis), axis == kUp ? kPi + 2 : kPi, 0.005f));
    }
}

TEST_F(Writing, BakingABakedFileGivesTheSameFile) {
    putThreeBalls();
    file.put(shapes::floor(1, {0, -2, 0}), {});
    const GltfDocument first = bakeAndOpen();
    bakeFile("out.glb", "second.glb");
    bakeFile("second.glb", "third.glb");
    const GltfDocument second = documentIn("second.glb");
    for (const char* kind : {"accessors", "bufferViews", "images", "materials", "meshes", "samplers", "textures"}) {
        EXPECT_EQ(second.json[kind].size(), first.json[kind].size()) << kind;
    }
    EXPECT_EQ(second.json["nodes"], first.json["nodes"]);
    EXPECT_NEAR(textIn("third.glb").size(), textIn("out.glb").size(), 16);
    EXPECT_EQ(luxIn("third.glb", {0, -2, 0}, kUp), luxIn("out.glb", {0, -2, 0}, kUp));
}

TEST_F(Writing, ACloneThatWasEditedKeepsItsEdit) {
    putThreeBalls();
    file.document() = bakeAndOpen();
    file.json()["materials"][1]["name"] = "edited";
    const GltfDocument out = bakeAndOpen();
    EXPECT_EQ(materialOfNode(out, 0).name(), "edited");
    EXPECT_FALSE(materialOfNode(out, 2)["name"]);
}

TEST_F(Writing, KeptUvsOfAnEarlierBakeAreBakedIntoAgain) {
    putThreeBalls();
    bakeAndOpen();
    settings.atlas = {.pageSize = 64, .keepUvs = true};
    bakeFile("out.glb", "kept.glb");
    const GltfContents before = readGltf(path("out.glb")).value(), after = readGltf(path("kept.glb")).value();
    EXPECT_EQ(after.lighting.value().layout.pageSize, 64);
    EXPECT_EQ(after.lighting.value().layout.receivers.at(1).uvs, before.lighting.value().layout.receivers.at(1).uvs);
}

TEST_F(Writing, ALightThatWasMovedIsStoredWhereItWasBaked) {
    file.put(shapes::floor(1), {});
    const uint32_t lamp = file.light({{"type", "spot"}}, {0, 1, 0});
    file.json()["scenes"][0]["nodes"].erase(lamp);
    file.node({{"children", {lamp}}, {"translation", {3, 0, 0}}, {"scale", {2, 2, 2}}});
    BakeInput input = read().value();
    input.scene.lights[0].position = {1, 2, 3};
    input.scene.lights[0].direction = {0.6f, -0.8f, 0};
    ASSERT_TRUE(writeBaked(path("out.glb"), input, {}));
    const Light stored = readGltf(path("out.glb"))->scene.lights.at(0);
    EXPECT_LT(glm::distance(stored.position, dvec3(1, 2, 3)) + glm::distance(stored.direction, vec3(0.6f, -0.8f, 0)),
              1e-5);

    file.json()["nodes"][lamp]["children"] = {file.document().add("nodes", {{"mesh", 0}})};
    input = read().value();
    input.scene.lights[0].position.x += 1;
    EXPECT_THAT(writeBaked(path("out.glb"), input, {}).error().message, testing::HasSubstr("also carries a mesh"));
}

// tests/data/README.md says how the file was made. It must never be made again.
TEST_F(Writing, AFileOfFormatOneStillOpensAndBakes) {
    std::filesystem::copy(KILN_TEST_DATA "/format-1.glb", path("old.glb"));
    const GltfContents old = readGltf(path("old.glb")).value();
    EXPECT_EQ(old.formatVersion, 1u);
    EXPECT_EQ(old.lighting.value().layout.pageSize, 64);
    EXPECT_EQ(old.lighting.value().layout.receivers.size(), old.scene.instances.size());
    EXPECT_EQ(old.scene.sky.radianceNits, vec3(1));
    EXPECT_TRUE(isNear(luxIn("old.glb", {0, 3.2f, -2.7f}, kUp), kPi + 2, 0.01f));
    settings.samples = 32;
    bakeFile("old.glb", "new.glb");
    EXPECT_TRUE(isNear(luxIn("new.glb", {0, 3.2f, -2.7f}, kUp), kPi, 0.01f));
}

TEST_F(Writing, AFileOfFormatTwoStillOpensAndIsUndone) {
    std::filesystem::copy(KILN_TEST_DATA "/format-2.glb", path("old.glb"));
    const GltfContents old = readGltf(path("old.glb")).value();
    EXPECT_EQ(old.formatVersion, 2u);
    EXPECT_TRUE(isNear(luxIn("old.glb", {30, 0, 30}, kUp), kPi + 2, 0.02f));
    EXPECT_TRUE(isNear(luxIn("old.glb", {30, 0, 30}, kDown), kPi, 0.02f));
    EXPECT_TRUE(isNear(luxIn("old.glb", {0, 5, 0}, kUp), kPi + 2, 0.02f));
    const ProbeGrid& probes = old.lighting.value().probes;
    EXPECT_FALSE(probes.finerSites.empty());
    EXPECT_LT(irradiance(sampleProbes(probes, kUp), kUp).g, 0.01f);
    EXPECT_TRUE(isNear(irradiance(sampleProbes(probes, {30, 1, 30}), kUp), kPi + 2, 0.15f));
    EXPECT_EQ(placedTriangles(readForBaking(path("old.glb"), {}).value().scene), 14u);

    for (const uint32_t entry : {3u, 8u, 0x7ffffff8u, 0xfffffff8u}) {
        file = GltfBuilder(documentIn("old.glb"));
        Json& tree = file.json()["extensions"]["KILN_lighting"]["probes"]["tree"];
        tree["bufferView"] = file.document().addView(copyBytes(std::vector(probes.tree.size(), entry)));
        file.save(path("bad.glb"));
        EXPECT_THAT(readGltf(path("bad.glb")).error().message,
                    testing::HasSubstr("probes.tree: the probes' tree is damaged"));
    }
}

TEST_F(Writing, ACompressedFileOfFormatTwoStillOpens) {
    std::filesystem::copy(KILN_TEST_DATA "/format-2-compressed.glb", path("old.glb"));
    EXPECT_TRUE(isNear(luxIn("old.glb", {30, 0, 30}, kUp), kPi + 2, 0.02f));
    EXPECT_TRUE(isNear(luxIn("old.glb", {30, 0, 30}, kDown), kPi, 0.02f));
    const ProbeGrid probes = readGltf(path("old.glb")).value().lighting.value().probes;
    EXPECT_TRUE(isNear(irradiance(sampleProbes(probes, {30, 1, 30}), kUp), kPi + 2, 0.15f));
}

TEST_F(Writing, StoredGroupsAndFiresStillReadAndDamagedOnesAreRefused) {
    GltfContents old = readGltf(KILN_TEST_DATA "/format-1-groups.glb").value();
    BakedLighting& lighting = old.lighting.value();
    EXPECT_THAT(lighting.groups, testing::ElementsAre("", "day", "fire"));
    EXPECT_THAT(lighting.fires, testing::ElementsAre(old.scene.fires.at(0).id));
    EXPECT_EQ(lighting.pages.at(0).fireShares.at(8, 8), Rgba8(255, 0, 0, 0));
    EXPECT_EQ(lighting.probes.fires.size(), lighting.probes.cellCount());
    mixGroups(lighting, std::array{GroupWeight{"day", vec3(3)}, GroupWeight{"fire", vec3(0)}});
    EXPECT_TRUE(isNear(lighting.pages[0].irradianceLux.at(8, 8), kPi + 6, 0.01f));
    EXPECT_TRUE(isNear(irradiance(sampleProbes(lighting.probes, {0, 1, 0}), kUp), kPi + 6, 0.1f));

    const std::string whole(textOf(readFile(KILN_TEST_DATA "/format-1-groups.glb").value()));
    for (const auto& [from, to, message] :
         {std::tuple(R"("day","fire"])", R"("day"       ])", "each of 2 light groups"),
          {R"("node":2)", R"("node":9)", "fires[0].node"}}) {
        writeText("bad.glb", std::string(whole).replace(whole.find(from), std::strlen(from), to));
        EXPECT_THAT(readGltf(path("bad.glb")).error().message, testing::HasSubstr(message));
    }
}

TEST_F(Writing, StoredProbesStillReadAndDamagedOnesAreRefused) {
    const ProbeGrid grid = readGltf(KILN_TEST_DATA "/format-1-probes.glb")->lighting.value().probes;
    EXPECT_EQ(grid.counts, ivec3(3));
    EXPECT_TRUE(isNear(irradiance(sampleProbes(grid, {-2, 1, -2.8}), {1, 0, 0}), {1.911f, 1.376f, 0.982f}, 0.002f));

    const std::string whole(textOf(readFile(KILN_TEST_DATA "/format-1-probes.glb").value()));
    for (const auto& [from, to, message] : {std::tuple("[3,3,3]", "[3,3,4]", "do not hold 36 probes"),
                                            {"[3,3,3]", "[3,0,3]", "probes.counts"},
                                            {R"("spacing":3)", R"("spacing":0)", "probes.spacing"}}) {
        writeText("bad.glb", std::string(whole).replace(whole.find(from), std::strlen(from), to));
        EXPECT_THAT(readGltf(path("bad.glb")).error().message, testing::HasSubstr(message));
    }
}

}  // namespace
}  // namespace kiln::test
