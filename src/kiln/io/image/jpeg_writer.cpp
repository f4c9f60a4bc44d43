#include "kiln/io/image/image_codecs.hpp"

#include <turbojpeg.h>

namespace kiln {

Bytes encodeJpeg(const Image<Rgba8>& image, int quality) {
    const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
    Bytes file(tjBufSize(image.width, image.height, TJSAMP_444));
    uint8_t* start = file.data();
    unsigned long size = file.size();
    if (!encoder || tjCompress2(encoder.get(), bytesOf(image.pixels).data(), image.width, 0, image.height, TJPF_RGBA,
                                &start, &size, TJSAMP_444, quality, TJFLAG_NOREALLOC | TJFLAG_PROGRESSIVE) != 0)
        throw std::bad_alloc();
    return {start, start + size};
}

}  // namespace kiln
