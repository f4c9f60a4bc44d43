#include "kiln/io/hdr_codecs.hpp"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <stb_image.h>

#include "kiln/io/image_codecs.hpp"

namespace kiln {
namespace {

constexpr std::array kChannels{"R", "G", "B"};

// stb reads past the end of its input as zeros, and so would take a cut file for a dark one.
struct StbSource {
    ByteSpan rest;
    bool ranDry = false;

    static int read(void* self, char* to, int size) {
        auto& source = *static_cast<StbSource*>(self);
        const size_t count = std::min(size_t(size), source.rest.size());
        source.ranDry |= count == 0;
        std::copy_n(source.rest.begin(), count, to);
        source.rest = source.rest.subspan(count);
        // Zeros would also hold its run-length decoder in a loop for ever, so it gets runs that end the row.
        if (count == 0) std::fill_n(to, size, char(129));
        return count > 0 ? int(count) : size;
    }
};

Image<vec3> decodeRadiance(ByteSpan bytes) {
    int width = 0, height = 0, channels = 0;
    const auto headerBytes = int(std::min<size_t>(bytes.size(), 1 << 16));
    if (!stbi_info_from_memory(bytes.data(), headerBytes, &width, &height, &channels) ||
        textOf(bytes).find('\n', textOf(bytes).find("+X")) == std::string_view::npos) {
        refuse("bad .hdr header");
    }
    checkImageSize(width, height);
    StbSource source{bytes};
    const stbi_io_callbacks callbacks{StbSource::read, [](void*, int) {}, [](void*) { return 0; }};
    const std::unique_ptr<float, decltype(&stbi_image_free)> values(
        stbi_loadf_from_callbacks(&callbacks, &source, &width, &height, &channels, 3), stbi_image_free);
    if (source.ranDry) refuse("the .hdr file is cut short");
    if (!values) refuse("bad .hdr data: {}", stbi_failure_reason());
    Image<vec3> image(width, height);
    std::copy_n(values.get(), 3 * image.pixels.size(), &image.pixels.front().x);
    return image;
}

Imf::Slice sliceOf(const Image<vec3>& image, int channel, const Imath::Box2i& window) {
    return Imf::Slice::Make(Imf::FLOAT, &image.pixels.front()[channel], window, sizeof(vec3),
                            sizeof(vec3) * size_t(image.width));
}

// Opening the file would allocate by its size.
void checkExrSize(Imf::IStream& stream) {
    std::array<int, 2> magicAndVersion{};
    stream.read(reinterpret_cast<char*>(magicAndVersion.data()), sizeof(magicAndVersion));
    Imf::Header header;
    header.readFrom(stream, magicAndVersion[1]);
    const Imath::Box2i window = header.dataWindow();
    checkImageSize(std::int64_t(window.max.x) - window.min.x + 1, std::int64_t(window.max.y) - window.min.y + 1);
    stream.seekg(0);
}

Image<vec3> decodeExr(ByteSpan bytes) {
    Imf::StdISStream stream;
    stream.str(std::string(textOf(bytes)));
    checkExrSize(stream);
    Imf::InputFile file(stream);
    const Imath::Box2i window = file.header().dataWindow();
    Image<vec3> image(window.size().x + 1, window.size().y + 1);
    const bool grey = !file.header().channels().findChannel("R");
    if (grey && !file.header().channels().findChannel("Y"))
        refuse("the EXR file has neither R, G and B nor Y channels");

    Imf::FrameBuffer frame;
    for (int c = 0; c < (grey ? 1 : 3); ++c) frame.insert(grey ? "Y" : kChannels[c], sliceOf(image, c, window));
    file.setFrameBuffer(frame);
    file.readPixels(window.min.y, window.max.y);
    for (vec3& pixel : image.pixels) pixel = grey ? vec3(pixel.x) : pixel;
    return image;
}

}  // namespace

Result<Image<vec3>> decodeHdrImage(ByteSpan bytes) {
    return attempt([&] {
        const bool exr = textOf(bytes).starts_with("\x76\x2f\x31\x01");
        if (!exr && !textOf(bytes).starts_with("#?")) refuse("it is neither a Radiance .hdr nor an OpenEXR file");
        Image<vec3> image;
        try {
            image = exr ? decodeExr(bytes) : decodeRadiance(bytes);
        } catch (const Iex::BaseExc& problem) {
            refuse("bad EXR file: {}", problem.what());
        }
        for (size_t i = 0; i < image.pixels.size(); ++i) {
            if (!isFinite(image.pixels[i])) refuse("pixel ({}, {}) is not finite", i % image.width, i / image.width);
            image.pixels[i] = glm::max(image.pixels[i], 0.0f);
        }
        return image;
    });
}

Result<Bytes> encodeExr(const Image<vec3>& image) {
    Imf::StdOSStream stream;
    try {
        Imf::Header header(image.width, image.height);
        Imf::FrameBuffer frame;
        for (int c = 0; c < 3; ++c) {
            header.channels().insert(kChannels[c], Imf::Channel(Imf::FLOAT));
            frame.insert(kChannels[c], sliceOf(image, c, header.dataWindow()));
        }
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(frame);
        file.writePixels(image.height);
    } catch (const std::exception& problem) {
        return fail("cannot encode an EXR file: {}", problem.what());
    }
    const std::string text = stream.str();
    return Bytes(text.begin(), text.end());
}

}  // namespace kiln
