// Small files: geometry that came in compressed, --compress, --gpu-pages and the sky.
#include <set>

#include "kiln/atlas/atlas.hpp"
#include "kiln/atlas/lookup.hpp"
#include "kiln/atlas/texel_sites.hpp"
#include "kiln/io/compress/geometry_compression.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/gltf/compression.hpp"
#include "kiln/io/gltf/container_writer.hpp"
#include "kiln/io/gltf/grids.hpp"
#include "kiln/io/gltf/unused_objects.hpp"
#include "kiln/io/image/hdr_codecs.hpp"
#include "kiln/scene/sky_picture.hpp"
#include "support/program.hpp"
#include "support/rooms.hpp"

namespace kiln::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

// A sunlit yard with a ball, and a dim closed room whose thin walls cut the ground.
class SmallFiles : public Program {
protected:
    SmallFiles() {
        file = {};
        file.put(shapes::floor(4), file.material(vec3(0.5f), {{"pbrMetallicRoughness", {{"roughnessFactor", 0.4}}}}));
        file.put(shapes::box({-2.1f, 0.9f, 0.1f}, vec3(1)), file.material(vec3(0.5f), {{"doubleSided", true}}));
        ball = file.put(shapes::sphere({2, 0.6f, 0}, 0.5f, 24), file.material({0.8f, 0.2f, 0.1f}));
        file.light({{"type", "point"}, {"intensity", 0.1}}, {-2, 1, 0});
        file.light({{"type", "point"}, {"intensity", 50}}, {2, 2, 1});
    }

    void saveCompressed(bool draco) const {
        GltfDocument document = file.document();
        noteReferences(document);
        for (Json& mesh : itemsOf(document.json, "meshes")) {
            const Json attributes = mesh["primitives"][0]["attributes"];
            const auto gridOf = [&](const char* name) -> Json& {
                return document.json["accessors"][attributes[name].get<size_t>()][kDracoGrid];
            };
            if (!draco) continue;
            gridOf("POSITION") = {{"bits", 13}, {"origin", {-4, -4, -4}}, {"range", 8}};
            gridOf("NORMAL") = {{"bits", 8}};
        }
        if (!draco) document.meshopt = Meshopt::Ext;
        compressGeometry(document);
        writeDocument(document, path("in.glb"));
    }

    GltfContents bakeTo(const std::string& output, const std::string& more = "") {
        EXPECT_EQ(run(fmt::format("bake in.glb -o {} --device cpu --texels-per-metre 7 --samples 16 --sun=1,2,1:2000 "
                                  "--sky 100 --probe-spacing 2 {}",
                                  output, more)),
                  0)
            << err;
        return readGltf(path(output)).value();
    }

    Json jsonOf(const std::string& name) const {
        const std::string text = textIn(name);
        return Json::parse(text.substr(20, readAt<uint32_t>(bytesOf(text), 12)));
    }

    // Just inside each corner of each triangle, which is where a rounded UV would read another chart.
    static void expectSameLight(const GltfContents& got, const GltfContents& want, float share) {
        for (const ReceiverLayout& receiver : got.lighting->layout.receivers) {
            const Mesh& mesh = *got.scene.instances[receiver.instance].mesh;
            for (size_t t = 0; t < mesh.triangleCount(); t += 1 + mesh.triangleCount() / 24) {
                const vec3 weights(0.96f, 0.02f, 0.02f), at = interpolate(mesh.triangle(t), weights);
                if (at.y < -0.01f || glm::length(areaVector(mesh.triangle(t))) < 1e-6) continue;
                const vec3 normal = glm::normalize(areaVector(mesh.triangle(t)));
                const vec3 lux = sampleBilinear<vec3>(got.lighting->pages[receiver.pages[t]].irradianceLux,
                                                      interpolate(receiver.triangleUvs(t), weights));
                const vec3 wanted = lookUpLightmap(want.scene, *want.lighting, at, normal).value();
                EXPECT_TRUE(isNear(lux, wanted, 0, share * largest(wanted) + 1e-3f)) << receiver.instance << ": " << t;
            }
        }
    }

    uint32_t ball;
};

class CompressedInput : public SmallFiles, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(MeshoptAndDraco, CompressedInput, testing::Bool());

