// Extensions that change what is baked, or that name objects which a bake clones.
#include <set>

#include "kiln/atlas/lookup.hpp"
#include "kiln/effects/fire.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "support/round_trip.hpp"
#include "support/stage.hpp"
#include "support/workspace.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";
constexpr const char* kVariants = "KHR_materials_variants";

class Drawn : public CasterSink {
public:
    void rigid(const Caster& caster) override {
        if (caster.drawn || caster.casts) objects.push_back(caster.id.object);
    }
    std::vector<uint32_t> objects;
};

class Extensions : public Workspace {
protected:
    Json& primitive(size_t mesh = 0) { return file.json()["meshes"][mesh]["primitives"][0]; }

    void require(const char* name) {
        file.document().declareExtension(name);
        file.document().add("extensionsRequired", name);
    }

    static Json visible(bool is) { return {{"extensions", {{"KHR_node_visibility", {{"visible", is}}}}}}; }

    // Its keys are at 0, 1 and 2 seconds.
    void animate(const std::string& pointer, uint32_t keys) {
        file.document().declareExtension("KHR_animation_pointer");
        const Json sampler{{"input", file.accessor(bytesOf(std::array{0.0f, 1.0f, 2.0f}), "SCALAR")},
                           {"output", keys},
                           {"interpolation", "STEP"}};
        const Json target{{"path", "pointer"}, {"extensions", {{"KHR_animation_pointer", {{"pointer", pointer}}}}}};
        file.document().add("animations", {{"samplers", Json::array({sampler})},
                                           {"channels", Json::array({{{"sampler", 0}, {"target", target}}})}});
    }
    uint32_t keys(float a, float b, float c) { return file.accessor(bytesOf(std::array{a, b, c}), "SCALAR"); }
    uint32_t keys(vec3 a, vec3 b, vec3 c) { return file.accessor(bytesOf(std::array{a, b, c}), "VEC3"); }
    uint32_t flags(Bytes values) {
        return file.document().add("accessors",
                                   storeElements(file.document(), {{"type", "SCALAR"}, {"componentType", 5121}},
                                                 std::move(values), ViewTarget::None));
    }

    // A box whose sides lie on six pages, so that its material needs five clones.
    void putBoxOnSixPages(const Json& more = Json::object()) {
        file.put(shapes::box(vec3(0), vec3(1)), file.material(vec3(0.5f), more));
        settings.atlas = {.texelsPerMetre = 5, .maxPageSize = 16};
    }

    // The first bake, and then a bake of that.
    std::array<GltfDocument, 2> bakeTwice() {
        GltfDocument first = bakeAndOpen();
        bakeFile("out.glb", "again.glb");
        return {std::move(first), documentIn("again.glb")};
    }

    Json bakedAgainOnOnePage() {
        settings.atlas = {.pageSize = 16};
        bakeFile("out.glb", "one-page.glb");
        return documentIn("one-page.glb").json;
    }

    vec3 luxAt(vec3 position, vec3 normal = kUp) {
        const GltfContents contents = readGltf(path("out.glb")).value();
        return lookUpLightmap(contents.scene, contents.lighting.value(), position, normal).value();
    }

    Model model() {
        file.save(path("in.glb"));
        return readForDrawing(path("in.glb")).value().model;
    }

    static std::vector<uint32_t> drawnAt(Model& model, double seconds) {
        model.pose(seconds);
        Drawn sink;
        model.enumerate(sink);
        return sink.objects;
    }

    static std::multiset<std::string> pointersOf(const Json& animation) {
        std::multiset<std::string> pointers;
        for (const Field& channel : Field(animation)["channels"].items())
            pointers.insert(channel["target"].extension("KHR_animation_pointer")["pointer"].text());
        return pointers;
    }

    static std::multiset<std::string> pointersToMaterialsInUse(const Json& json, const char* property) {
        std::multiset<std::string> pointers;
        for (const Field& each : Field(json)["meshes"].at(0)["primitives"].items())
            pointers.insert(fmt::format("/materials/{}/{}", each["material"].whole(), property));
        return pointers;
    }
};

