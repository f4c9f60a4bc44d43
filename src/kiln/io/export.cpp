#include "kiln/io/export.hpp"

#include "kiln/baked/encoding.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/file.hpp"
#include "kiln/io/hdr_codecs.hpp"
#include "kiln/io/image_codecs.hpp"

namespace kiln {

Status exportLighting(const std::filesystem::path& folder, const BakedLighting& lighting) {
    return attempt([&] {
        parallelFor(lighting.pages.size(), 1, [&](size_t page) {
            const Image<vec3>& lux = lighting.pages[page].irradianceLux;
            writeFile(folder / fmt::format("lightmap_{}.exr", page), encodeExr(lux).value()).value();
            writeFile(folder / fmt::format("lightmap_{}.png", page), encodePng(encodeLdr(lux).image)).value();
        });
    });
}

}  // namespace kiln
