#include "kiln/io/lighting/quantised_light.hpp"

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

constexpr float kLargestTexel = 65408, kBlueSteps = 2.0f / 3;
constexpr int kCodeStep = 3, kProbeLabelBits = 12, kLightLabelBits = 10;
constexpr float kRatioSteps = 64, kOffsetSteps = 256;
constexpr size_t kFirstRatio = 3, kFirstOffset = 27, kProbePlanes = 31;

Planes blankPlanes(size_t count, int width, int height) { return {std::vector(count, Image<int16_t>(width, height))}; }

void expectPlanes(const Planes& image, size_t least, size_t most) {
    if (image.planes.size() < least || image.planes.size() > most)
        refuse("it has {} planes, and should have {}", image.planes.size(), most);
}

int16_t nearest(float value) { return int16_t(std::lround(std::clamp(value, -32767.0f, 32767.0f))); }

// A quarter of the mean is added to each channel, so that the faint channel of a strong colour costs few bits.
void putColour(vec3 colour, size_t i, Planes& image) {
    for (int c = 0; c < 3; ++c) colour[c] = colour[c] > 0 ? colour[c] : 0;
    const vec3 logs = image.step * glm::log2((colour + (colour.r + colour.g + colour.b) / 12) / image.black + 1.0f);
    image.planes[0].pixels[i] = nearest((logs.r + 2 * logs.g + logs.b) / 4);
    image.planes[1].pixels[i] = nearest(logs.r - logs.g);
    image.planes[2].pixels[i] = nearest(kBlueSteps * (logs.b - logs.g));
}

vec3 colourOf(vec3 numbers, const Planes& image) {
    constexpr float kMostStops = 100;
    const float red = numbers[1], blue = numbers[2] / kBlueSteps, green = numbers[0] - (red + blue) / 4;
    const vec3 logs = glm::min((green + vec3(red, 0, blue)) / image.step, kMostStops);
    const vec3 lifted = (glm::exp2(logs) - 1.0f) * image.black;
    return glm::max(lifted - (lifted.r + lifted.g + lifted.b) / 15, 0.0f);
}

// Moves towards each neighbour that is just one step away. A larger difference is detail, or another chart.
float smoothedAt(const Image<int16_t>& plane, int x, int y) {
    const int own = plane.at(x, y);
    int pull = 0;
    for (const int other : {plane.at(std::max(x - 1, 0), y), plane.at(std::min(x + 1, plane.width - 1), y),
                            plane.at(x, std::max(y - 1, 0)), plane.at(x, std::min(y + 1, plane.height - 1))})
        pull += std::abs(other - own) == 1 ? other - own : 0;
    return float(own) + float(pull) / 8;
}

using CodePair = std::array<uint16_t, 2>;

int labelBitsOf(size_t code, bool withProbes) { return withProbes && code == 0 ? kProbeLabelBits : kLightLabelBits; }

}  // namespace

Planes quantiseHdr(const Image<vec3>& image, float stepsPerStop, float black) {
    Planes result = blankPlanes(3, image.width, image.height);
    result.step = stepsPerStop;
    result.black = black;
    parallelFor(image.pixels.size(), 16384, [&](size_t i) { putColour(image.pixels[i], i, result); });
    return result;
}

Image<vec3> restoreHdr(const Planes& planes) {
    expectPlanes(planes, 3, 3);
    const std::vector<Image<int16_t>>& p = planes.planes;
    Image<vec3> image(p[0].width, p[0].height);
    parallelFor(size_t(image.height), 16, [&](size_t row) {
        for (int x = 0, y = int(row); x < image.width; ++x) {
            if (p[0].at(x, y) == 0) continue;
            const vec3 numbers(smoothedAt(p[0], x, y), smoothedAt(p[1], x, y), smoothedAt(p[2], x, y));
            image.at(x, y) = glm::min(colourOf(numbers, planes), kLargestTexel);
        }
    });
    return image;
}

Planes quantiseAmounts(const Image<Rgba8>& map, int channels) {
    Planes result = blankPlanes(size_t(channels), map.width, map.height);
    for (int c = 0; c < channels; ++c) {
        for (size_t i = 0; i < map.pixels.size(); ++i)
            result.planes[size_t(c)].pixels[i] = int16_t((map.pixels[i][c] + 1) / 2);
    }
    return result;
}

Image<Rgba8> restoreAmounts(const Planes& planes) {
    expectPlanes(planes, 1, 4);
    const std::vector<Image<int16_t>>& p = planes.planes;
    Image<Rgba8> map(p[0].width, p[0].height, Rgba8(255));
    for (size_t c = 0; c < std::max<size_t>(p.size(), 3); ++c) {
        for (size_t i = 0; i < map.pixels.size(); ++i)
            map.pixels[i][int(c)] = uint8_t(std::clamp(2 * p[c % p.size()].pixels[i], 0, 255));
    }
    return map;
}