TEST_F(Extensions, EveryVariantReadsThePageOfItsPrimitiveAndKeepsItsUvs) {
    putBoxOnSixPages({{"name", "plain"}});
    const Json occlusion{{"index", file.texture(Image<Rgba8>(1, 1))}, {"texCoord", 1}};
    const uint32_t worn = file.material(vec3(0.2f), {{"name", "worn"}, {"occlusionTexture", occlusion}});
    primitive()["attributes"]["TEXCOORD_1"] = primitive()["attributes"]["TEXCOORD_0"];
    require(kVariants);
    file.json()["extensions"][kVariants] = Json::parse(R"({"variants": [{"name": "new"}, {"name": "old"}]})");
    primitive()["extensions"][kVariants]["mappings"] = {{{"material", 0}, {"variants", {0}}},
                                                        {{"material", worn}, {"variants", {1}}}};
    for (const GltfDocument& out : bakeTwice()) {
        const Field materials = out.root()["materials"];
        EXPECT_EQ(materials.size(), 12u);
        for (const Field& part : out.root()["meshes"].at(0)["primitives"].items()) {
            const Field own = part["material"].follow(materials), mappings = part.extension(kVariants)["mappings"];
            const Field other = mappings.at(1)["material"].follow(materials);
            EXPECT_EQ(mappings.at(0)["material"].json(), part["material"].json());
            EXPECT_EQ(other.name(), "worn");
            EXPECT_EQ(other.extension(kKilnLighting)["page"].whole(kNone),
                      own.extension(kKilnLighting)["page"].whole());
            EXPECT_EQ(other.extension(kMozLightmap)["texCoord"].whole(kNone), 2u);
            EXPECT_EQ(Accessor(out, part["attributes"]["TEXCOORD_1"]).floats(),
                      Accessor(out, part["attributes"]["TEXCOORD_0"]).floats());
        }
    }
    const Json merged = bakedAgainOnOnePage();
    EXPECT_EQ(merged["materials"].size(), 2u);
    ASSERT_EQ(merged["meshes"][0]["primitives"].size(), 1u);
    EXPECT_EQ(merged["meshes"][0]["primitives"][0]["extensions"][kVariants], primitive()["extensions"][kVariants]);
}

TEST_F(Extensions, AVariantOfWhatMovesGetsNoLightmap) {
    const uint32_t shared = file.material(vec3(1));
    file.put(shapes::floor(1), shared);
    file.put(shapes::floor(1), file.material(vec3(0)), {{"extras", {{"kiln_static", false}}}});
    primitive(1)["extensions"][kVariants]["mappings"][0] = {{"material", shared}, {"variants", {0}}};
    for (const GltfDocument& out : bakeTwice()) {
        EXPECT_EQ(out.json["meshes"][1], file.json()["meshes"][1]);
        EXPECT_EQ(out.json["materials"][shared], file.json()["materials"][shared]);
    }
}

TEST_F(Extensions, APointerAnimatesEveryCloneOfItsMaterial) {
    constexpr const char* kRoughness = "pbrMetallicRoughness/roughnessFactor";
    putBoxOnSixPages();
    animate(fmt::format("/materials/0/{}", kRoughness), keys(0, 1, 0));
    for (const GltfDocument& out : bakeTwice())
        EXPECT_EQ(pointersOf(out.json["animations"][0]), pointersToMaterialsInUse(out.json, kRoughness));
    EXPECT_EQ(bakedAgainOnOnePage()["animations"], file.json()["animations"]);

    // A clone that has been edited stays, and so does its animation. The others have no channel, as Kiln 0.1.0 left
    // them.
    file.document() = documentIn("out.glb");
    file.json()["materials"][3]["name"] = "edited";
    file.json()["animations"][0]["channels"].get_ref<Json::array_t&>().resize(1);
    const GltfDocument out = bakeAndOpen();
    EXPECT_THAT(
        pointersOf(out.json["animations"][0]),
        UnorderedElementsAre(fmt::format("/materials/0/{}", kRoughness), fmt::format("/materials/3/{}", kRoughness)));
}

TEST_F(Extensions, AnimatedWeightsFollowClonedMeshesAndSplitInstances) {
    const Json still{{"kiln_static", true}};
    file.put(shapes::floor(1), {}, {{"extras", still}});
    primitive()["targets"][0]["POSITION"] = file.accessor(bytesOf(std::vector(4, kUp)), "VEC3");
    const uint32_t places = file.accessor(bytesOf(std::array{vec3(3, 0, 0), vec3(6, 0, 0)}), "VEC3");
    file.node(
        {{"mesh", 0}, {"extras", still}, {"extensions", {{kInstancing, {{"attributes", {{"TRANSLATION", places}}}}}}}});
    animate("/meshes/0/weights", keys(0, 1, 0));
    animate("/nodes/1/weights", keys(0, 1, 0));
    settings.atlas = {.texelsPerMetre = 6, .maxPageSize = 16};
    for (const GltfDocument& out : bakeTwice()) {
        EXPECT_THAT(pointersOf(out.json["animations"][0]),
                    ElementsAre("/meshes/0/weights", "/meshes/1/weights", "/meshes/2/weights"));
        EXPECT_THAT(pointersOf(out.json["animations"][1]), ElementsAre("/nodes/2/weights", "/nodes/3/weights"));
    }
}

