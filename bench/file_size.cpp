// Bakes a level once, and writes it with and without --compress. Gives the bytes by part, the time to write, and the
// error of the light that an engine reads. Then compares other codecs on its first page.
#include <astcenc.h>
#include <avif/avif.h>
#include <webp/decode.h>
#include <webp/encode.h>

#include <glm/gtc/packing.hpp>

#include "kiln/baked/encoding.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/io/lighting/sections.hpp"
#include "kiln/scene/daylight.hpp"
#include "kiln/session/session.hpp"

namespace kiln {
namespace {

// Root mean square over the used texels: of each one's error over its own light, and of all errors over all light. The
// first counts a texel as no darker than a hundredth of what is usual, where a screen shows nothing.
std::string errorOf(const Image<vec3>& got, const LightmapPage& page, float usualLux) {
    double relative = 0, errors = 0, lights = 0, count = 0;
    for (size_t i = 0; i < got.pixels.size(); ++i) {
        if (page.used.pixels[i] == 0) continue;
        const double error = glm::distance(got.pixels[i], page.irradianceLux.pixels[i]);
        const double light = glm::length(page.irradianceLux.pixels[i]);
        relative += std::pow(error / std::max(light, 0.01 * usualLux), 2);
        errors += error * error;
        lights += light * light;
        ++count;
    }
    return fmt::format("{:.2f}% a texel, {:.2f}% overall", 100 * std::sqrt(relative / count),
                       100 * std::sqrt(errors / lights));
}

// A codec for screens takes logarithms over 16 stops.
struct LogImage {
    LogImage(const Image<vec3>& lux, int bits) : most(float((1 << bits) - 1)), pixels(lux.width, lux.height) {
        for (const vec3 texel : lux.pixels) black = std::max(black, largest(texel) / 65535);
        for (size_t i = 0; i < lux.pixels.size(); ++i)
            pixels.pixels[i] = glm::round(glm::log2(lux.pixels[i] / black + 1.0f) * (most / 16));
    }

    Image<vec3> lux() const {
        Image<vec3> image(pixels.width, pixels.height);
        for (size_t i = 0; i < image.pixels.size(); ++i)
            image.pixels[i] = (glm::exp2(vec3(pixels.pixels[i]) * (16 / most)) - 1.0f) * black;
        return image;
    }