TEST_P(CompressedInput, StaysSoWithEveryVertexWhereItWas) {
    saveCompressed(GetParam());
    const Scene before = readGltf(path("in.glb")).value().scene;
    const GltfContents baked = bakeTo("out.glb");
    EXPECT_THAT(jsonOf("out.glb")["extensionsRequired"], testing::ElementsAre(GetParam() ? kDraco : kExtMeshopt));
    EXPECT_THAT(textIn("out.glb"), testing::Not(testing::ContainsRegex("KILN_(draco|texels)")));
    for (const Instance& instance : before.instances) {
        std::vector<std::pair<vec3, vec3>> kept;
        for (const Instance& part : baked.scene.instances) {
            for (size_t v = 0; part.id.object == instance.id.object && v < part.mesh->positions.size(); ++v)
                kept.emplace_back(part.mesh->positions[v], part.mesh->normals[v]);
        }
        for (size_t v = 0; v < instance.mesh->positions.size(); v += 7) {
            EXPECT_TRUE(std::ranges::any_of(kept,
                                            [&](const auto& each) {
                                                return glm::distance(each.first, instance.mesh->positions[v]) <=
                                                           (GetParam() ? 2e-6f : 0) &&
                                                       each.second == instance.mesh->normals[v];
                                            }))
                << instance.name << ": " << v;
        }
    }
    EXPECT_LT(baked.sizes[0].fileBytes, baked.sizes[0].gpuBytes * 2 / 3);
}

TEST_P(CompressedInput, ReadsTheLightThatThePlainFileDoes) {
    saveCompressed(GetParam());
    const GltfContents compressed = bakeTo("out.glb");
    file.document() = documentIn("in.glb");
    file.save(path("in.glb"));
    expectSameLight(compressed, bakeTo("plain.glb"), 0.05f);
}

TEST_P(CompressedInput, ServesARebakeAndMayBeBakedAgain) {
    saveCompressed(GetParam());
    bakeTo("out.glb");
    bakeTo("again.glb", "--from out.glb");
    EXPECT_THAT(err, HasSubstr("kept 100.0% of the texels"));
    file.json()["nodes"][ball]["translation"] = {0, 0, 0.1};
    saveCompressed(GetParam());
    const GltfContents moved = bakeTo("moved.glb", "--from out.glb");
    EXPECT_THAT(err, testing::Not(HasSubstr("no light of the earlier bake")));

    std::filesystem::rename(path("moved.glb"), path("in.glb"));
    const GltfContents twice = bakeTo("twice.glb");
    EXPECT_LE(placedTriangles(twice.scene), placedTriangles(moved.scene) * 11 / 10);
    for (const vec3 at : {vec3(-2, 0, 0), vec3(0, 0, 3)}) {
        EXPECT_TRUE(isNear(*lookUpLightmap(twice.scene, *twice.lighting, at, kUp),
                           *lookUpLightmap(moved.scene, *moved.lighting, at, kUp), 0.1f));
    }
}

TEST_F(SmallFiles, QuantisedPositionsStayQuantisedWhereTrianglesAreAdded) {
    Json& attributes = file.json()["meshes"][0]["primitives"][0]["attributes"];
    std::vector<int16_t> steps;
    for (const float metres : Accessor(file.document(), Field(attributes)["POSITION"]).floats())
        steps.push_back(int16_t(2048 * metres));
    const Json shorts{{"type", "VEC3"}, {"componentType", ComponentType::Int16}, {"min", 0}, {"max", 0}};
    attributes["POSITION"] = addAccessor(file.document(), shorts, copyBytes(steps), ViewTarget::Vertices);
    file.json()["nodes"][0]["scale"] = {1.0 / 2048, 1.0 / 2048, 1.0 / 2048};
    file.save(path("in.glb"));
    EXPECT_GT(bakeTo("out.glb").scene.instances[0].mesh->triangleCount(), 2u);
    const GltfDocument written = documentIn("out.glb");
    const Field primitive = written.root()["meshes"].at(0)["primitives"].at(0);
    EXPECT_EQ(Accessor(written, primitive["attributes"]["POSITION"]).type().component, ComponentType::Int16);
    EXPECT_LT(sample("--at=-2,0,0 --normal=0,1,0").g, 1);
    bakeTo("again.glb", "--from out.glb");
    EXPECT_THAT(err, HasSubstr("kept 100.0% of the texels"));
}

