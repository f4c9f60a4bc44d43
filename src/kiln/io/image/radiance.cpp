// From "Picture File Format" in Greg Ward's "Radiance File Formats".
#include "kiln/io/image/hdr_codecs.hpp"

#include <algorithm>

#include "kiln/core/spelling.hpp"

#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/image/primaries.hpp"

namespace kiln {
namespace {

constexpr std::string_view kBlanks = " \t\r";

std::string_view takeLine(std::string_view& rest) {
    const size_t end = rest.find('\n');
    if (end == std::string_view::npos) refuse("the .hdr header is cut short");
    const std::string_view line = std::exchange(rest, rest.substr(end + 1)).substr(0, end);
    return line.ends_with('\r') ? line.substr(0, end - 1) : line;
}

std::string_view takeWord(std::string_view& rest) {
    rest.remove_prefix(std::min(rest.find_first_not_of(kBlanks), rest.size()));
    const std::string_view word = rest.substr(0, rest.find_first_of(kBlanks));
    rest.remove_prefix(word.size());
    return word;
}

template <class Number>
Number takeNumber(std::string_view& rest, std::string_view owner) {
    std::string_view word = takeWord(rest);
    if (word.starts_with('+')) word.remove_prefix(1);
    Number number = 0;
    const auto [end, error] = fromChars(word, number);
    if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(number))
        refuse("bad .hdr header: its {} lacks a number", owner);
    return number;
}

struct RadianceHeader {
    dvec3 applied = dvec3(1);  // What the pixels have been multiplied by.
    std::optional<Primaries> primaries;
};

// FreeImage writes an EXPOSURE of 0 when it has none, and ImageMagick likewise PRIMARIES of 0.
double takeMultiplier(std::string_view& rest, std::string_view key) {
    const auto multiplier = takeNumber<double>(rest, key);
    if (multiplier < 0) refuse("bad .hdr header: its {} is negative", key);
    return multiplier == 0 ? 1 : multiplier;
}

std::optional<Primaries> readPrimaries(std::string_view rest) {
    std::array<dvec2, 4> points{};
    for (dvec2& point : points) {
        for (const int axis : {0, 1}) point[axis] = takeNumber<double>(rest, "PRIMARIES");
    }
    if (points == decltype(points){}) return std::nullopt;
    return Primaries{points[0], points[1], points[2], points[3]};
}

// Indented lines are the headers of the pictures that this one was made from, and so match no key.
RadianceHeader readRadianceHeader(std::string_view& rest) {
    RadianceHeader header;
    std::string_view format = "32-bit_rle_rgbe";
    for (std::string_view line = takeLine(rest); !line.empty(); line = takeLine(rest)) {
        const size_t equals = line.find('=');
        if (equals == std::string_view::npos) continue;
        const std::string_view key = line.substr(0, equals);
        std::string_view value = line.substr(equals + 1);
        if (key == "FORMAT") {
            format = takeWord(value);
        } else if (key == "EXPOSURE") {
            header.applied *= takeMultiplier(value, key);
        } else if (key == "COLORCORR") {
            for (int c = 0; c < 3; ++c) header.applied[c] *= takeMultiplier(value, key);
        } else if (key == "PRIMARIES") {
            header.primaries = readPrimaries(value);
        }
    }
    if (format == "32-bit_rle_xyze") {
        header.primaries = kXyzPrimaries;
    } else if (format != "32-bit_rle_rgbe") {
        refuse("bad .hdr header: its FORMAT is neither 32-bit_rle_rgbe nor 32-bit_rle_xyze");
    }
    return header;
}

// One half of a resolution string such as "-Y 512 +X 1024". The file's Y points up, and an Image's down.
struct ScanAxis {
    explicit ScanAxis(std::string_view& rest) {
        const std::string_view name = takeWord(rest);
        if (name != "+X" && name != "-X" && name != "+Y" && name != "-Y")
            refuse("bad .hdr header: it has no resolution string");
        vertical = name.ends_with('Y');
        reversed = name == "-X" || name == "+Y";
        length = takeNumber<std::int64_t>(rest, "resolution string");
    }

    int coordinateOf(int step) const { return reversed ? int(length) - 1 - step : step; }

