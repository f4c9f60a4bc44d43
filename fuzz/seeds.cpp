// Writes each target's first inputs, into a folder of its name.
#include "kiln/bake/bake.hpp"
#include "kiln/core/file.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/io/gltf_steps.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/image/predictive_codec.hpp"
#include "samples/samples.hpp"
#include "scenegen/shapes.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

constexpr std::array kProfiles{
    "IESNA:LM-63-2002\r\n[TEST] C\r\nTILT=NONE\r\n1 -1 1 3 2 1 2 0 0 0\r\n1 1 10\r\n0 45 90\r\n0 90\r\n9 5 0 8 4 1\r\n",
    "TILT=INCLUDE\n1\n2\n0 90\n1 1\n1 1000 2 3 3 2 1 0 0 0 1 1 10\n-90,0,90\n-45 0 45\n1 2 1 3 9 3 1 2 1\n",
    "TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 10\n0 180\n0\n7 7"};

// Has every kind of light, so that its bake has every part of KILN_lighting.
GltfBuilder litRoom() {
    GltfBuilder file = samples::floorFile();
    const Json glow{{"emissiveFactor", {1, 1, 1}},
                    {"alphaMode", "MASK"},
                    {"extras", {{"kiln_group", "sign"}, {"kiln_glitter", 2}}}};
    file.node({{"mesh", file.mesh(shapes::box({0, 0.5f, 0}, vec3(0.2f)), file.material(vec3(1), glow))}});
    file.node({{"mesh", 1},
               {"translation", {0.6, 0, 0}},
               {"rotation", {0, 0, 0, 1}},
               {"scale", {1, 1, 1}},
               {"extras", {{"kiln_density", 1}}}});
    file.light({{"type", "spot"},
                {"range", 5},
                {"spot", {{"outerConeAngle", 0.7}}},
                {"extras", {{"kiln_mode", "mixed"}, {"kiln_radius", 0.1}}}},
               {0, 2, 0});
    file.node({{"translation", {-0.5, 0.1, 0}}, {"extras", {{"kiln_fire", "candle"}}}});
    file.json()["extensions"]["EXT_lights_ies"]["lights"][0]["bufferView"] =
        file.document().addView(samples::copyOf(std::string_view(kProfiles[0])));
    file.node({{"translation", {0, 2, 0}}, {"extensions", {{"EXT_lights_ies", {{"light", 0}, {"multiplier", 2}}}}}});
    return file;
}

void writeBakes(const fs::path& scene, const fs::path& folder) {
    int number = 0;
    for (const AtlasSettings& atlas : {AtlasSettings{.pageSize = 12},
                                       {.pageSize = 16, .shareMeshes = true},
                                       {.texelsPerMetre = 2, .maxPageSize = 8}}) {
        const BakeSettings settings{
            .atlas = atlas, .samples = 1, .directional = true, .contactOcclusionMetres = 1, .probeSpacingMetres = 2};
        BakeInput input = readForBaking(scene, settings).value();
        input.scene.sky = {vec3(1), std::make_shared<const Image<vec3>>(4, 2, vec3(1))};
        input.scene.lights.push_back({.type = LightType::Sun});
        Progress silent;
        const fs::path file = folder / fmt::format("{}.glb", number++);
        const WriteOptions options{.compress = atlas.texelsPerMetre.has_value()};
        writeBaked(file, input, bake(input.scene, settings, *makeCpuGatherer(), silent).value(), options).value();
        for (const SharedBytes& view : openDocument(file, {}).views) {
            if (imageMimeType(view.span()) == "image/ktx2" || texelsOfPlanes(view.span()) > 0)
                writeFile(folder / fmt::format("{}.ktx2", number++), view.span()).value();
        }
    }
}

void writeImages(const fs::path& folder) {
    for (const char* name : {"etc1s-alpha.ktx2", "etc1s-grey.ktx2", "uastc-modes.ktx2", "uastc-zstd.ktx2"})
        writeFile(folder / name, samples::codecFile(name)).value();
    using namespace std::string_view_literals;
    constexpr auto kSky =
        "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=2\nCOLORCORR=1 2 1\nPRIMARIES=.7 .3 .2 .8 .1 .05 .3 .3\n\n"
        "+Y 2 +X 8\n\2\2\0\10\x88@\x88@\10abcdefgh\x88\x81@@@\x81\1\1\1\7"sv;
    writeFile(folder / "sky.hdr", bytesOf(kSky)).value();
}

void writeSeeds(const fs::path& root) {
    for (const char* target : {"bake", "gltf", "ies", "image", "lighting"}) makeFolder(root / target).value();
    for (const char* target : {"bake", "gltf"}) {
        samples::writeAll(root / target);
        litRoom().save(root / target / "room.glb");
    }
    writeImages(root / "image");
    writeBakes(root / "gltf" / "room.glb", root / "lighting");
    fs::copy(root / "lighting" / "0.glb", root / "bake" / "baked.glb", fs::copy_options::overwrite_existing);
    for (size_t i = 0; i < kProfiles.size(); ++i)
        writeFile(root / "ies" / fmt::format("{}.ies", i), bytesOf(std::string_view(kProfiles[i]))).value();
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
    try {
        kiln::writeSeeds(argc > 1 ? argv[1] : ".");
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-fuzz-seeds: %s\n", problem.what());
        return 1;
    }
}