TEST_F(SmallFiles, CompressKeepsTheLightInAFractionOfTheBytes) {
    file.json()["nodes"][3]["extras"] = {{"kiln_group", "lamp"}};
    file.save(path("in.glb"));
    GltfContents plain = bakeTo("plain.glb", "--directional");
    const GltfContents small = bakeTo("out.glb", "--directional --compress");
    EXPECT_LT(textIn("out.glb").size(), textIn("plain.glb").size() / 3);
    EXPECT_THAT(jsonOf("out.glb")["extensionsUsed"], testing::Not(Contains(kMozLightmap)));
    const Rgba8 direction = std::exchange(plain.lighting->pages[0].direction, {}).at(1, 1);
    EXPECT_TRUE(isNear(small.lighting->pages[0].direction.at(1, 1), vec3(direction), 0, 1));
    expectSameLight(small, plain, 0.05f);
    EXPECT_EQ(small.lighting->pages[0].groupLux.size(), 2u);
    for (const vec3 at : {vec3(-2, 1, 0.3f), vec3(1, 1, 2)}) {
        const auto luxIn = [&](const GltfContents& baked) {
            return irradiance(sampleProbes(baked.lighting->probes, at), kUp);
        };
        EXPECT_TRUE(isNear(luxIn(small), luxIn(plain), 0.03f));
        const auto nitsIn = [&](const GltfContents& baked) { return baked.lighting->reflections.radiance(0, 2, at); };
        EXPECT_TRUE(isNear(nitsIn(small), nitsIn(plain), 0.04f));
    }
    bakeTo("again.glb", "--directional --from out.glb");
    EXPECT_THAT(err, HasSubstr("which --compress leaves out"));
    EXPECT_EQ(textIn("again.glb"), textIn("plain.glb"));
}

TEST_F(SmallFiles, NothingLossyReplacesItsOwnInput) {
    const std::string before = textIn("in.glb");
    for (const char* flag : {"--compress", "--unlit"}) {
        EXPECT_EQ(run(fmt::format("bake in.glb -o ./in.glb --device cpu {}", flag)), 1);
        EXPECT_THAT(err, HasSubstr("would lose some of it"));
    }
    EXPECT_EQ(textIn("in.glb"), before);
}

TEST_F(SmallFiles, ADamagedPageIsNamed) {
    ASSERT_EQ(bake("--compress --sky 1"), 0) << err;
    GltfDocument written = documentIn("out.glb");
    SharedBytes& page =
        written.views[written.json["extensions"][kKilnLighting]["pages"][0]["irradiance"]["bufferView"].get<size_t>()];
    Bytes bytes = copyBytes(page.span());
    bytes[34] ^= 0x55;
    page = bytes;
    writeDocument(written, path("out.glb"));
    EXPECT_EQ(run("inspect out.glb"), 1);
    EXPECT_THAT(err, HasSubstr("pages[0].irradiance: the image is"));
}

TEST_F(SmallFiles, ThePartsAddUpToTheFileAndAStrippedOneIsRecognised) {
    saveCompressed(false);
    const FileSizes sizes = bakeTo("out.glb", "--report report.json").sizes;
    const Json report = Json::parse(textIn("report.json"));
    EXPECT_EQ(report["fileBytes"]["total"], textIn("out.glb").size());
    for (const PartSize& part : sizes) {
        EXPECT_EQ(report["fileBytes"][part.name], part.fileBytes) << part.name;
        EXPECT_EQ(report["gpuBytes"][part.name], part.gpuBytes) << part.name;
    }
    EXPECT_EQ(report["gpuBytes"]["lightmaps"], 4 * std::pow(report["pageSize"].get<int>(), 2));
    ASSERT_EQ(run("inspect out.glb"), 0);
    EXPECT_THAT(out, testing::AllOf(HasSubstr("reflections"), testing::Not(HasSubstr("gltfpack"))));

    GltfDocument stripped = documentIn("out.glb");
    takeExtension(stripped.json, kKilnLighting);
    writeDocument(stripped, path("out.glb"));
    ASSERT_EQ(run("inspect out.glb"), 0);
    EXPECT_THAT(out, HasSubstr("optimisers first, and kiln bake last"));
}

