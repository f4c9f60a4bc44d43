#include "kiln/io/lighting/sections.hpp"

#include "kiln/baked/encoding.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/image/image_codecs.hpp"

namespace kiln {
namespace {

// MOZ_lightmap cannot read the rectangles of GPU instances, so they are left black.
Scaled<Rgb8> fallbackOf(const Scene& scene, const BakedLighting& lighting, size_t page) {
    Scaled<Rgb8> fallback = encodeLdr(lighting.pages[page].irradianceLux);
    for (const ReceiverLayout& receiver : lighting.layout.receivers) {
        const std::optional<SharedRectangle>& area = receiver.rectangle;
        if (!area || receiver.pages[0] != page || scene.instances[receiver.instance].copy == kNone) continue;
        for (int y = 0; y < area->size.y; ++y)
            std::fill_n(&fallback.image.at(area->corner.x, area->corner.y + y), area->size.x, Rgb8(0));
    }
    return fallback;
}

}  // namespace

float usualLuxOf(const BakedLighting& lighting) { return lighting.exposure > 0 ? 2 / lighting.exposure : kInfinity; }

std::vector<EncodedPage> encodePages(const Scene& scene, const BakedLighting& lighting, bool compress) {
    const auto precision = compress ? std::optional(HdrPrecision{.usual = usualLuxOf(lighting)}) : std::nullopt;
    const auto gpuFormats = gpuFormatsOf(lighting.settings);
    std::vector<EncodedPage> encoded(lighting.pages.size());
    std::vector<std::function<void()>> jobs;
    for (size_t p = 0; p < encoded.size(); ++p) {
        const LightmapPage& page = lighting.pages[p];
        EncodedPage& into = encoded[p];
        into.groups.resize(page.groupLux.size());
        if (!compress && !lighting.settings.atlas.shareMeshes) {
            jobs.emplace_back([&, p] {
                const Scaled<Rgb8> packed = fallbackOf(scene, lighting, p);
                into.png = encodePng(packed.image);
                into.pngLux = packed.scale;
            });
        }
        jobs.emplace_back(
            [&] { into.members["irradiance"] = encodeHdrImage(page.irradianceLux, precision, page.used); });
        jobs.emplace_back([&] { into.extraMaps = encodeExtraMaps(page, compress); });
        for (size_t g = 0; g < into.groups.size(); ++g)
            jobs.emplace_back([&, g] { into.groups[g] = encodeHdrImage(page.groupLux[g], precision, page.used); });
        for (const auto& format : gpuFormats) {
            const float scale = hdrScaleOf(page.irradianceLux);
            into.members[format.first] = {encodeGpuPage(page, format.second, scale, usualLuxOf(lighting)),
                                          {{"scale", scale}}};
        }
    }
    parallelFor(jobs.size(), 1, [&](size_t job) { jobs[job](); });
    return encoded;
}

Json storePages(GltfDocument& document, std::span<EncodedPage> pages) {
    Json stored = Json::array();
    for (EncodedPage& page : pages) {
        Json& own = stored.emplace_back();
        for (auto& [name, image] : page.members) own[name] = store(document, std::move(image));
        for (Encoded& group : page.groups) own["groups"].push_back(store(document, std::move(group)));
        for (size_t m = 0; m < kExtraMaps.size(); ++m) {
            if (!page.extraMaps[m].bytes.empty())
                own[kExtraMaps[m].first] = store(document, std::move(page.extraMaps[m]));
        }
    }
    return stored;
}

LightmapPage readPage(const GltfDocument& document, const Field& stored, int size, size_t groups) {
    const auto checkSize = [size](const Field& place, const auto& image) {
        if (image.width != size || image.height != size)
            place.reject("it is {}x{}, but the page size is {}", image.width, image.height, size);
    };
    LightmapPage page{readHdrImage(document, stored["irradiance"])};
    checkSize(stored, page.irradianceLux);
    if (stored["groups"].size() != groups) stored["groups"].reject("expected one for each of {} light groups", groups);
    for (const Field& group : stored["groups"].items())
        checkSize(group, page.groupLux.emplace_back(readHdrImage(document, group)));
    for (const auto& [name, map] : kExtraMaps) {
        if (stored[name]) checkSize(stored[name], page.*map = readMap(document, stored[name], name));
    }
    return page;
}

}  // namespace kiln
