#include "kiln/io/export.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "kiln/baked/encoding.hpp"
#include "kiln/core/file.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/image/hdr_codecs.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/image/ktx2.hpp"
#include "kiln/io/lighting/sections.hpp"

namespace kiln {
namespace {

using Manifest = nlohmann::ordered_json;

// The name of every file but the extra maps. Each {} is the number of a page or a group.
constexpr std::string_view kManifest = "lightmaps.json";
constexpr std::string_view kPageExr = "lightmap_{}.exr";
constexpr std::string_view kPageKtx2 = "lightmap_{}.ktx2";
constexpr std::string_view kPageBc6h = "lightmap_{}.bc6h.ktx2";
constexpr std::string_view kPageAstc = "lightmap_{}.astc.ktx2";
constexpr std::string_view kPagePng = "lightmap_{}.png";
constexpr std::string_view kGroupExr = "lightmap_{}.group{}.exr";
constexpr std::string_view kGroupKtx2 = "lightmap_{}.group{}.ktx2";
constexpr std::string_view kProbes = "probes.bin";
constexpr std::string_view kGroupProbes = "probes.group{}.bin";
constexpr std::string_view kProbeVisibility = "probe_visibility.png";
constexpr std::string_view kProbeFires = "probe_fires.bin";
constexpr std::string_view kProbeTree = "probe_tree.bin";
constexpr std::string_view kAmbientCubes = "ambient_cubes.ktx2";
constexpr std::string_view kReflectionCube = "reflection_{}.ktx2";
constexpr std::array kNames{kReflectionCube, kManifest,  kPageExr,      kPageKtx2,    kPagePng,
                            kGroupExr,       kGroupKtx2, kProbes,       kGroupProbes, kProbeVisibility,
                            kProbeFires,     kProbeTree, kAmbientCubes, kPageBc6h,    kPageAstc};

std::string extraMapPattern(const char* map) { return std::string(map) + "_{}.png"; }

bool matches(std::string_view name, std::string_view pattern) {
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
    while (!pattern.empty() && !name.empty()) {
        const bool number = pattern.starts_with("{}");
        const size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
        if (number ? digits == 0 || (digits > 1 && name[0] == '0') : lower(name[0]) != lower(pattern[0])) return false;
        name.remove_prefix(number ? digits : 1);
        pattern.remove_prefix(number ? 2 : 1);
    }
    return pattern.empty() && name.empty();
}

Manifest writeEntry(const std::filesystem::path& folder, std::string_view name, ByteSpan bytes) {
    assert(isExportedName(name));
    writeFile(folder / name, bytes).value();
    return {{"file", name}};
}

template <class Vector>
Manifest triple(Vector v) {
    return {v.x, v.y, v.z};
}

// Engines keep a lightmap's exposure in the material, which may span pages, so all pages share these scales.
struct Scales {
    float hdr;
    float ldr;
};

// No group is brighter than the sum of them all.
Scales scalesOf(const BakedLighting& lighting) {
    std::vector<const Image<vec3>*> sums;
    sums.reserve(lighting.pages.size());
    for (const LightmapPage& page : lighting.pages) sums.push_back(&page.irradianceLux);
    return {hdrScaleOf(sums), ldrScaleOf(sums)};
}

Manifest exportPage(const std::filesystem::path& folder, size_t number, const BakedLighting& lighting, Scales scales) {
    const LightmapPage& page = lighting.pages[number];
    const auto write = [&](const std::string& name, const Bytes& bytes, float scale) {
        Manifest entry = writeEntry(folder, name, bytes);
        entry.update({{"lux", scale}, {"radiance", scale / kPi}});
        return entry;
    };
    const auto writeHdr = [&](const std::string& exr, const std::string& ktx2, const Image<vec3>& lux) {
        return Manifest{
            {"exr", write(exr, encodeExr(lux).value(), 1)},
            {"ktx2", write(ktx2, encodeKtx2(encodeHdr(lux, scales.hdr).image, Ktx2Format::Rgb9e5), scales.hdr)}};
    };
    Manifest files = writeHdr(fmt::format(kPageExr, number), fmt::format(kPageKtx2, number), page.irradianceLux);
    files["png"] =
        write(fmt::format(kPagePng, number), encodePng(encodeLdr(page.irradianceLux, scales.ldr).image), scales.ldr);
    for (const auto& [name, format] : gpuFormatsOf(lighting.settings)) {
        const std::string file =
            format == Ktx2Format::Bc6h ? fmt::format(kPageBc6h, number) : fmt::format(kPageAstc, number);
        files[name] = write(file, encodeGpuPage(page, format, scales.hdr, usualLuxOf(lighting)), scales.hdr);
    }
    for (const auto& [name, map] : kExtraMaps) {
        if ((page.*map).empty()) continue;
        files[name] =
            writeEntry(folder, fmt::format(fmt::runtime(extraMapPattern(name)), number), encodeUntaggedPng(page.*map));
    }
    for (size_t g = 0; g < page.groupLux.size(); ++g) {
        files["groups"].push_back(
            writeHdr(fmt::format(kGroupExr, number, g), fmt::format(kGroupKtx2, number, g), page.groupLux[g]));
    }
    return files;
}

// For engines that take one plain grid: octrees are resampled, as finely as a small texture allows.
ProbeGrid plainGridOf(const ProbeGrid& grid) {
    constexpr size_t kMaxCells = 1 << 16;
    if (grid.finerSites.empty()) return grid;
    ProbeGrid plain{grid.corner, grid.spacingMetres, grid.counts};
    for (int level = std::ranges::max(grid.finerSites, {}, &ProbeSite::level).level;
         level > 0 && 8 * plain.cellCount() <= kMaxCells; --level)
        plain = {plain.corner + plain.spacingMetres / 4.0, plain.spacingMetres / 2, 2 * plain.counts - 1};
    plain.probes.resize(plain.cellCount());
    for (size_t i = 0; i < plain.probes.size(); ++i) plain.probes[i].radiance = sampleProbes(grid, plain.positionOf(i));
    return plain;
}

// Bevy's 3D texture of x by 2y by 3z, slice under slice: a third for each axis, with its positive side in the top rows.
Image<vec3> ambientCubes(const ProbeGrid& grid) {
    const ivec3 counts = grid.counts;
    Image<vec3> cubes(counts.x, 6 * counts.y * counts.z);
    for (size_t i = 0; i < grid.cellCount(); ++i) {
        const ivec3 cell = grid.cellOf(i);
        for (int side = 0; side < 6; ++side) {
            vec3 normal(0);
            normal[side / 2] = side % 2 ? -1 : 1;
            const int slice = side / 2 * counts.z + cell.z, row = side % 2 * counts.y + cell.y;
            cubes.at(cell.x, slice * 2 * counts.y + row) = irradiance(grid.probes[i].radiance, normal) / kPi;
        }
    }
    return cubes;
}

Manifest exportProbes(const std::filesystem::path& folder, const ProbeGrid& grid) {
    const auto write = [&](std::string_view name, ByteSpan bytes) { return writeEntry(folder, name, bytes); };
    const ProbeGrid plain = plainGridOf(grid);
    const Scaled<uint32_t> cubes = encodeHdr(ambientCubes(plain));
    const dvec3 size = dvec3(plain.counts) * double(plain.spacingMetres);
    Manifest bevy = write(kAmbientCubes, encodeKtx2(cubes.image, Ktx2Format::Rgb9e5, 3 * plain.counts.z));
    bevy.update(
        {{"intensity", cubes.scale}, {"translation", triple(plain.corner + size / 2.0)}, {"scale", triple(size)}});
    Manifest files{{"corner", triple(grid.corner)},
                   {"spacing", grid.spacingMetres},
                   {"counts", triple(grid.counts)},
                   {"harmonics", write(kProbes, bytesOf(packAll(grid)))},
                   {"visibility", write(kProbeVisibility, encodeUntaggedPng(grid.visibility))},
                   {"ambientCubes", bevy}};
    for (uint32_t g = 0; g < grid.groups.size(); ++g)
        files["groups"].push_back(write(fmt::format(kGroupProbes, g), bytesOf(packAll(grid, g))));
    if (!grid.tree.empty()) files["tree"] = write(kProbeTree, bytesOf(grid.tree));
    if (!grid.fires.empty()) files["fires"] = write(kProbeFires, bytesOf(grid.fires));
    return files;
}

// In Vulkan's order and orientation of faces, one under another.
Image<vec3> cubeOf(const BakedReflections& reflections, size_t probe, int level) {
    const int side = reflections.side / 2 >> level;
    Image<vec3> faces(side, 6 * side);
    parallelFor(faces.pixels.size(), 4096, [&](size_t i) {
        const int row = int(i) / side;
        const vec2 at = (vec2(int(i) % side, row % side) + 0.5f) * (2 / float(side)) - 1.0f;
        const std::array<vec3, 6> directions{{{1, -at.y, -at.x},
                                              {-1, -at.y, at.x},
                                              {at.x, 1, at.y},
                                              {at.x, -1, -at.y},
                                              {at.x, -at.y, 1},
                                              {-at.x, -at.y, -1}}};
        faces.pixels[i] = reflections.radiance(probe, level, directions.at(size_t(row / side)));
    });
    return faces;
}

Manifest exportReflections(const std::filesystem::path& folder, const BakedReflections& reflections) {
    Manifest files{{"roughness", Manifest::array()}, {"probes", Manifest::array()}};
    for (int level = 0; level < reflections.levelCount(); ++level) {
        const int side = reflections.side >> level;
        files["roughness"].push_back(
            side == BakedReflections::kLargestSide ? 0 : std::sqrt(BakedReflections::alphaOfSide(side)));
    }
    for (size_t p = 0; p < reflections.probes.size(); ++p) {
        std::vector<Image<uint32_t>> levels(size_t(reflections.levelCount()));
        for (size_t level = 0; level < levels.size(); ++level)
            levels[level] = encodeHdr(cubeOf(reflections, p, int(level)), reflections.probes[p].scale).image;
        Manifest entry =
            writeEntry(folder, fmt::format(kReflectionCube, p), encodeKtx2Cube(levels, Ktx2Format::Rgb9e5));
        entry.update(describeReflectionProbe(reflections.probes[p]));
        files["probes"].push_back(std::move(entry));
    }
    return files;
}

Manifest listNodes(const Scene& scene, const LightmapLayout& layout) {
    std::map<CopyId, std::pair<const ReceiverLayout*, std::set<uint16_t>>> objects;
    for (const ReceiverLayout& receiver : layout.receivers) {
        auto& [any, pages] = objects[scene.instances[receiver.instance].copyId()];
        any = &receiver;
        pages.insert(receiver.pages.begin(), receiver.pages.end());
    }
    Manifest nodes = Manifest::array();
    for (const auto& [object, entry] : objects) {
        const auto& [receiver, pages] = entry;
        const SharedRectangle area = receiver->rectangle.value_or(SharedRectangle{0, ivec2(0), ivec2(layout.pageSize)});
        const vec2 offset = area.uvOffset(layout.pageSize), scale = area.uvScale(layout.pageSize);
        nodes.push_back({{"node", object.first},
                         {"name", scene.instances[receiver->instance].name},
                         {"pages", pages},
                         {"offset", {offset.x, offset.y}},
                         {"scale", {scale.x, scale.y}}});
        if (object.second != kNone) nodes.back()["instance"] = object.second;
    }
    return nodes;
}

}  // namespace

Status exportLighting(const std::filesystem::path& folder, const Scene& scene, const BakedLighting& lighting) {
    return attempt([&] {
        const Scales scales = scalesOf(lighting);
        std::vector<Manifest> pages(lighting.pages.size());
        parallelFor(pages.size(), 1, [&](size_t p) { pages[p] = exportPage(folder, p, lighting, scales); });
        Manifest manifest{{"version", kFormatVersion},
                          {"pageSize", lighting.layout.pageSize},
                          {"pages", pages},
                          {"nodes", listNodes(scene, lighting.layout)}};
        if (const Bounds<dvec3> bounds = bakedBounds(scene); !bounds.empty())
            manifest["bounds"] = {{"corner", triple(bounds.low)}, {"size", triple(bounds.size())}};
        if (!lighting.groups.empty()) manifest["groups"] = lighting.groups;
        if (!lighting.fires.empty()) manifest["fireNodes"] = lighting.fires;
        if (!lighting.probes.empty()) manifest["probes"] = exportProbes(folder, lighting.probes);
        if (!lighting.reflections.empty()) manifest["reflections"] = exportReflections(folder, lighting.reflections);
        if (lighting.exposure > 0) manifest["exposure"] = lighting.exposure;
        writeEntry(folder, kManifest, bytesOf(manifest.dump(2, ' ', false, Manifest::error_handler_t::replace) + "\n"));
    });
}

bool isExportedName(std::string_view fileName) {
    return std::ranges::any_of(kNames, [&](std::string_view pattern) { return matches(fileName, pattern); }) ||
           std::ranges::any_of(kExtraMaps,
                               [&](const auto& map) { return matches(fileName, extraMapPattern(map.first)); });
}

}  // namespace kiln
