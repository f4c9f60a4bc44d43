#include "kiln/io/image/predictive_codec.hpp"

#include "kiln/io/image/range_coder.hpp"

namespace kiln {
namespace {

struct PlanesHeader {
    std::array<char, 4> magic{'K', 'L', 'N', 'P'};
    uint32_t width = 0, height = 0, count = 0, labels = 0, checksum = 0;
    float step = 1, black = 0;
};

bool hasPlanesHeader(ByteSpan bytes) {
    return bytes.size() >= sizeof(PlanesHeader) && readAt<PlanesHeader>(bytes, 0).magic == PlanesHeader().magic;
}

// FNV-1a, a number at a time.
uint32_t checksumOf(const Planes& image) {
    uint32_t sum = 0x811c9dc5;
    const auto add = [&](uint32_t number) { sum = (sum ^ number) * 0x01000193; };
    add(std::bit_cast<uint32_t>(image.step));
    add(std::bit_cast<uint32_t>(image.black));
    for (const Image<int16_t>& plane : image.planes) {
        for (const int16_t value : plane.pixels) add(uint16_t(value));
    }
    return sum;
}

struct Neighbours {
    int west, north, northWest, northEast;
};

Neighbours neighboursIn(const Image<int16_t>& plane, int x, int y) {
    if (y == 0) {
        const int west = x > 0 ? plane.at(x - 1, 0) : 0;
        return {west, west, west, west};
    }
    const int north = plane.at(x, y - 1);
    return {x > 0 ? plane.at(x - 1, y) : north, north, x > 0 ? plane.at(x - 1, y - 1) : north,
            x + 1 < plane.width ? plane.at(x + 1, y - 1) : north};
}

int bitsIn(int number) { return int(std::bit_width(unsigned(number))); }
int signIndex(int number) { return (number > 0) - (number < 0) + 1; }

// Codes one plane. `surprises` says how badly each texel of the plane before was predicted, and is left saying that of
// this one.
template <class Coder>
class PlaneCoder {
public:
    PlaneCoder(Coder& coder, std::vector<int16_t>& surprises) : coder_(coder), surprises_(surprises) {}

    void run(Image<int16_t>& plane, bool ofLabels, std::span<const uint8_t> used) {
        size_t i = 0;
        for (int y = 0; y < plane.height; ++y) {
            for (int x = 0; x < plane.width; ++x, ++i) {
                const Neighbours near = neighboursIn(plane, x, y);
                const bool free = !used.empty() && used[i] == 0;
                int16_t& value = plane.pixels[i];
                if (ofLabels) {
                    value = codeLabel(free ? near.west : value, near, surprises_[i]);
                    continue;
                }
                const int predicted = std::clamp(near.west + near.north - near.northWest,
                                                 std::min(near.west, near.north), std::max(near.west, near.north));
                const int unrest = (x > 0 ? std::abs(surprises_[i - 1]) : 0) +
                                   (y > 0 ? std::abs(surprises_[i - size_t(plane.width)]) : 0);
                surprises_[i] = codeResidual(free ? 0 : int16_t(value - predicted), near, unrest, surprises_[i]);
                value = int16_t(predicted + surprises_[i]);
            }
        }
    }

private:
    // A neighbour's label if it is one, and else its bits.
    int16_t codeLabel(int label, const Neighbours& near, int16_t& surprise) {
        const auto [west, north, northWest, northEast] = near;
        const int context = (west == north) + 2 * (west == northWest) + 4 * (north == northWest) +
                            8 * (north == northEast) + 16 * std::min(std::abs(surprise), 3);
        const auto is = [&](int guess, int rank) {
            return !coder_.code(guesses_[64 * rank + context], label != guess);
        };
        surprise = int16_t(west != north);
        if (is(west, 0)) return int16_t(west);
        surprise = 2;
        if (north != west && is(north, 1)) return int16_t(north);
        if (northEast != west && northEast != north && is(northEast, 2)) return int16_t(northEast);
        surprise = 3;
        int node = 1;
        for (int bit = Planes::kLabelBits; bit-- > 0;)
            node = 2 * node + coder_.code(labelTree_[node], label >> bit & 1);
        return int16_t(node - (1 << Planes::kLabelBits));
    }