    bool vertical, reversed;
    std::int64_t length;
};

ByteSpan takeBytes(ByteSpan& rest, size_t count) {
    if (count > rest.size()) refuse("the .hdr file is cut short");
    return std::exchange(rest, rest.subspan(count)).first(count);
}

// The new run-length encoding: each of the four components in turn, as runs and literals.
void readComponentRuns(ByteSpan& rest, std::span<Rgba8> scanline) {
    const ByteSpan start = takeBytes(rest, 4);
    if (size_t(start[2] << 8 | start[3]) != scanline.size()) refuse("bad .hdr data: a scanline has the wrong length");
    for (int component = 0; component < 4; ++component) {
        for (size_t x = 0; x < scanline.size();) {
            const size_t code = takeBytes(rest, 1).front();
            const bool run = code > 128;
            const size_t count = run ? code - 128 : code;
            if (count > scanline.size() - x) refuse("bad .hdr data: a run passes the end of its scanline");
            const ByteSpan values = takeBytes(rest, run ? 1 : count);
            for (size_t i = 0; i < count; ++i) scanline[x++][component] = values[run ? 0 : i];
        }
    }
}

// Flat pixels, with the old run-length encoding: mantissas of 1, 1, 1 repeat the previous pixel, and consecutive
// markers are the bytes of one count.
void readPixels(ByteSpan& rest, std::span<Rgba8> scanline) {
    size_t scale = 1;
    for (size_t x = 0; x < scanline.size();) {
        const auto pixel = readAt<Rgba8>(takeBytes(rest, 4), 0);
        if (x == 0 || Rgb8(pixel) != Rgb8(1)) {
            scanline[x++] = pixel;
            scale = 1;
            continue;
        }
        const size_t count = pixel.a * scale;
        if (count > scanline.size() - x) refuse("bad .hdr data: a run passes the end of its scanline");
        std::fill_n(&scanline[x], count, scanline[x - 1]);
        x += count;
        scale = std::min(256 * scale, scanline.size());
    }
}

// Memory grows as scanlines are read, so a header alone cannot claim gigabytes.
std::vector<std::vector<Rgba8>> readScanlines(ByteSpan rest, size_t count, size_t length) {
    constexpr size_t kMinLengthWithRuns = 8;
    std::vector<std::vector<Rgba8>> scanlines;
    while (scanlines.size() < count) {
        const bool runs =
            length >= kMinLengthWithRuns && rest.size() > 2 && rest[0] == 2 && rest[1] == 2 && rest[2] < 128;
        (runs ? readComponentRuns : readPixels)(rest, scanlines.emplace_back(length));
    }
    return scanlines;
}

}  // namespace

Image<vec3> decodeRadiance(ByteSpan bytes) {
    std::string_view rest = textOf(bytes);
    const RadianceHeader header = readRadianceHeader(rest);
    std::string_view resolution = takeLine(rest);
    const ScanAxis across(resolution), along(resolution);
    if (across.vertical == along.vertical) refuse("bad .hdr header: its resolution string needs both X and Y");
    const ScanAxis &horizontal = along.vertical ? across : along, &vertical = along.vertical ? along : across;
    checkImageSize(horizontal.length, vertical.length);
    const auto scanlines = readScanlines(bytesOf(rest), across.length, along.length);

    // An exponent is biased by 128 and a mantissa counts 256ths. An exponent of 0 is black.
    std::array<dvec3, 256> scaleOfExponent{};
    for (int e = 1; e < 256; ++e) scaleOfExponent[e] = std::ldexp(1.0, e - 136) / header.applied;
    Image<vec3> image(int(horizontal.length), int(vertical.length));
    for (int line = 0; line < across.length; ++line) {
        for (int step = 0; step < along.length; ++step) {
            const Rgba8 pixel = scanlines[line][step];
            const int a = across.coordinateOf(line), b = along.coordinateOf(step);
            (along.vertical ? image.at(a, b) : image.at(b, a)) = dvec3(pixel) * scaleOfExponent[pixel.a];
        }
    }
    if (header.primaries) convertToRec709(image, *header.primaries, header.primaries->white);
    return image;
}

}  // namespace kiln
