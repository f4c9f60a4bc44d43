// Bad and hostile files, given to the real program.
#include "kiln/io/image/hdr_codecs.hpp"
#include "samples/glb_parts.hpp"
#include "samples/samples.hpp"
#include "support/program.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using samples::GlbParts;
using testing::HasSubstr;

#ifndef __has_feature
#define __has_feature(name) 0
#endif

// AddressSanitizer reserves terabytes of address space.
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
constexpr const char* kCapped = "";
#else
constexpr const char* kCapped = "ulimit -v 4000000 &&";
#endif

using Edits = std::vector<std::pair<const char*, Json>>;

class BadFiles : public Program {
protected:
    BadFiles() {
        samples::writeAll(folder);
        writeText("out.glb", "older");
    }

    GlbParts partsOf(const std::string& name) const { return GlbParts::of(bytesOf(textIn(name))).value(); }

    void writeBad(const std::string& from, const Edits& edits) const {
        GlbParts parts = partsOf(from);
        for (const auto& [pointer, value] : edits) parts.json[Json::json_pointer(pointer)] = value;
        writeText("bad.glb", textOf(parts.join()));
    }

    // With `bytes` at that offset in a buffer view.
    void writeBad(const std::string& from, size_t view, size_t offset, ByteSpan bytes) const {
        GlbParts parts = partsOf(from);
        std::ranges::copy(bytes,
                          &parts.binary.at(parts.json["bufferViews"][view]["byteOffset"].get<size_t>() + offset));
        writeText("bad.glb", textOf(parts.join()));
    }

    void expectRefusal(const std::string& cause, const std::string& arguments = "bad.glb") {
        SCOPED_TRACE(cause);
        EXPECT_EQ(run("bake -o out.glb --size 16 --device cpu --threads 2 " + arguments, kCapped), 1);
        EXPECT_THAT(err, testing::AllOf(testing::StartsWith("kiln: error: "), HasSubstr(cause)));
        EXPECT_EQ(std::ranges::count(err, '\n'), 1) << err;
        EXPECT_EQ(textIn("out.glb"), "older");
    }
};

TEST_F(BadFiles, AnIndexOutOfRangeIsNeverSkippedEvenWhereNothingIsShown) {
    for (const auto& [from, pointer, place] : std::vector<std::array<const char*, 3>>{
             {"two-scenes.glb", "/nodes/0/mesh", "nodes[0].mesh"},
             {"two-scenes.glb", "/scenes/0/nodes/0", "scenes[0].nodes[0]"},
             {"two-scenes.glb", "/scene", "scene"},
             {"points-and-lines.glb", "/meshes/0/primitives/2/material", "primitives[2].material"},
             {"points-and-lines.glb", "/meshes/0/primitives/2/attributes/_ID", "attributes._ID"},
             {"unknown-extension.glb", "/nodes/1/camera", "nodes[1].camera"},
             {"jpeg.glb", "/textures/0/sampler", "textures[0].sampler"},
             {"jpeg.glb", "/images/0/bufferView", "images[0].bufferView"},
             {"jpeg.glb", "/materials/0/extensions/KHR_materials_sheen/sheenColorTexture/index",
              "sheenColorTexture.index"},
             {"skin.glb", "/skins/0/skeleton", "skins[0].skeleton"},
             {"skin.glb", "/animations/0/samplers/0/output", "samplers[0].output"},
             {"skin.glb", "/animations/0/channels/0/sampler", "channels[0].sampler"},
             {"morph.glb", "/meshes/0/primitives/0/targets/0/POSITION", "targets[0].POSITION"},
             {"meshopt.glb", "/bufferViews/0/extensions/EXT_meshopt_compression/buffer", "compression.buffer"},
             {"in.glb", "/bufferViews/0/buffer", "bufferViews[0].buffer"}}) {
        writeBad(from, {{pointer, 77}});
        expectRefusal(fmt::format("{}: index 77 but only", place));
    }
    writeBad("in.glb", {{"/meshes/0/primitives/0/mode", 1}, {"/accessors/0/count", 3}});
    expectRefusal("index 3 but only 3 vertices");
    writeBad("sparse.glb", 4, 3, Bytes{9});
    expectRefusal("accessors[0].sparse: index 9 but only 4 elements");
}