TEST_F(Extensions, ALightThatIsAnimatedIsLiveAndPlays) {
    file.put(shapes::floor(1), {});
    file.light({{"type", "directional"}, {"intensity", 2}, {"color", {1, 0.5, 0}}}, vec3(0));
    file.light({{"type", "directional"}, {"intensity", 1}}, vec3(0), {{"extras", {{"kiln_mode", "baked"}}}});
    const uint32_t profiled =
        file.node({{"extensions", {{"EXT_lights_ies", {{"light", 0}}}}}, {"translation", {0, 1, 0}}});
    constexpr std::string_view kProfile = "TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 10\n0 180\n0\n8 8";
    file.json()["extensions"]["EXT_lights_ies"]["lights"][0] = {
        {"bufferView", file.document().addView(Bytes(kProfile.begin(), kProfile.end()))},
        {"mimeType", "application/x-ies-lm-63"}};
    for (const int light : {0, 1})
        animate(fmt::format("/extensions/KHR_lights_punctual/lights/{}/intensity", light), keys(2, 6, 2));
    animate(fmt::format("/nodes/{}/extensions/EXT_lights_ies/multiplier", profiled), keys(1, 3, 1));
    bakeAndOpen();
    EXPECT_TRUE(isNear(luxAt(vec3(0)), kPi + 1, 0.005f));

    Model played = readForDrawing(path("out.glb")).value().model;
    played.pose(1.5);
    EXPECT_EQ(played.scene.lights.at(0).intensity, vec3(6, 3, 0));
    EXPECT_EQ(played.scene.lights.at(1).intensity, vec3(1));
    EXPECT_EQ(played.scene.lights.at(2).intensity, vec3(24));
}

TEST_F(Extensions, APointerMovesANodeOnlyThroughItsTransform) {
    file.put(shapes::floor(1), {});
    file.node({{"mesh", 0}, {"extras", {{"score", 0}}}});
    animate("/nodes/0/translation", keys(vec3(0), vec3(4, 0, 0), vec3(0)));
    animate("/nodes/1/extras/score", keys(0, 1, 2));
    Model played = model();
    played.pose(1.5);
    EXPECT_EQ(played.scene.instances.at(0).worldFromMesh[3].x, 4);
    EXPECT_TRUE(played.scene.instances.at(1).still);
}

TEST_F(Extensions, AnimatedEmissionIsBakedAtItsLeastAndDrawnAsItIs) {
    const Json glow{{"emissiveFactor", {1, 1, 1}},
                    {"extensions", {{"KHR_materials_emissive_strength", {{"emissiveStrength", 4}}}}}};
    file.put(shapes::insideOut(shapes::box(vec3(0), vec3(1))), file.material(vec3(0), glow));
    animate("/materials/0/emissiveFactor", keys(vec3(1), vec3(1, 0.5f, 0), vec3(1)));
    animate("/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", keys(4, 2, 9));
    settings.samples = 64;
    bakeAndOpen();
    EXPECT_TRUE(isNear(luxAt({0, -1, 0}), kPi * vec3(2, 1, 0), 0.03f));
    EXPECT_EQ(readForDrawing(path("out.glb"))->model.scene.instances.at(0).material->emissionNits, vec3(4));

    file.json()["nodes"][0]["extras"]["kiln_static"] = true;
    EXPECT_EQ(read()->scene.instances.at(0).material->emissionNits, vec3(4));
}

