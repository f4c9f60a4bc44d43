#include "kiln/io/lighting/image_storage.hpp"

#include "kiln/baked/encoding.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/image/block_codecs.hpp"
#include "kiln/io/lighting/quantised_light.hpp"

namespace kiln {
namespace {

enum class Encoding { Predictive, Zstandard, None };
constexpr std::array<const char*, 2> kEncodingNames{"predictive", "zstd"};

Json membersFor(Encoding encoding) { return {{"encoding", kEncodingNames.at(size_t(encoding))}}; }

Encoding encodingOf(const Field& stored) {
    return stored["encoding"] ? Encoding(stored["encoding"].choice(kEncodingNames)) : Encoding::None;
}

template <class Decode>
auto decodeAt(const GltfDocument& document, const Field& stored, const Decode& decode) {
    const ByteSpan bytes = document.view(stored["bufferView"]);
    return stored.valueOrReject(attempt([&] { return decode(bytes); }));
}

// Twelve stops under what is usual, no exposure that suits the level shows anything.
float blackOf(const Image<vec3>& image, float usual) {
    constexpr size_t kSamples = 1 << 16;
    std::vector<float> lit;
    for (size_t i = 0; i < image.pixels.size(); i += image.pixels.size() / kSamples + 1) {
        if (const float peak = largest(image.pixels[i]); peak > 0) lit.push_back(peak);
    }
    if (lit.empty()) return 1;
    const auto median = lit.begin() + std::ssize(lit) / 2;
    std::ranges::nth_element(lit, median);
    return std::max(std::min(*median, usual) / 4096, 1e-8f);
}

bool holdsCodes(std::string_view name) { return name == "specular" || name == "moreHighlights"; }

Encoded encodeMap(const Image<Rgba8>& map, std::string_view name, const Image<uint8_t>& used, bool compress) {
    if (map.empty()) return {};
    if (!compress || name.starts_with("fire")) return {encodeKtx2(map, compress ? Effort::Thorough : Effort::Quick)};
    const int channels = name == "occlusion" ? 1 : name == "direction" ? 3 : 4;
    return {encodePlanes(holdsCodes(name) ? quantiseCodes(map, name == "specular") : quantiseAmounts(map, channels),
                         used.pixels),
            membersFor(Encoding::Predictive)};
}

}  // namespace

Json store(GltfDocument& document, Encoded encoded) {
    encoded.members["bufferView"] = document.addView(std::move(encoded.bytes));
    return std::move(encoded.members);
}

Encoded encodeTexels(const Image<vec3>& texels, std::optional<HdrPrecision> precision, const Image<uint8_t>& used) {
    if (!precision) return {encodeKtx2(encodeHdr(texels, 1.0f).image, Ktx2Format::Rgb9e5)};
    return {encodePlanes(quantiseHdr(texels, precision->stepsPerStop, blackOf(texels, precision->usual)), used.pixels),
            membersFor(Encoding::Predictive)};
}

Image<vec3> readTexels(const GltfDocument& document, const Field& stored) {
    const Encoding encoding = encodingOf(stored);
    return decodeAt(document, stored, [&](ByteSpan bytes) {
        return encoding == Encoding::Predictive ? restoreHdr(decodePlanes(bytes))
                                                : decodeHdr({decodeKtx2(bytes, Ktx2Format::Rgb9e5).value()});
    });
}

Encoded encodeHdrImage(const Image<vec3>& image, std::optional<HdrPrecision> precision, const Image<uint8_t>& used) {
    const float scale = hdrScaleOf(image);
    if (!precision) return {encodeKtx2(encodeHdr(image, scale).image, Ktx2Format::Rgb9e5), {{"scale", scale}}};
    Image<vec3> texels = image;
    for (vec3& texel : texels.pixels) texel /= scale;
    precision->usual /= scale;
    Encoded encoded = encodeTexels(texels, precision, used);
    encoded.members["scale"] = scale;
    return encoded;
}

Image<vec3> readHdrImage(const GltfDocument& document, const Field& stored) {
    const auto scale = float(stored["scale"].number());
    if (!(scale > 0) || std::isinf(scale)) stored["scale"].reject("expected a positive number");
    Image<vec3> image = readTexels(document, stored);
    for (vec3& texel : image.pixels) texel *= scale;
    return image;
}

Bytes encodeGpuPage(const LightmapPage& page, Ktx2Format format, float scale, float usualLux) {
    // A block spreads its few steps evenly over stops, and down to true black there would be thirty. So what is too
    // dark to see, both in the level and beside the rest of its block, is raised.
    constexpr float kInvisible = 1.0f / 2048, kDarkestOfBlock = 1.0f / 64;
    Image<vec3> texels = page.irradianceLux;
    for (vec3& texel : texels.pixels) texel = glm::clamp(texel / scale, 0.0f, 65504.0f);
    fillUnusedInBlocks(texels, page.used);
    const auto columns = size_t(texels.width / kBlockSide);
    parallelFor(texels.pixels.size() / 16, 1024, [&](size_t b) {
        const auto at = [&](int t) -> vec3& {
            return texels.at(4 * int(b % columns) + t % 4, 4 * int(b / columns) + t / 4);
        };
        vec3 brightest(0);
        for (int t = 0; t < 16; ++t) brightest = glm::max(brightest, at(t));
        const float darkest = std::min(kInvisible * usualLux / scale, kDarkestOfBlock * largest(brightest));
        for (int t = 0; t < 16; ++t) at(t) = glm::max(at(t), darkest);
    });
    const Bytes blocks = format == Ktx2Format::Bc6h ? encodeBc6h(texels) : encodeAstc(texels);
    return encodeKtx2Blocks(blocks, format, {texels.width, texels.height});
}

std::vector<std::pair<const char*, Ktx2Format>> gpuFormatsOf(const BakeSettings& settings) {
    std::vector<std::pair<const char*, Ktx2Format>> formats;
    const std::optional<GpuPages> asked = settings.atlas.gpuPages;
    if (asked && asked != GpuPages::Astc) formats.emplace_back("bc6h", Ktx2Format::Bc6h);
    if (asked && asked != GpuPages::Bc6h) formats.emplace_back("astc", Ktx2Format::AstcHdr);
    return formats;
}

std::array<Encoded, kExtraMaps.size()> encodeExtraMaps(const LightmapPage& page, bool compress) {
    LightmapPage aligned;
    if (compress && !page.moreHighlights.empty()) {
        std::tie(aligned.specular, aligned.moreHighlights) = std::tie(page.specular, page.moreHighlights);
        alignHighlights(aligned.specular, aligned.moreHighlights);
    }
    std::array<Encoded, kExtraMaps.size()> encoded;
    parallelFor(encoded.size(), 1, [&](size_t m) {
        const auto [name, map] = kExtraMaps[m];
        encoded[m] = encodeMap((aligned.*map).empty() ? page.*map : aligned.*map, name, page.used, compress);
    });
    return encoded;
}

Image<Rgba8> readMap(const GltfDocument& document, const Field& stored, std::string_view name) {
    const Encoding encoding = encodingOf(stored);
    return decodeAt(document, stored, [&](ByteSpan bytes) {
        if (encoding != Encoding::Predictive) return decodeKtx2(bytes).value();
        const Planes planes = decodePlanes(bytes);
        return holdsCodes(name) ? restoreCodes(planes, name == "specular") : restoreAmounts(planes);
    });
}

Encoded encodeHarmonics(std::span<const PackedProbe> probes, bool compress) {
    if (!compress) return {copyBytes(probes)};
    return {encodePlanes(quantiseProbes(probes)), membersFor(Encoding::Predictive)};
}

Encoded encodeTable(ByteSpan bytes, bool compress) {
    if (!compress) return {copyBytes(bytes)};
    return {compressZstandard(bytes, Effort::Thorough), membersFor(Encoding::Zstandard)};
}

Bytes readTable(const GltfDocument& document, const Field& stored) {
    const Encoding encoding = encodingOf(stored);
    return decodeAt(document, stored, [&](ByteSpan bytes) {
        if (encoding == Encoding::Predictive) return copyBytes(restoreProbes(decodePlanes(bytes)));
        if (encoding == Encoding::None) return copyBytes(bytes);
        return decompressZstandard(bytes, ProbeGrid::kMaxProbes * sizeof(PackedProbe));
    });
}

}  // namespace kiln
