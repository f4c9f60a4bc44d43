#include "kiln/io/image/block_codecs.hpp"

#include <astcenc.h>

#include "kiln/core/parallel.hpp"
#include "kiln/core/result.hpp"

namespace kiln {
namespace {

void checkAstc(astcenc_error status) {
    if (status == ASTCENC_ERR_OUT_OF_MEM) throw std::bad_alloc();
    if (status != ASTCENC_SUCCESS) refuse("ASTC cannot be encoded: {}", astcenc_get_error_string(status));
}

}  // namespace

Bytes encodeAstc(const Image<vec3>& image) {
    constexpr size_t kRowsPerTask = 128;
    astcenc_config config{};
    checkAstc(astcenc_config_init(ASTCENC_PRF_HDR_RGB_LDR_A, 4, 4, 1, ASTCENC_PRE_FAST, 0, &config));
    Bytes blocks(image.pixels.size());
    const size_t texelsPerTask = kRowsPerTask * size_t(image.width);
    parallelFor(roundUp(blocks.size(), texelsPerTask) / texelsPerTask, 1, [&](size_t task) {
        const size_t first = task * texelsPerTask;
        std::vector<vec4> texels(std::min(texelsPerTask, blocks.size() - first));
        for (size_t i = 0; i < texels.size(); ++i) texels[i] = vec4(image.pixels[first + i], 1);
        astcenc_context* context = nullptr;
        checkAstc(astcenc_context_alloc(&config, 1, &context));
        const std::unique_ptr<astcenc_context, decltype(&astcenc_context_free)> owner(context, astcenc_context_free);
        void* slice = texels.data();
        astcenc_image rows{unsigned(image.width), unsigned(texels.size() / size_t(image.width)), 1, ASTCENC_TYPE_F32,
                           &slice};
        const astcenc_swizzle asItIs{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
        checkAstc(astcenc_compress_image(context, &rows, &asItIs, &blocks[first], texels.size(), 0));
    });
    return blocks;
}

void fillUnusedInBlocks(Image<vec3>& image, const Image<uint8_t>& used) {
    parallelFor(used.pixels.size(), 16384, [&](size_t i) {
        if (used.pixels[i] != 0) return;
        const ivec2 own(int(i) % used.width, int(i) / used.width);
        int nearest = std::numeric_limits<int>::max();
        image.pixels[i] = vec3(0);
        for (int t = 0; t < 16; ++t) {
            const ivec2 other = own / 4 * 4 + ivec2(t % 4, t / 4), way = other - own;
            if (used.at(other.x, other.y) == 0 || way.x * way.x + way.y * way.y >= nearest) continue;
            nearest = way.x * way.x + way.y * way.y;
            image.pixels[i] = image.at(other.x, other.y);
        }
    });
}

}  // namespace kiln