TEST_F(Extensions, WhatIsHiddenNeitherCastsNorShinesNorIsDrawn) {
    require("KHR_node_visibility");
    file.put(shapes::floor(1), file.material(vec3(0)));
    Json roof = visible(true);
    roof["extras"]["kiln_static"] = true;
    file.put(shapes::floor(9, {0, 1, 0}),
             file.material(vec3(0), {{"emissiveFactor", {1, 0, 0}}, {"doubleSided", true}}), roof);
    file.light({{"type", "point"}}, {0, 0.5, 0}, {{"extras", {{"kiln_mode", "baked"}}}});
    file.node({{"extras", {{"kiln_fire", "torch"}, {"kiln_mode", "baked"}}}, {"translation", {0, 0.2, 0}}});
    file.json()["scenes"][0]["nodes"] = {0};
    Json parent = visible(false);
    parent["children"] = {1, 2, 3};
    file.node(parent);
    const GltfDocument out = bakeAndOpen();
    EXPECT_TRUE(isNear(luxAt(vec3(0)), kPi, 0.005f));
    EXPECT_EQ(out.json["meshes"][1], file.json()["meshes"][1]);

    Model played = readForDrawing(path("out.glb")).value().model;
    EXPECT_THAT(drawnAt(played, 0), ElementsAre(0));
    EXPECT_EQ(played.scene.lights.at(0).intensity, vec3(0));
    EXPECT_EQ(caught(played.scene.fires.at(0), 1), 0);
}

TEST_F(Extensions, WhatIsShownAndHiddenByAnAnimationIsLeftOutOfTheBakeAndPlays) {
    file.put(shapes::floor(1), {});
    file.light({{"type", "point"}, {"intensity", 5}}, {0, 1, 0}, {{"extras", {{"kiln_fire", "torch"}}}});
    file.json()["scenes"][0].erase("nodes");
    for (const bool atFirst : {false, true}) {
        file.json()["nodes"][2] = visible(atFirst);
        file.json()["nodes"][2]["children"] = {0, 1};
        file.json()["scenes"][0]["nodes"] = {2};
        if (!atFirst) animate("/nodes/2/extensions/KHR_node_visibility/visible", flags({0, 1, 0}));
        Model played = model();
        EXPECT_FALSE(played.scene.instances.at(0).still);
        EXPECT_EQ(played.scene.lights.at(0).mode, LightMode::Live);
        EXPECT_FALSE(played.scene.fires.at(0).baked);
        for (const auto& [seconds, shown] : {std::pair(0.5, 0u), {1.5, 1u}, {2.5, 0u}}) {
            EXPECT_EQ(drawnAt(played, seconds).size(), shown);
            EXPECT_EQ(played.scene.lights[0].intensity, vec3(5.0f * shown));
            EXPECT_EQ(caught(played.scene.fires[0], seconds), shown);
        }
    }
}

TEST_F(Extensions, WhatAGraphChangesIsNotStill) {
    require("KHR_interactivity");
    file.put(shapes::floor(1), file.material(vec3(1), {{"emissiveFactor", {1, 1, 1}}}));
    for (int copy = 0; copy < 3; ++copy) file.node({{"mesh", 0}});
    file.light({{"type", "point"}}, vec3(0));
    file.json()["extensions"]["KHR_interactivity"] = Json::parse(R"({"graphs": [{
        "declarations": [{"op": "pointer/get"}, {"op": "pointer/set"}, {"op": "pointer/interpolate"}],
        "nodes": [
          {"declaration": 0, "configuration": {"pointer": {"value": ["/nodes/0/scale"]}}},
          {"declaration": 1, "configuration": {"pointer": {"value": ["/nodes/1/scale"]}}},
          {"declaration": 2, "configuration": {"pointer": {"value": ["/nodes/[n]/rotation"]}},
           "values": {"n": {"value": [2]}}},
          {"declaration": 1, "values": {"n": {"value": ["/nodes/3"]}},
           "configuration": {"pointer": {"value": ["/nodes/{n}/extensions/KHR_node_visibility/visible"]}}},
          {"declaration": 1,
           "configuration": {"pointer": {"value": ["/extensions/KHR_lights_punctual/lights/0/color"]}}},
          {"declaration": 1, "configuration": {"pointer": {"value": ["/materials/0/emissiveFactor"]}},
           "values": {"value": {"value": [1, 0.5, 0]}}}]}]})");
    const Scene scene = read().value().scene;
    for (const Instance& instance : scene.instances) EXPECT_EQ(instance.still, instance.id.object == 0);
    EXPECT_EQ(scene.lights.at(0).mode, LightMode::Live);
    EXPECT_EQ(scene.instances.at(0).material->emissionNits, vec3(1, 0.5f, 0));
}