    // Whether it is 0, its sign, and its size in Elias's gamma code.
    int16_t codeResidual(int residual, const Neighbours& near, int unrest, int surprise) {
        constexpr int kMostBits = 15, kFirstMantissa = 16, kLowerMantissa = 32;
        const auto [west, north, northWest, northEast] = near;
        const int activity =
            unrest + std::abs(west - northWest) + std::abs(north - northWest) + std::abs(north - northEast);
        const int top = bitsIn(activity) - 1;
        const int level = activity < 4 ? activity : std::min(2 * top + (activity >> (top - 1) & 1), 15);
        auto& models = sizes_[6 * level + std::min(bitsIn(std::abs(surprise)), 5)];
        if (!coder_.code(models[0], residual != 0)) return 0;
        const int signs = 9 * signIndex(west - north) + 3 * signIndex(northEast - north) + signIndex(surprise);
        const bool negative = coder_.code(signs_[signs], residual < 0);
        int bits = 0, size = 1;
        while (bits < kMostBits && coder_.code(models[1 + bits], std::abs(residual) >> (bits + 1) != 0)) ++bits;
        for (int bit = bits; bit-- > 0;) {
            BitModel& model = models[(bit == bits - 1 ? kFirstMantissa : kLowerMantissa) + bit];
            size = 2 * size + coder_.code(model, std::abs(residual) >> bit & 1);
        }
        return int16_t(negative ? -size : size);
    }

    Coder& coder_;
    std::vector<int16_t>& surprises_;
    std::array<std::array<BitModel, 48>, 96> sizes_;
    std::array<BitModel, 27> signs_;
    std::array<BitModel, 192> guesses_;
    std::array<BitModel, 1 << Planes::kLabelBits> labelTree_;
};

template <class Coder>
void codePlanes(Coder& coder, Planes& image, std::span<const uint8_t> used) {
    std::vector<int16_t> surprises(image.planes[0].pixels.size());
    for (size_t p = 0; p < image.planes.size(); ++p)
        PlaneCoder(coder, surprises).run(image.planes[p], image.labels >> p & 1, used);
}

}  // namespace

Bytes encodePlanes(Planes image, std::span<const uint8_t> used) {
    RangeEncoder encoder;
    codePlanes(encoder, image, used);
    const PlanesHeader header{.width = uint32_t(image.planes[0].width),
                              .height = uint32_t(image.planes[0].height),
                              .count = uint32_t(image.planes.size()),
                              .labels = image.labels,
                              .checksum = checksumOf(image),
                              .step = image.step,
                              .black = image.black};
    Bytes bytes = copyBytes(bytesOfOne(header));
    append(bytes, encoder.finish());
    return bytes;
}

uint64_t texelsOfPlanes(ByteSpan bytes) {
    const PlanesHeader header = hasPlanesHeader(bytes) ? readAt<PlanesHeader>(bytes, 0) : PlanesHeader();
    return uint64_t(header.width) * header.height;
}

Planes decodePlanes(ByteSpan bytes) {
    // No bit is ever so sure that it costs less than this.
    constexpr double kMostNumbersPerByte = 6000;
    if (!hasPlanesHeader(bytes)) refuse("it is not an image in Kiln's predictive encoding");
    const auto header = readAt<PlanesHeader>(bytes, 0);
    const double texels = double(header.width) * header.height;
    if (texels == 0 || texels > double(kMaxImageSide) * kMaxImageSide || header.count == 0 ||
        header.count > Planes::kMaxCount || texels * header.count > kMostNumbersPerByte * double(bytes.size()))
        refuse("{} bytes cannot hold {} planes of {}x{}", bytes.size(), header.count, header.width, header.height);
    Planes image{std::vector(header.count, Image<int16_t>(int(header.width), int(header.height))), header.labels,
                 header.step, header.black};
    RangeDecoder decoder(bytes.subspan(sizeof(PlanesHeader)));
    codePlanes(decoder, image, {});
    const bool inRange = header.step >= 1 && header.step <= 255 && header.black >= 0 && header.black <= 65536;
    if (!inRange || checksumOf(image) != header.checksum) refuse("the image is damaged");
    return image;
}

}  // namespace kiln
