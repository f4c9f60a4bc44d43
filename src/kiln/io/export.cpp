#include "kiln/io/export.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "kiln/baked/encoding.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/file.hpp"
#include "kiln/io/hdr_codecs.hpp"
#include "kiln/io/image_codecs.hpp"
#include "kiln/io/ktx2.hpp"
#include "kiln/io/probe_storage.hpp"

namespace kiln {
namespace {

using Manifest = nlohmann::ordered_json;

Manifest exportPage(const std::filesystem::path& folder, size_t number, const LightmapPage& page) {
    const auto write = [&](std::string_view extension, const Bytes& bytes, float scale) {
        const std::string name = fmt::format("lightmap_{}.{}", number, extension);
        writeFile(folder / name, bytes).value();
        return Manifest{{"file", name}, {"lux", scale}, {"radiance", scale / kPi}};
    };
    const auto writeHdr = [&](const std::string& prefix, const Image<vec3>& lux) {
        const Scaled<uint32_t> hdr = encodeHdr(lux);
        return Manifest{{"exr", write(prefix + "exr", encodeExr(lux).value(), 1)},
                        {"ktx2", write(prefix + "ktx2", encodeKtx2(hdr.image, Ktx2Format::Rgb9e5), hdr.scale)}};
    };
    Manifest files = writeHdr("", page.irradianceLux);
    const Scaled<Rgb8> ldr = encodeLdr(page.irradianceLux);
    files["png"] = write("png", encodePng(ldr.image), ldr.scale);
    for (const auto& [name, map] : kExtraMaps) {
        if ((page.*map).empty()) continue;
        const std::string file = fmt::format("{}_{}.png", name, number);
        writeFile(folder / file, encodePng(page.*map)).value();
        files[name]["file"] = file;
    }
    for (size_t g = 0; g < page.groupLux.size(); ++g)
        files["groups"].push_back(writeHdr(fmt::format("group{}.", g), page.groupLux[g]));
    return files;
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
    const auto write = [&](const std::string& name, ByteSpan bytes) {
        writeFile(folder / name, bytes).value();
        return Manifest{{"file", name}};
    };
    const auto triple = [](auto v) { return Manifest{v.x, v.y, v.z}; };
    const Scaled<uint32_t> cubes = encodeHdr(ambientCubes(grid));
    const dvec3 size = dvec3(grid.counts) * double(grid.spacingMetres);
    Manifest bevy = write("ambient_cubes.ktx2", encodeKtx2(cubes.image, Ktx2Format::Rgb9e5, 3 * grid.counts.z));
    bevy.update(
        {{"intensity", cubes.scale}, {"translation", triple(grid.corner + size / 2.0)}, {"scale", triple(size)}});
    Manifest files{{"corner", triple(grid.corner)},
                   {"spacing", grid.spacingMetres},
                   {"counts", triple(grid.counts)},
                   {"harmonics", write("probes.bin", packProbes(grid))},
                   {"visibility", write("probe_visibility.png", encodePng(grid.visibility))},
                   {"ambientCubes", bevy}};
    for (uint32_t g = 0; g < grid.groups.size(); ++g)
        files["groups"].push_back(write(fmt::format("probes.group{}.bin", g), packProbes(grid, g)));
    if (!grid.fires.empty()) files["fires"] = write("probe_fires.bin", bytesOf(grid.fires));
    return files;
}

Manifest listNodes(const Scene& scene, const LightmapLayout& layout) {
    std::map<uint32_t, std::pair<const ReceiverLayout*, std::set<uint16_t>>> objects;
    for (const ReceiverLayout& receiver : layout.receivers) {
        auto& [any, pages] = objects[scene.instances[receiver.instance].id.object];
        any = &receiver;
        pages.insert(receiver.pages.begin(), receiver.pages.end());
    }
    Manifest nodes = Manifest::array();
    for (const auto& [object, entry] : objects) {
        const auto& [receiver, pages] = entry;
        const SharedRectangle area = receiver->rectangle.value_or(SharedRectangle{0, ivec2(0), ivec2(layout.pageSize)});
        const vec2 offset = area.uvOffset(layout.pageSize), scale = area.uvScale(layout.pageSize);
        nodes.push_back({{"node", object},
                         {"name", scene.instances[receiver->instance].name},
                         {"pages", pages},
                         {"offset", {offset.x, offset.y}},
                         {"scale", {scale.x, scale.y}}});
    }
    return nodes;
}

}  // namespace

Status exportLighting(const std::filesystem::path& folder, const Scene& scene, const BakedLighting& lighting) {
    return attempt([&] {
        std::vector<Manifest> pages(lighting.pages.size());
        parallelFor(pages.size(), 1, [&](size_t p) { pages[p] = exportPage(folder, p, lighting.pages[p]); });
        Manifest manifest{{"version", kFormatVersion},
                          {"pageSize", lighting.layout.pageSize},
                          {"pages", pages},
                          {"nodes", listNodes(scene, lighting.layout)}};
        if (!lighting.groups.empty()) manifest["groups"] = lighting.groups;
        if (!lighting.fires.empty()) manifest["fireNodes"] = lighting.fires;
        if (!lighting.probes.empty()) manifest["probes"] = exportProbes(folder, lighting.probes);
        writeFile(folder / "lightmaps.json",
                  bytesOf(manifest.dump(2, ' ', false, Manifest::error_handler_t::replace) + "\n"))
            .value();
    });
}

}  // namespace kiln