    float most, black = 0;
    Image<glm::u16vec3> pixels;
};

struct Trial {
    size_t bytes;
    double encodeSeconds, decodeSeconds;
    Image<vec3> decoded;
};

Trial tryKiln(const LightmapPage& page, std::optional<HdrPrecision> precision) {
    GltfDocument document;
    const Stopwatch clock;
    const Json stored = store(document, encodeHdrImage(page.irradianceLux, precision, page.used));
    const double encoded = clock.seconds();
    Image<vec3> decoded = readHdrImage(document, Field(stored));
    return {document.views[0].size(), encoded, clock.seconds() - encoded, std::move(decoded)};
}

Trial tryWebp(const LightmapPage& page, bool lossless) {
    LogImage log(page.irradianceLux, 8);
    std::vector<Rgb8> rgb(log.pixels.pixels.begin(), log.pixels.pixels.end());
    const int side = log.pixels.width;
    uint8_t* file = nullptr;
    const Stopwatch clock;
    const size_t bytes = lossless ? WebPEncodeLosslessRGB(&rgb[0].r, side, side, 3 * side, &file)
                                  : WebPEncodeRGB(&rgb[0].r, side, side, 3 * side, 98, &file);
    const double encoded = clock.seconds();
    WebPDecodeRGBInto(file, bytes, &rgb[0].r, 3 * rgb.size(), 3 * side);
    const double decoded = clock.seconds() - encoded;
    WebPFree(file);
    log.pixels.pixels.assign(rgb.begin(), rgb.end());
    return {bytes, encoded, decoded, log.lux()};
}

Trial tryAvif(const LightmapPage& page) {
    constexpr int kBits = 10, kQuantiser = 2, kSpeed = 8;
    LogImage log(page.irradianceLux, kBits);
    const std::unique_ptr<avifImage, decltype(&avifImageDestroy)> image(
        avifImageCreate(log.pixels.width, log.pixels.height, kBits, AVIF_PIXEL_FORMAT_YUV444), avifImageDestroy);
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image.get());
    rgb.format = AVIF_RGB_FORMAT_RGB;
    rgb.pixels = reinterpret_cast<uint8_t*>(log.pixels.pixels.data());
    rgb.rowBytes = rgb.width * sizeof(glm::u16vec3);
    const std::unique_ptr<avifEncoder, decltype(&avifEncoderDestroy)> encoder(avifEncoderCreate(), avifEncoderDestroy);
    const std::unique_ptr<avifDecoder, decltype(&avifDecoderDestroy)> decoder(avifDecoderCreate(), avifDecoderDestroy);
    encoder->minQuantizer = encoder->maxQuantizer = kQuantiser;
    encoder->speed = kSpeed;
    avifRWData file{};
    const auto check = [](avifResult result) {
        if (result != AVIF_RESULT_OK) refuse("AVIF: {}", avifResultToString(result));
    };
    const Stopwatch clock;
    check(avifImageRGBToYUV(image.get(), &rgb));
    check(avifEncoderWrite(encoder.get(), image.get(), &file));
    const double encoded = clock.seconds();
    check(avifDecoderReadMemory(decoder.get(), image.get(), file.data, file.size));
    check(avifImageYUVToRGB(image.get(), &rgb));
    Trial trial{file.size, encoded, clock.seconds() - encoded, log.lux()};
    avifRWDataFree(&file);
    return trial;
}

// The modes that Kiln writes.
void decodeBc6h(const uint8_t* block, ivec2 corner, Image<vec3>& image) {
    constexpr std::array kWeights{0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64};
    int at = 0;
    const auto take = [&](int bits) {
        int value = 0;
        for (int b = 0; b < bits; ++b, ++at) value |= (block[at / 8] >> at % 8 & 1) << b;
        return value;
    };
    const int bits = std::array{10, 11, 12, 16}.at(size_t(take(5) / 4)), deltaBits = 20 - bits;
    std::array<ivec3, 2> ends{};
    for (int c = 0; c < 3; ++c) ends[0][c] = take(10);
    for (int c = 0; c < 3; ++c) {
        const int second = take(deltaBits);
        for (int b = bits; b-- > 10;) ends[0][c] |= take(1) << b;
        ends[1][c] = bits == 10 ? second : ends[0][c] + second - (second >> (deltaBits - 1) << deltaBits);
        for (ivec3& end : ends)
            end[c] = bits == 16 || end[c] == 0 ? end[c]
                     : end[c] + 1 == 1 << bits ? 0xffff
                                               : ((end[c] << 16) + 0x8000) >> bits;
    }
    for (int t = 0; t < 16; ++t) {
        const int weight = kWeights.at(size_t(take(t == 0 ? 3 : 4)));
        image.at(corner.x + t % 4, corner.y + t / 4) =
            glm::unpackHalf(glm::u16vec3(((ends[0] * (64 - weight) + ends[1] * weight + 32) >> 6) * 31 >> 6));
    }
}

void decodeAstc(const Bytes& blocks, Image<vec3>& image) {
    astcenc_config config{};
    astcenc_context* context = nullptr;
    std::vector<vec4> texels(image.pixels.size());
    void* slice = texels.data();
    astcenc_image to{unsigned(image.width), unsigned(image.height), 1, ASTCENC_TYPE_F32, &slice};
    const astcenc_swizzle asItIs{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
    if (astcenc_config_init(ASTCENC_PRF_HDR_RGB_LDR_A, 4, 4, 1, 0, 0, &config) ||
        astcenc_context_alloc(&config, 1, &context) ||
        astcenc_decompress_image(context, blocks.data(), blocks.size(), &to, &asItIs, 0))
        refuse("ASTC cannot be decoded");
    astcenc_context_free(context);
    image.pixels.assign(texels.begin(), texels.end());
}

Trial tryBlocks(const LightmapPage& page, Ktx2Format format, float usualLux) {
    const float scale = hdrScaleOf(page.irradianceLux);
    const Stopwatch clock;
    const Bytes file = encodeGpuPage(page, format, scale, usualLux);
    const double encoded = clock.seconds();
    Bytes blocks(page.irradianceLux.pixels.size());
    Ktx2Level(file, readKtx2Header(file), blocks.size()).unpackTo(blocks.data());
    Trial trial{file.size(), encoded, clock.seconds() - encoded, page.irradianceLux};
    const int columns = trial.decoded.width / 4;
    if (format == Ktx2Format::AstcHdr) decodeAstc(blocks, trial.decoded);
    for (int b = 0; format == Ktx2Format::Bc6h && b < int(blocks.size() / 16); ++b)
        decodeBc6h(&blocks[16 * size_t(b)], 4 * ivec2(b % columns, b / columns), trial.decoded);
    for (vec3& texel : trial.decoded.pixels) texel *= scale;
    return trial;
}

void compareCodecs(const BakedLighting& lighting) {
    const LightmapPage& page = lighting.pages.at(0);
    const auto print = [&](const char* name, const Trial& trial) {
        fmt::print("  {:<20} {:.2f} MB, encode {:.2f} s, decode {:.3f} s, {}\n", name, double(trial.bytes) / 1e6,
                   trial.encodeSeconds, trial.decodeSeconds, errorOf(trial.decoded, page, usualLuxOf(lighting)));
    };
    if (lighting.settings.atlas.gpuPages) {
        print("BC6H", tryBlocks(page, Ktx2Format::Bc6h, usualLuxOf(lighting)));
        print("ASTC", tryBlocks(page, Ktx2Format::AstcHdr, usualLuxOf(lighting)));
        return;
    }
    print("RGB9E5 and Zstandard", tryKiln(page, std::nullopt));
    print("predictive", tryKiln(page, HdrPrecision{.usual = usualLuxOf(lighting)}));
    print("WebP, lossless", tryWebp(page, true));
    print("WebP, lossy", tryWebp(page, false));
    print("AVIF, 10 bits", tryAvif(page));
}

void measure(const std::filesystem::path& scene, const std::filesystem::path& folder, const BakeSettings& settings) {
    const Stopwatch clock;
    Progress silent;
    BakeInput input = readForBaking(scene, settings).value();
    if (!hasLight(input.scene)) addDefaultDaylight(input.scene);
    const BakedLighting lighting = BakeSession({}, silent).bake(input.scene, settings).value().lighting;
    fmt::print("{}: {:.2f} MB with {:.2f} of geometry, baked in {:.1f} s to {} x {}^2\n", scene.stem().string(),
               double(file_size(scene)) / 1e6, double(readGltf(scene).value().sizes[0].fileBytes) / 1e6,
               clock.seconds(), lighting.pages.size(), lighting.layout.pageSize);
    for (const bool compress : {false, true}) {
        const Stopwatch writing;
        const std::filesystem::path file =
            folder / (scene.stem().string() + (compress ? ".compressed.glb" : ".baked.glb"));
        const FileSizes sizes = writeBaked(file, input, lighting, {compress}).value().sizes;
        fmt::print("  {}: {:.2f} MB in {:.2f} s, {:.1f} MB on the GPU:", compress ? "--compress" : "no flag",
                   double(totalOf(sizes).fileBytes) / 1e6, writing.seconds(), double(totalOf(sizes).gpuBytes) / 1e6);
        for (const PartSize& part : sizes) {
            if (part.fileBytes > 0) fmt::print(" {} {:.2f}", part.name, double(part.fileBytes) / 1e6);
        }
        fmt::print("\n");
    }
    compareCodecs(lighting);
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
    const bool blocks = argc == 4 && argv[3] == std::string_view("--gpu-pages");
    if (argc != 3 && !blocks) {
        std::fputs("usage: kiln-bench-file-size SCENE OUTPUT-FOLDER [--gpu-pages]\n", stderr);
        return 2;
    }
    try {
        kiln::measure(argv[1], argv[2],
                      {.atlas = {.gpuPages = blocks ? std::optional(kiln::GpuPages::Both) : std::nullopt}});
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-bench-file-size: %s\n", problem.what());
        return 1;
    }
}
