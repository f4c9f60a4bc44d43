// A lossless codec for planes of whole numbers: LOCO-I's median predictor (Weinberger, Seroussi and Sapiro, 2000), with
// range coding in place of its Golomb codes. It has no blocks, so no chart can bleed into another. docs/format.md
// describes it, and adapters/shared/predictive.ts is a second decoder.
#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

struct Planes {
    static constexpr uint32_t kMaxCount = 32, kLabelBits = 12;

    std::vector<Image<int16_t>> planes;  ///< All of one size.
    uint32_t labels = 0;                 ///< A bit for each plane whose numbers are names, and not amounts.
    float step = 1, black = 0;           ///< For whoever turns the numbers into values.
};

/// Where `used` is 0, a texel gets whichever value costs least. Empty means that all are used.
Bytes encodePlanes(Planes image, std::span<const uint8_t> used = {});

/// From the header alone. 0 if there is none.
uint64_t texelsOfPlanes(ByteSpan bytes);

/// Throws a Failure if the bytes are damaged.
Planes decodePlanes(ByteSpan bytes);

}  // namespace kiln