Planes quantiseCodes(const Image<Rgba8>& map, bool withProbes) {
    Planes result = blankPlanes(4, map.width, map.height);
    result.labels = 0b0101;
    for (size_t k = 0; k < 2; ++k) {
        const int bits = labelBitsOf(k, withProbes);
        std::vector<int16_t>&labels = result.planes[2 * k].pixels, &amounts = result.planes[2 * k + 1].pixels;
        for (size_t i = 0; i < labels.size(); ++i) {
            const int code = std::bit_cast<CodePair>(map.pixels[i])[k];
            labels[i] = int16_t(code & ((1 << bits) - 1));
            amounts[i] = int16_t(((code >> bits) + kCodeStep / 2) / kCodeStep);
            // What has no weight may have any name, so it takes the cheapest.
            if (amounts[i] == 0) labels[i] = int16_t(bits == kProbeLabelBits ? (code & 63) * 65 : 0);
        }
    }
    return result;
}

Image<Rgba8> restoreCodes(const Planes& planes, bool withProbes) {
    expectPlanes(planes, 4, 4);
    const std::vector<Image<int16_t>>& p = planes.planes;
    Image<Rgba8> map(p[0].width, p[0].height);
    for (size_t i = 0; i < map.pixels.size(); ++i) {
        const auto code = [&](size_t k) {
            return uint16_t(p[2 * k].pixels[i] +
                            kCodeStep * p[2 * k + 1].pixels[i] * (1 << labelBitsOf(k, withProbes)));
        };
        map.pixels[i] = std::bit_cast<Rgba8>(CodePair{code(0), code(1)});
    }
    return map;
}

void alignHighlights(Image<Rgba8>& specular, Image<Rgba8>& moreHighlights) {
    using Highlights = std::array<uint16_t, 3>;
    const auto at = [&](size_t i) {
        const auto more = std::bit_cast<CodePair>(moreHighlights.pixels[i]);
        return Highlights{std::bit_cast<CodePair>(specular.pixels[i])[1], more[0], more[1]};
    };
    const auto lightOf = [](uint16_t code) {
        return code >> kLightLabelBits == 0 ? -1 : code % (1 << kLightLabelBits);
    };
    const auto width = size_t(specular.width);
    for (size_t i = 0; i < specular.pixels.size(); ++i) {
        const Highlights west = at(i > 0 ? i - 1 : i), north = at(i >= width ? i - width : i);
        Highlights order = at(i), best = order;
        std::ranges::sort(order);
        int bestScore = -1;
        do {
            int score = 0;
            for (size_t k = 0; k < 3; ++k) {
                if (const int light = lightOf(order[k]); light >= 0)
                    score +=
                        8 * (light == lightOf(west[k])) + 12 * (light == lightOf(north[k])) + (light % 3 == int(k));
            }
            if (score > bestScore) std::tie(bestScore, best) = std::pair(score, order);
        } while (std::ranges::next_permutation(order).found);
        specular.pixels[i] = std::bit_cast<Rgba8>(CodePair{std::bit_cast<CodePair>(specular.pixels[i])[0], best[0]});
        moreHighlights.pixels[i] = std::bit_cast<Rgba8>(CodePair{best[1], best[2]});
    }
}

// Each higher coefficient is a multiple of the first: green's, and then how red's and blue's differ from that.
Planes quantiseProbes(std::span<const PackedProbe> probes) {
    constexpr float kStepsPerStop = 48, kBlackOfBrightest = 1e-9f;
    Planes result = blankPlanes(kProbePlanes, int(probes.size()), 1);
    result.step = kStepsPerStop;
    result.black = 1e-30f;
    for (const PackedProbe& probe : probes)
        result.black = std::clamp(kBlackOfBrightest * largest(vec3(probe[0])), result.black, kLargestTexel);
    for (size_t i = 0; i < probes.size(); ++i) {
        const auto put = [&](size_t plane, float value) { result.planes[plane].pixels[i] = nearest(value); };
        putColour(probes[i][0], i, result);
        for (size_t k = 0; k < 8; ++k) {
            const vec3 ratio = kRatioSteps * vec3(probes[i][k + 1]) / glm::max(vec3(probes[i][0]), result.black);
            put(kFirstRatio + 3 * k, ratio.g);
            put(kFirstRatio + 3 * k + 1, ratio.r - std::round(ratio.g));
            put(kFirstRatio + 3 * k + 2, ratio.b - std::round(ratio.g));
        }
        for (size_t k = 0; k < 4; ++k) put(kFirstOffset + k, kOffsetSteps * probes[i][k].w);
    }
    return result;
}

std::vector<PackedProbe> restoreProbes(const Planes& planes) {
    expectPlanes(planes, kProbePlanes, kProbePlanes);
    std::vector<PackedProbe> probes(planes.planes[0].pixels.size());
    for (size_t i = 0; i < probes.size(); ++i) {
        const auto at = [&](size_t plane) { return float(planes.planes[plane].pixels[i]); };
        const vec3 first = colourOf({at(0), at(1), at(2)}, planes);
        probes[i][0] = vec4(first, 0);
        for (size_t k = 0, p = kFirstRatio; k < 8; ++k, p += 3)
            probes[i][k + 1] = vec4(first * (at(p) + vec3(at(p + 1), 0, at(p + 2))) / kRatioSteps, 0);
        for (size_t k = 0; k < 4; ++k) probes[i][k].w = at(kFirstOffset + k) / kOffsetSteps;
    }
    return probes;
}

}  // namespace kiln