TEST_F(SmallFiles, TheSkyKeepsOnlyTheDetailThatShowsOrIsLeftOut) {
    Image<vec3> sky(1024, 512);
    for (int y = 0; y < sky.height; ++y) std::fill_n(&sky.at(0, y), sky.width, vec3(2 + std::cos(float(y) / 163)));
    EXPECT_EQ(smallestLikenessOfSky(sky).height, 64);
    sky.at(100, 100) = vec3(5e4f);
    writeFile(path("sky.exr"), encodeExr(sky).value()).value();
    ASSERT_EQ(bake("--sky sky.exr"), 0) << err;
    const GltfContents whole = readGltf(path("out.glb")).value();
    EXPECT_TRUE(isNear(whole.scene.sky.picture->at(100, 100), 5e4f, 0.02f));
    EXPECT_LT(std::ranges::find(whole.sizes, std::string_view("sky"), &PartSize::name)->fileBytes, 2000u);
    ASSERT_EQ(bake("--sky sky.exr --omit-sky --from out.glb"), 0) << err;
    EXPECT_THAT(err, HasSubstr("kept 100.0% of the texels"));
    const Sky omitted = readGltf(path("out.glb")).value().scene.sky;
    EXPECT_FALSE(omitted.picture);
    EXPECT_TRUE(isNear(omitted.radianceNits, meanOfSky(sky), 1e-3f));

    // An even sky of that mean lights the floor otherwise, though the file cannot show how.
    ASSERT_EQ(bake(fmt::format("--sky {} --from out.glb", omitted.radianceNits.g)), 0) << err;
    EXPECT_TRUE(isNear(sample(), kPi * omitted.radianceNits.g, 0.02f));
}

TEST_F(SmallFiles, GpuPagesAreStoredAndExportedAndNeedWholeBlocks) {
    ASSERT_EQ(bake("--sky 1 --gpu-pages both --export maps --report report.json"), 0) << err;
    EXPECT_EQ(Json::parse(textIn("report.json"))["gpuBytes"]["lightmaps"], 16 * 16);
    for (const auto& [name, format] : {std::pair("bc6h", 143u), {"astc", 1000066000u}}) {
        EXPECT_TRUE(jsonOf("out.glb")["extensions"][kKilnLighting]["pages"][0].contains(name));
        EXPECT_EQ(readAt<uint32_t>(bytesOf(textIn(fmt::format("maps/lightmap_0.{}.ktx2", name))), 12), format);
    }
    for (const char* wrong : {"--size 18", "--keep-uv"}) {
        EXPECT_EQ(bake(fmt::format("--gpu-pages bc6h {}", wrong)), 2);
        EXPECT_THAT(err, HasSubstr("gpu-pages needs"));
    }
}

Atlas atlasOf(const Stage& stage) {
    Progress silent;
    return buildAtlas(stage.scene, stage.settings, GeometryIndex(flatten(stage.scene)), silent).value();
}

TEST(PageUse, NoBlockOfAGpuPageHasTwoCharts) {
    for (AtlasSettings settings :
         {AtlasSettings{.pageSize = 96}, {.texelsPerMetre = 9, .maxPageSize = 48}, {.shareMeshes = true}}) {
        Stage stage;
        furnish(stage);
        settings.gpuPages = GpuPages::Both;
        stage.settings.atlas = settings;
        const Atlas atlas = atlasOf(stage);
        const auto size = uint32_t(atlas.layout.pageSize);
        std::map<std::pair<uint32_t, uint32_t>, uint32_t> owners;
        for (const TexelSite& site : findTexelSites(atlas))
            ASSERT_EQ(owners.try_emplace({site.texel % size / 4, site.texel / size / 4}, site.chart).first->second,
                      site.chart);
    }
}

TEST(PageUse, NoPageIsHalfEmpty) {
    const auto fillOf = [](const Stage& stage) {
        const Atlas atlas = atlasOf(stage);
        return double(findTexelSites(atlas).size()) / double(atlas.layout.pageCount * atlas.layout.texelsPerPage());
    };
    Stage corridor, tiles;
    corridor.put(shapes::quad(vec3(0), {100, 0, 0}, {0, 0, -6}), matte(0.5f));
    corridor.settings.atlas.texelsPerMetre = 10;
    EXPECT_GT(fillOf(corridor), 0.6);
    for (int i = 0; i < 150; ++i) tiles.put(shapes::floor(0.5f, {2 * i, 0, 0}), matte(0.5f));
    tiles.settings.atlas = {.texelsPerMetre = 10, .maxPageSize = 128};
    EXPECT_GT(fillOf(tiles), 0.8);
}

}  // namespace
}  // namespace kiln::test
