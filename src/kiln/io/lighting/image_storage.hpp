// The images and tables of KILN_lighting, each in a buffer view: as KTX2 or plain bytes, or in a smaller `encoding`.
// The functions that read throw a Failure that names the place.
#pragma once

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/io/gltf/document.hpp"
#include "kiln/io/image/ktx2.hpp"

namespace kiln {

struct Encoded {
    Bytes bytes;
    Json members = Json::object();  ///< All but "bufferView".
};

Json store(GltfDocument& document, Encoded encoded);

/// How closely the predictive encoding keeps an HDR image.
struct HdrPrecision {
    float stepsPerStop = 24;  ///< At 24, half a step is less than one step of an 8-bit screen.
    float usual = kInfinity;  ///< A value that a screen would show as middling, if one is known.
};

/// KTX2 without a `precision`.
Encoded encodeHdrImage(const Image<vec3>& image, std::optional<HdrPrecision> precision,
                       const Image<uint8_t>& used = {});
Image<vec3> readHdrImage(const GltfDocument& document, const Field& stored);

/// The same without a "scale", for texels that already fit half floats.
Encoded encodeTexels(const Image<vec3>& texels, std::optional<HdrPrecision> precision, const Image<uint8_t>& used = {});
Image<vec3> readTexels(const GltfDocument& document, const Field& stored);

/// A page as a KTX2 file in BC6H or ASTC, whose texels times `scale` are in lux.
Bytes encodeGpuPage(const LightmapPage& page, Ktx2Format format, float scale, float usualLux);

/// The names of the formats that the settings ask for.
std::vector<std::pair<const char*, Ktx2Format>> gpuFormatsOf(const BakeSettings& settings);

/// In the order of kExtraMaps, with no bytes for one that the page lacks.
std::array<Encoded, kExtraMaps.size()> encodeExtraMaps(const LightmapPage& page, bool compress);

/// `name` is that of its member.
Image<Rgba8> readMap(const GltfDocument& document, const Field& stored, std::string_view name);

Encoded encodeHarmonics(std::span<const PackedProbe> probes, bool compress);
Encoded encodeTable(ByteSpan bytes, bool compress);

/// What encodeHarmonics or encodeTable was given, or its likeness.
Bytes readTable(const GltfDocument& document, const Field& stored);

}  // namespace kiln
