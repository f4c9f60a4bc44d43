#include "kiln/io/export.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "kiln/baked/encoding.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/file.hpp"
#include "kiln/io/hdr_codecs.hpp"
#include "kiln/io/image_codecs.hpp"
#include "kiln/io/ktx2.hpp"

namespace kiln {
namespace {

using Manifest = nlohmann::ordered_json;

Manifest exportPage(const std::filesystem::path& folder, size_t number, const LightmapPage& page) {
    const Image<vec3>& lux = page.irradianceLux;
    const auto write = [&](const char* extension, const Bytes& bytes, float scale) {
        const std::string name = fmt::format("lightmap_{}.{}", number, extension);
        writeFile(folder / name, bytes).value();
        return Manifest{{"file", name}, {"lux", scale}, {"radiance", scale / kPi}};
    };
    const Scaled<uint32_t> hdr = encodeHdr(lux);
    const Scaled<Rgb8> ldr = encodeLdr(lux);
    Manifest files{{"exr", write("exr", encodeExr(lux).value(), 1)},
                   {"ktx2", write("ktx2", encodeKtx2(hdr.image, Ktx2Format::Rgb9e5), hdr.scale)},
                   {"png", write("png", encodePng(ldr.image), ldr.scale)}};
    for (const auto& [name, map] : kExtraMaps) {
        if ((page.*map).empty()) continue;
        const std::string file = fmt::format("{}_{}.png", name, number);
        writeFile(folder / file, encodePng(page.*map)).value();
        files[name]["file"] = file;
    }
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
        const Manifest manifest{{"version", kFormatVersion},
                                {"pageSize", lighting.layout.pageSize},
                                {"pages", pages},
                                {"nodes", listNodes(scene, lighting.layout)}};
        writeFile(folder / "lightmaps.json",
                  bytesOf(manifest.dump(2, ' ', false, Manifest::error_handler_t::replace) + "\n"))
            .value();
    });
}

}  // namespace kiln
