// The predictive encoding by itself.
#include <rapidcheck/gtest.h>

#include "kiln/io/lighting/quantised_light.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

Planes arbitraryPlanes() {
    const int width = *rc::gen::inRange(1, 12), height = *rc::gen::inRange(1, 12);
    Planes image{std::vector(size_t(*rc::gen::inRange(1, 5)), Image<int16_t>(width, height)),
                 *rc::gen::inRange(0u, 16u)};
    for (size_t p = 0; p < image.planes.size(); ++p) {
        const auto any = image.labels >> p & 1 ? rc::gen::inRange<int16_t>(0, 4096) : rc::gen::arbitrary<int16_t>();
        const auto values = rc::gen::oneOf(rc::gen::resize(100, any), rc::gen::inRange<int16_t>(0, 3));
        image.planes[p].pixels = *rc::gen::container<std::vector<int16_t>>(image.planes[p].pixels.size(), values);
    }
    return image;
}

RC_GTEST_PROP(PageCodec, KeepsEveryUsedNumber, ()) {
    const Planes image = arbitraryPlanes();
    const auto used = *rc::gen::container<Bytes>(image.planes[0].pixels.size(), rc::gen::inRange<uint8_t>(0, 4));
    const Planes read = decodePlanes(encodePlanes(image, used));
    for (size_t p = 0; p < image.planes.size(); ++p) {
        for (size_t i = 0; i < used.size(); ++i)
            RC_ASSERT(used[i] == 0 || read.planes.at(p).pixels.at(i) == image.planes[p].pixels[i]);
    }
}

RC_GTEST_PROP(PageCodec, NeverReadsDamageAsOtherNumbers, ()) {
    const Planes image = arbitraryPlanes();
    Bytes bytes = encodePlanes(image);
    bytes[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, bytes.size()))] ^= 1 << *rc::gen::inRange(0, 8);
    Result<Planes> read = attempt([&] { return decodePlanes(bytes); });
    RC_ASSERT(bool(!read || read->planes == image.planes));
    bytes.pop_back();
    RC_ASSERT(!attempt([&] { return decodePlanes(ByteSpan(bytes).first(bytes.size() / 2)); }));
}

TEST(PageCodec, AnEvenImageIsTinyAndStillReads) {
    const Planes even{{Image<int16_t>(1024, 1024, 7)}};
    const Bytes bytes = encodePlanes(even);
    EXPECT_LT(bytes.size(), 300u);
    EXPECT_EQ(decodePlanes(bytes).planes, even.planes);
}

// Alternate rows are a dark corner and a sunlit wall, each with a slow gradient.
TEST(PageCodec, DarkBesideBrightNeitherBandsNorBleeds) {
    Image<vec3> page(256, 8);
    for (int y = 0; y < page.height; ++y) {
        for (int x = 0; x < page.width; ++x)
            page.at(x, y) = (y % 2 ? vec3(3e4f, 2e4f, 1e4f) : vec3(0.3f, 0.4f, 0.5f)) * std::exp2(float(x - 256) / 100);
    }
    page.at(0, 0) = vec3(0);
    const Image<vec3> read = restoreHdr(decodePlanes(encodePlanes(quantiseHdr(page, 24, 1e-4f))));
    EXPECT_EQ(read.at(0, 0), vec3(0));
    for (int y = 1; y < page.height; ++y) {
        for (int x = 1; x < page.width; ++x) {
            EXPECT_TRUE(isNear(read.at(x, y), page.at(x, y), 0.02f, 0.025f * page.at(x, y).g)) << x << ", " << y;
            EXPECT_LT(read.at(x, y).g / read.at(x - 1, y).g, 1.045f);
        }
    }
}

TEST(PageCodec, KeepsTheEndsOfAMaskExactly) {
    Image<Rgba8> mask(2, 1, Rgba8(0, 255, 128, 77));
    EXPECT_EQ(restoreAmounts(quantiseAmounts(mask, 4)).at(1, 0), Rgba8(0, 255, 128, 78));
    EXPECT_EQ(restoreAmounts(quantiseAmounts(Image<Rgba8>(1, 1, Rgba8(40)), 1)).at(0, 0), Rgba8(40, 40, 40, 255));
}

}  // namespace
}  // namespace kiln::test