TEST_F(BadFiles, RangesAndCountsThatOverflowAreNamed) {
    for (const auto& [from, edits, cause] : std::vector<std::tuple<const char*, Edits, const char*>>{
             {"in.glb",
              {{"/accessors/0/byteOffset", 4294967292}},
              "accessors[0]: its 4 elements end at byte 4294967340"},
             {"in.glb", {{"/accessors/0/byteOffset", 18446744073709551612u}}, "accessors[0].byteOffset: 1.8"},
             {"in.glb", {{"/accessors/1/count", 4294967297}}, "accessors[1].count"},
             {"in.glb", {{"/bufferViews/0/byteLength", 4294967296}}, "bufferViews[0]: it ends at byte"},
             {"in.glb", {{"/bufferViews/0/byteStride", 4}}, "byteStride: 4 does not suit"},
             {"in.glb", {{"/buffers/0/byteLength", 1e12}}, "buffers[0]: its data is cut short"},
             {"sparse.glb",
              {{"/accessors/0/count", 300'000'000}},
              "accessors[0].count: 300000000 elements, with no buffer view"},
             {"sparse.glb", {{"/accessors/0/sparse/count", 5}}, "sparse.count: 5 is more"},
             {"meshopt.glb",
              {{"/bufferViews/0/extensions/EXT_meshopt_compression/count", 3e8}},
              "cannot hold 300000000"},
             {"meshopt.glb",
              {{"/bufferViews/0/extensions/EXT_meshopt_compression/byteLength", 40}},
              "bad meshopt data"},
             {"draco.glb", {{"/bufferViews/0/byteLength", 30}}, "bad Draco data"},
             {"two-scenes.glb", {{"/nodes/0/children", {2}}, {"/nodes/2/children", {0}}}, "is its own ancestor"},
             {"in.glb", {{"/extensionsRequired", {"ACME_magic"}}}, "requires the extension ACME_magic"}}) {
        writeBad(from, edits);
        expectRefusal(cause);
    }
}

TEST_F(BadFiles, ValuesThatAreNotFiniteAreNamed) {
    for (const float value : {NAN, kInfinity}) {
        writeBad("in.glb", 0, sizeof(vec3), bytesOfOne(value));
        expectRefusal("the position of vertex 1 is not finite");
        writeBad("in.glb", 1, 0, bytesOfOne(value));
        expectRefusal("the normal of vertex 0 is not finite");
        writeBad("gpu-instances.glb", 4, sizeof(vec3), bytesOfOne(value));
        expectRefusal("TRANSLATION: the value of instance 1 is not finite");
    }
    for (const char* number : {"NaN", "1e999"}) {
        writeText("bad.gltf",
                  fmt::format(R"({{"asset": {{"version": "2.0"}}, "nodes": [{{"scale": [{}, 1, 1]}}]}})", number));
        expectRefusal("bad.gltf: it is neither GLB nor valid JSON", "bad.gltf");
    }
    writeBad("in.glb", {{"/nodes/0/scale", {1e300, 1, 1}}});
    expectRefusal("nodes[0].scale[0]: 1e+300 is too large");
}

TEST_F(BadFiles, ASingularTransformIsWarnedOfAndTheRestIsBaked) {
    file.node({{"mesh", 0}, {"name", "flat"}, {"translation", {0, 1, 0}}, {"scale", {0, 0, 0}}});
    file.node({{"mesh", 0}, {"matrix", std::vector(16, 0)}});
    file.save(path("in.glb"));
    ASSERT_EQ(bake("--sky 1"), 0) << err;
    EXPECT_THAT(err, HasSubstr("warning: node 'flat' has a singular transform (as do 1 more)"));
    EXPECT_NEAR(sample().g, kPi, 0.01);
}

