#include "kiln/io/export.hpp"

#include "kiln/baked/encoding.hpp"
#include "kiln/core/colour.hpp"
#include "kiln/io/image/hdr_codecs.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/image/ktx2.hpp"
#include "support/program.hpp"

namespace kiln::test {
namespace {

class Export : public Program {
protected:
    Json manifest() const { return Json::parse(textIn("maps/lightmaps.json")); }
    Bytes bytesIn(const Json& entry) const { return readFile(path("maps") / entry["file"].get<std::string>()).value(); }

    /// Three floors on a page each: one in the dark, one under 1 lux and one under 20, each in a group of its own.
    void bakeThreePages() {
        for (const float lux : {1.0f, 20.0f}) {
            const float x = lux == 1 ? 50.0f : -30.0f;
            file.put(shapes::floor(1), file.material(vec3(0.5f)), {{"translation", {x, 0, 4}}});
            file.light({{"type", "spot"},
                        {"intensity", 400 * lux},
                        {"spot", {{"innerConeAngle", 0.2}, {"outerConeAngle", 0.3}}},
                        {"extras", {{"kiln_group", lux == 1 ? "dim" : "bright"}}}},
                       {x, 20, 4});
        }
        file.save(path("in.glb"));
        ASSERT_EQ(run("bake in.glb -o out.glb --device cpu --samples 8 --texels-per-metre 7 --max-page 16 "
                      "--probe-spacing 0 --export maps"),
                  0)
            << err;
        ASSERT_EQ(manifest()["pages"].size(), 3u);
    }

    /// A bake that writes every kind of file.
    void bakeEverything() {
        file.light({{"type", "directional"}, {"extras", {{"kiln_mode", "mixed"}, {"kiln_group", "sun"}}}}, vec3(0));
        for (const double x : {-1, 1}) file.light({{"type", "point"}}, {x, 1, 0});
        file.json()["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = 0.5;
        file.node({{"translation", {0, 0.5, 0}}, {"extras", {{"kiln_fire", "torch"}}}});
        file.save(path("in.glb"));
        ASSERT_EQ(bake("--samples 8 --probe-spacing 1 --directional --contact-occlusion 0.3 --export maps"), 0) << err;
        for (const auto& [name, map] : kExtraMaps) ASSERT_TRUE(manifest()["pages"][0].contains(name)) << name;
        for (const char* part : {"groups", "fires"}) ASSERT_TRUE(manifest()["probes"].contains(part)) << part;
    }
};

std::vector<std::string> chunksOf(ByteSpan png) {
    std::vector<std::string> types;
    for (size_t at = 8; at < png.size();) {
        types.emplace_back(&png[at + 4], &png[at + 8]);
        at += 12 + (size_t(png[at]) << 24 | size_t(png[at + 1]) << 16 | size_t(png[at + 2]) << 8 | png[at + 3]);
    }
    return types;
}

TEST_F(Export, OneExposureReadsEveryPageAndGroup) {
    ASSERT_NO_FATAL_FAILURE(bakeThreePages());
    const Json pages = manifest()["pages"];
    const float hdrScale = pages[0]["ktx2"]["lux"], ldrScale = pages[0]["png"]["lux"];
    const auto expectHdr = [&](const Json& files) {
        const float lux = decodeHdrImage(bytesIn(files["exr"]))->at(8, 8).g;
        const Image<vec3> read = decodeHdr({decodeKtx2(bytesIn(files["ktx2"]), Ktx2Format::Rgb9e5).value(), hdrScale});
        EXPECT_NEAR(read.at(8, 8).g, lux, lux / 500) << files;
        EXPECT_EQ(files["ktx2"]["radiance"], pages[0]["ktx2"]["radiance"]);
        return lux;
    };
    std::vector<float> centres;
    for (const Json& page : pages) {
        const float lux = centres.emplace_back(expectHdr(page));
        ASSERT_EQ(page["groups"].size(), 3u);
        for (const Json& group : page["groups"]) expectHdr(group);
        EXPECT_NEAR(linearFromSrgb(Rgb8(decodeImage(bytesIn(page["png"]))->at(8, 8))).g * ldrScale, lux, 0.02f * lux);
        EXPECT_EQ(page["png"]["radiance"], pages[0]["png"]["radiance"]);
    }
    EXPECT_THAT(centres,
                testing::UnorderedElementsAre(0.0f, testing::FloatNear(1, 0.02f), testing::FloatNear(20, 0.4f)));
}

TEST_F(Export, GivesTheBoundsOfWhatIsLightmapped) {
    file.put(shapes::floor(1), {}, {{"translation", {0, -9, 0}}, {"extras", {{"kiln_static", false}}}});
    ASSERT_NO_FATAL_FAILURE(bakeThreePages());
    Json listed = manifest();
    EXPECT_EQ(listed["bounds"]["corner"], (Json{-31, 0, -1}));
    EXPECT_EQ(listed["bounds"]["size"], (Json{82, 0, 6}));
}

TEST_F(Export, TagsOnlyColoursAsSrgb) {
    ASSERT_NO_FATAL_FAILURE(bakeEverything());
    const Json listed = manifest();
    const auto untagged = testing::ElementsAre("IHDR", "IDAT", "IEND");
    EXPECT_THAT(chunksOf(bytesIn(listed["pages"][0]["png"])), testing::Contains("sRGB"));
    for (const auto& [name, map] : kExtraMaps)
        EXPECT_THAT(chunksOf(bytesIn(listed["pages"][0][name])), untagged) << name;
    EXPECT_THAT(chunksOf(bytesIn(listed["probes"]["visibility"])), untagged);

    // It may be a normal map.
    file.texture(Image<Rgba8>(1, 1));
    EXPECT_THAT(chunksOf(file.document().views.back().span()), untagged);
}

TEST_F(Export, KnowsEveryNameThatItWrites) {
    ASSERT_NO_FATAL_FAILURE(bakeEverything());
    for (const auto& entry : std::filesystem::directory_iterator(path("maps")))
        EXPECT_TRUE(isExportedName(entry.path().filename().string())) << entry.path();
    for (const char* name : {"lightmap_120.group30.ktx2", "shadowMask_10.png", "LIGHTMAP_0.PNG"})
        EXPECT_TRUE(isExportedName(name)) << name;
    for (const char* name :
         {"", "lightmap_", "lightmap_.png", "lightmap_01.png", "lightmap_0.jpg", "lightmap_0.png.bak",
          "my_lightmap_0.png", "lightmap_0.group1.png", "lightmap_{}.png", "occlusion.png"})
        EXPECT_FALSE(isExportedName(name)) << name;
}

}  // namespace
}  // namespace kiln::test