TEST_F(Extensions, AGraphSetsEveryCloneOfAMaterialAndThenGoesOn) {
    putBoxOnSixPages();
    file.document().declareExtension("KHR_interactivity");
    file.json()["extensions"]["KHR_interactivity"] = Json::parse(R"({"graphs": [{
        "types": [{"signature": "float"}, {"signature": "int"}],
        "declarations": [{"op": "event/onStart"}, {"op": "math/Pi"}, {"op": "pointer/set"}, {"op": "debug/log"}],
        "nodes": [
          {"declaration": 0, "flows": {"out": {"node": 2}}},
          {"declaration": 1},
          {"declaration": 2, "values": {"m": {"value": [0], "type": 1}, "value": {"node": 1}},
           "configuration": {"pointer": {"value": ["/materials/[m]/alphaCutoff"]}, "type": {"value": [0]}},
           "flows": {"out": {"node": 4}}},
          {"declaration": 1},
          {"declaration": 3, "values": {"x": {"node": 3}}}]}]})");
    for (const GltfDocument& out : bakeTwice()) {
        const Field nodes = out.root().extension("KHR_interactivity")["graphs"].at(0)["nodes"];
        std::multiset<std::string> set;
        uint64_t at = nodes.at(0)["flows"]["out"]["node"].whole();
        while (nodes.at(at)["declaration"].whole() == 2) {
            const Field node = nodes.at(at);
            const std::string pointer = node["configuration"]["pointer"]["value"].at(0).text();
            set.insert(node["values"]["m"] ? "/materials/0/alphaCutoff" : pointer);
            EXPECT_EQ(node["values"]["value"]["node"].whole(), 1u);
            ASSERT_GT(node["flows"]["out"]["node"].whole(), at);
            at = node["flows"]["out"]["node"].whole();
        }
        EXPECT_EQ(set, pointersToMaterialsInUse(out.json, "alphaCutoff"));
        EXPECT_EQ(at, nodes.size() - 1);
        EXPECT_EQ(nodes.at(at)["values"]["x"]["node"].whole(), at - 1);
    }
    EXPECT_EQ(bakedAgainOnOnePage()["extensions"]["KHR_interactivity"], file.json()["extensions"]["KHR_interactivity"]);
}

TEST_F(Extensions, InstancesKeepTheirAttributesAndBounceTheirColour) {
    const std::array colours{vec3(1, 0, 0), vec3(0, 0.5f, 1)};
    const Json attributes{{"TRANSLATION", file.accessor(bytesOf(std::array{vec3(0), vec3(5, 0, 0)}), "VEC3")},
                          {"_COLOR_0", file.accessor(bytesOf(colours), "VEC3")},
                          {"_AGE", flags({7, 9})}};
    const Json features{{"featureIds", Json::array({{{"featureCount", 2}}})}};
    require(kInstancing);
    file.document().declareExtension("EXT_instance_features");
    file.put(shapes::insideOut(shapes::box(vec3(0), vec3(1))),
             file.material(vec3(0.5f), {{"emissiveFactor", {1, 1, 1}}}),
             {{"extensions", {{kInstancing, {{"attributes", attributes}}}, {"EXT_instance_features", features}}}});
    settings.samples = 128;
    // A page each, so that they are split.
    settings.atlas = {.texelsPerMetre = 2, .maxPageSize = 16};
    for (const GltfDocument& out : bakeTwice()) {
        ASSERT_EQ(out.json["nodes"].size(), 3u);
        EXPECT_THAT(out.json["extensionsUsed"], testing::Contains(kInstancing));
        for (const size_t i : {0, 1}) {
            const Field child = out.root()["nodes"].at(i + 1), own = child.extension(kInstancing)["attributes"];
            EXPECT_THAT(Accessor(out, own["_COLOR_0"]).vectors<3>(), ElementsAre(colours[i]));
            EXPECT_THAT(Accessor(out, own["_AGE"]).indices(), ElementsAre(7 + 2 * i));
            EXPECT_EQ(child.extension("EXT_instance_features")["featureIds"].at(0)["attribute"].whole(), 0u);
            EXPECT_THAT(Accessor(out, own["_FEATURE_ID_0"]).floats(), ElementsAre(i));
        }
    }
    for (const size_t i : {0, 1})
        EXPECT_TRUE(isNear(luxAt({5.0f * i, -1, 0}), kPi / (1.0f - 0.5f * colours[i]), 0.04f));
}