TEST_F(BadFiles, CorruptOrNewerLightingIsNamed) {
    ASSERT_EQ(run("bake in.glb -o lit.glb --size 16 --device cpu"), 0) << err;
    writeBad("lit.glb", {{"/extensions/KILN_lighting/version", 3}});
    expectRefusal("KILN_lighting.version: this Kiln reads versions up to 2, and the file has 3");

    const auto expectUnreadable = [&](const char* cause) {
        EXPECT_EQ(run("inspect bad.glb", kCapped), 1);
        EXPECT_THAT(err, HasSubstr(cause));
    };
    const size_t page = partsOf("lit.glb").json["extensions"]["KILN_lighting"]["pages"][0]["irradiance"]["bufferView"];
    writeBad("lit.glb", page, 20, bytesOf(std::array{20000u, 20000u}));
    expectUnreadable("pages[0].irradiance: the image is 20000x20000, and the limit is 16384");
    writeBad("lit.glb", page, 80, bytesOfOne(UINT64_MAX));
    expectUnreadable("pages[0].irradiance: the KTX2 level is cut short");
    writeBad("lit.glb", {{"/extensions/KILN_lighting/pageSize", 4294967312}});
    expectUnreadable("pageSize: the limit is 16384");
    writeBad("lit.glb", {{"/materials/0/extensions/KILN_lighting/page", 1}});
    expectUnreadable("KILN_lighting.page: index 1 but only 1");
}

TEST_F(BadFiles, EachLimitIsNamedWithinFourGigabytesOfAddressSpace) {
    writeText("huge.glb", textIn("in.glb"));
    fs::resize_file(path("huge.glb"), 1ull << 32);
    expectRefusal("the limit for a file is 4 GiB", "huge.glb");
    writeBad("in.glb", {{"/buffers/0/uri", "huge.glb"}});
    expectRefusal("the limit for a file is 4 GiB");
    writeBad("meshopt.glb", {{"/bufferViews/0/extensions/EXT_meshopt_compression/count", 4e8}});
    expectRefusal("the limit of 4 GiB");

    writeBad("gpu-instances.glb", {{"/accessors/4/count", 10'000'000}});
    expectRefusal("and the limit is 200000000");

    writeText("deep.gltf",
              R"({"asset": {"version": "2.0"}, "extras": )" + std::string(256, '[') + std::string(256, ']') + "}");
    expectRefusal("nested more than 256 deep", "deep.gltf");

    writeBad("palette-png.glb", 4, 16, Bytes{0, 1, 0, 0});
    expectRefusal("image 'paint' is 65536x8, and the limit is 16384");
    writeText("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 50000 +X 100000\n");
    expectRefusal("the limit is 16384", "in.glb --sky sky.hdr");
    std::string exr(textOf(encodeExr(Image<vec3>(2, 2)).value()));
    exr.replace(exr.find("dataWindow") + 29, 8, textOf(bytesOf(std::array{9, 900'000'000})));
    writeText("sky.exr", exr);
    expectRefusal("the limit is 16384", "in.glb --sky sky.exr");
    EXPECT_EQ(bake("--size 16385"), 2);
    EXPECT_THAT(err, HasSubstr("16384"));
}

TEST_F(BadFiles, AnOutputThatCannotBeWrittenIsFoundBeforeBaking) {
    fs::create_directory(path("folder.glb"));
    fs::create_directory(path("pair.bin"));
    fs::create_symlink("loop.glb", path("loop.glb"));
    for (const char* output : {"folder.glb", "pair.gltf", "loop.glb", "in.glb/out.glb", "new/"})
        expectRefusal("cannot write", fmt::format("in.glb -o {}", output));
    expectRefusal("cannot write", "in.glb -o " + std::string(300, 'x'));
}

TEST_F(BadFiles, AFullDiskLeavesBothOfAnOlderPair) {
    writeText("out.gltf", "older");
    writeText("out.bin", "older");
    EXPECT_EQ(run("bake in.glb -o out.gltf --size 16 --probe-spacing 0.2 --device cpu", "ulimit -f 16 &&"), 1);
    EXPECT_THAT(err, HasSubstr("cannot write 'out.bin'"));
    EXPECT_EQ(textIn("out.gltf") + textIn("out.bin"), "olderolder");
}

TEST_F(BadFiles, ControlCharactersDoNotReachTheTerminal) {
    writeBad("in.glb", {{"/nodes/0/name", "a\x1b]0;x\a\r\n\u009b\u202eé"}, {"/nodes/0/children", {0}}});
    expectRefusal(R"('a\x1b]0;x\x07\x0d\x0a\u009b\u202eé')");
    expectRefusal(R"('\x9b2J.glb')",
                  "'\x9b"
                  "2J.glb'");
}

}  // namespace
}  // namespace kiln::test