TEST_F(Extensions, TagsOfAMeshApplyWhereItsNodesHaveNone) {
    file.put(shapes::floor(1), {});
    file.node({{"mesh", 0}, {"extras", {{"kiln_density", 3}}}});
    file.json()["meshes"][0]["extras"] = {{"kiln_cast", false}, {"kiln_density", 2}};
    const BakeInput input = read().value();
    EXPECT_THAT(input.warnings, testing::IsEmpty());
    for (const Instance& instance : input.scene.instances) {
        EXPECT_FALSE(instance.casts);
        EXPECT_EQ(instance.densityScale, 2 + instance.id.object);
    }
}

TEST_F(Extensions, LightsOfAnUnknownKindAreNamed) {
    file.light({{"type", "point"}}, vec3(0));
    file.document().declareExtension("EXT_lights_image_based");
    EXPECT_THAT(read()->warnings, ElementsAre(testing::HasSubstr("EXT_lights_image_based")));
}

// The ratified extensions that a bake only keeps. Each is required, is on something that is cloned, and names what it
// can name.
TEST_F(Extensions, RatifiedOnesThatAreOnlyKeptStayTrue) {
    const Json packet{{"KHR_xmp_json_ld", {{"packet", 0}}}};
    const Json nodeExtensions{{"KHR_node_hoverability", {{"hoverable", false}}},
                              {"KHR_node_selectability", {{"selectable", false}}},
                              {"KHR_xmp_json_ld", packet["KHR_xmp_json_ld"]}};
    const Json read{{"index", file.texture(Image<Rgba8>(1, 1))}, {"texCoord", 1}};
    const std::vector<std::pair<const char*, Json>> finishes{
        {"KHR_materials_anisotropy", {{"anisotropyStrength", 0.5}, {"anisotropyTexture", read}}},
        {"KHR_materials_clearcoat", {{"clearcoatFactor", 1}, {"clearcoatTexture", read}}},
        {"KHR_materials_dispersion", {{"dispersion", 0.3}}},
        {"KHR_materials_ior", {{"ior", 1.7}}},
        {"KHR_materials_iridescence", {{"iridescenceFactor", 1}, {"iridescenceThicknessTexture", read}}},
        {"KHR_materials_sheen", {{"sheenColorFactor", {1, 0, 0}}, {"sheenRoughnessTexture", read}}},
        {"KHR_materials_specular", {{"specularFactor", 0.5}, {"specularColorTexture", read}}}};
    Mesh ball = shapes::withTangents(shapes::sphere(vec3(0), 1, 4));
    ball.uvSets.push_back(ball.uvSets[0]);
    float x = 0;
    for (const auto& [name, contents] : finishes) {
        require(name);
        Json extensions = packet;
        extensions[name] = contents;
        const uint32_t mesh = file.mesh(ball, file.material(vec3(1), {{"extensions", extensions}}));
        file.json()["meshes"][mesh]["extensions"] = packet;
        for (const bool receives : {true, false}) {
            file.node({{"mesh", mesh},
                       {"translation", {x += 3, 0, 0}},
                       {"extensions", nodeExtensions},
                       {"extras", {{"kiln_receive", receives}}}});
        }
    }
    for (const std::string& name : Field(nodeExtensions).keys()) require(name.c_str());
    file.json()["extensions"]["KHR_xmp_json_ld"]["packets"][0]["dc:title"] = "Balls";

    // Splats that share their accessors with triangles which are cut.
    require("KHR_gaussian_splatting");
    const Json attributes = primitive()["attributes"];
    file.json()["meshes"][0]["primitives"].push_back(
        {{"mode", 0},
         {"attributes",
          {{"POSITION", attributes["POSITION"]}, {"KHR_gaussian_splatting:ROTATION", attributes["TANGENT"]}}},
         {"extensions", {{"KHR_gaussian_splatting", {{"kernel", "ellipse"}}}}}});

    settings.atlas.pageSize = 64;
    const std::array outputs = bakeTwice();
    const GltfDocument in = documentIn("in.glb");
    for (const GltfDocument& out : outputs) {
        expectAllKept(in, out);
        EXPECT_EQ(out.json["extensionsRequired"], in.json["extensionsRequired"]);
        for (uint32_t m = 0; m < finishes.size(); ++m) {
            const Field lit = out.root()["nodes"].at(2 * m)["mesh"].follow(out.root()["meshes"])["primitives"].at(0);
            EXPECT_EQ(lit["material"].follow(out.root()["materials"]).extension(kKilnLighting)["texCoord"].whole(),
                      finishes[m].second.size() > 1 ? 2u : 1u)
                << finishes[m].first;
        }
    }
}

}  // namespace
}  // namespace kiln::test
