// The clear sky is Rayleigh and Mie scattering with ozone, and an isotropic term for multiple scattering (Hillaire, "A
// Scalable and Production Ready Sky and Atmosphere Rendering Technique", 2020). Lengths are in kilometres.
#include "kiln/scene/sky.hpp"

#include "kiln/core/colour.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/warp.h"

namespace kiln {
namespace {

constexpr double kGroundRadius = 6360, kTopRadius = 6460, kGroundAlbedo = 0.3;

// Coefficients at some height, for each kilometre.
struct Air {
    explicit Air(double height)
        : rayleigh(dvec3(5.802e-3, 13.558e-3, 33.1e-3) * std::exp(-height / 8)),
          mie(3.996e-3 * std::exp(-height / 1.2)),
          extinction(rayleigh + 1.11 * mie +
                     dvec3(0.650e-3, 1.881e-3, 0.085e-3) * std::max(0.0, 1 - std::abs(height - 25) / 15)) {}

    dvec3 rayleigh;
    double mie;
    dvec3 extinction;
};

double heightOf(dvec3 position) { return std::max(0.0, glm::length(position) - kGroundRadius); }

bool meetsGround(dvec3 from, dvec3 direction) {
    const double along = glm::dot(from, direction);
    return along < 0 && glm::dot(from, from) - along * along < kGroundRadius * kGroundRadius;
}

// Calls `visit(position, air, weight)` at steps along a ray, to the ground or to space, where `weight` integrates
// transmittance over the step. Returns the transmittance of the whole.
template <class Visit>
dvec3 march(dvec3 from, dvec3 direction, int steps, const Visit& visit) {
    const bool down = meetsGround(from, direction);
    const double along = glm::dot(from, direction), radius = down ? kGroundRadius : kTopRadius;
    const double root = std::sqrt(std::max(0.0, along * along - glm::dot(from, from) + radius * radius));
    const double length = std::max(0.0, -along + (down ? -root : root));
    dvec3 transmittance(1);
    for (int i = 0; i < steps; ++i) {
        const double begin = length * i * i / (steps * steps), step = length * (2 * i + 1) / (steps * steps);
        const dvec3 position = from + direction * (begin + step / 2);
        const Air air(heightOf(position));
        const dvec3 left = glm::exp(-air.extinction * step);
        visit(position, air, transmittance * (1.0 - left) / air.extinction);
        transmittance *= left;
    }
    return transmittance;
}

// Lit by a sun of 1 lux in space.
class Atmosphere {
public:
    explicit Atmosphere(dvec3 towardsSun) : sun_(towardsSun) {
        parallelFor(multiple_.size(), 1, [&](size_t i) { multiple_[i] = multipleScatteringAt(kLayer * double(i)); });
    }

    dvec3 sunlightAt(dvec3 position) const {
        return meetsGround(position, sun_) ? dvec3(0) : march(position, sun_, 12, [](auto...) {});
    }

    dvec3 radiance(dvec3 from, dvec3 direction) const {
        constexpr double kG = 0.8;
        const double cosine = glm::dot(direction, sun_), rayleighPhase = 3 * (1 + cosine * cosine) / (16 * kPi);
        const double miePhase =
            2 * rayleighPhase * (1 - kG * kG) / ((2 + kG * kG) * std::pow(1 + kG * kG - 2 * kG * cosine, 1.5));
        dvec3 sum(0);
        march(from, direction, 20, [&](dvec3 position, const Air& air, dvec3 weight) {
            const double layer = std::min(heightOf(position) / kLayer, double(multiple_.size()) - 1.001);
            const dvec3 multiple = glm::mix(multiple_[size_t(layer)], multiple_[size_t(layer) + 1], glm::fract(layer));
            sum += weight * (sunlightAt(position) * (air.rayleigh * rayleighPhase + air.mie * miePhase) +
                             multiple * (air.rayleigh + air.mie));
        });
        return sum;
    }

private:
    static constexpr double kLayer = 3;

    // The mean radiance that has been scattered once, summed over all further orders as a geometric series.
    dvec3 multipleScatteringAt(double height) const {
        constexpr int kDirections = 128;
        const dvec3 from(0, kGroundRadius + height + 0.01, 0);
        const dvec3 ground = sunlightAt({0, kGroundRadius + 0.01, 0}) * (sun_.y * kGroundAlbedo / kPi);
        dvec3 once(0), returned(0);
        for (int i = 0; i < kDirections; ++i) {
            const vec2 u((float(i) + 0.5f) / kDirections, glm::fract(0.618034f * float(i)));
            const dvec3 direction = kernel::sampleCone({0, 1, 0}, 2, u);
            const dvec3 left = march(from, direction, 12, [&](dvec3 position, const Air& air, dvec3 weight) {
                once += weight * (air.rayleigh + air.mie) * sunlightAt(position) / (4.0 * kPi);
                returned += weight * (air.rayleigh + air.mie);
            });
            if (meetsGround(from, direction)) once += left * ground;
        }
        return once / (double(kDirections) - returned);
    }

    dvec3 sun_;
    std::array<dvec3, 16> multiple_{};
};

}  // namespace

Result<Sky> turned(const Sky& sky, double degrees) {
    if (!sky.picture || sky.picture->empty())
        return fail(ErrorKind::BadArgument, "only a sky from a picture can be turned");
    if (!std::isfinite(degrees)) return fail(ErrorKind::BadArgument, "the sky's rotation must be a finite number");
    const Image<vec3>& from = *sky.picture;
    const double shift = glm::fract(degrees / 360) * from.width;
    Image<vec3> to(from.width, from.height);
    parallelFor(size_t(to.height), 16, [&](size_t y) {
        const auto at = [&](int x) { return from.at((x + int(shift)) % from.width, int(y)); };
        for (int x = 0; x < to.width; ++x) to.at(x, int(y)) = glm::mix(at(x), at(x + 1), float(glm::fract(shift)));
    });
    return Sky{sky.radianceNits, std::make_shared<const Image<vec3>>(std::move(to))};
}

Result<Sky> clearSkyFor(const Scene& scene) {
    constexpr int kRows = 128;
    const auto luxOf = [](const Light& light) { return light.type == LightType::Sun ? luminance(light.intensity) : 0; };
    const auto sun = std::ranges::max_element(scene.lights, {}, luxOf);
    if (sun == scene.lights.end() || !(luxOf(*sun) > 0))
        return fail(ErrorKind::BadArgument, "a daylight sky needs a sun");
    if (!(sun->direction.y < 0))
        return fail(ErrorKind::BadArgument, "a daylight sky needs a sun above the horizon, and '{}' is not", sun->name);

    const Atmosphere atmosphere(-glm::normalize(dvec3(sun->direction)));
    const dvec3 eye(0, kGroundRadius + 0.01, 0);
    const float scale = 1 / luminance(vec3(atmosphere.sunlightAt(eye)));
    Image<vec3> picture(2 * kRows, kRows);
    const auto directionAt = [&](int x, int y) {
        const double polar = kPi * (y + 0.5) / kRows, azimuth = kPi * ((x + 0.5) / kRows - 1);
        return dvec3(std::sin(polar) * std::cos(azimuth), std::cos(polar), std::sin(polar) * std::sin(azimuth));
    };
    const size_t half = picture.pixels.size() / 2;
    parallelFor(half, 64, [&](size_t i) {
        const dvec3 direction = directionAt(int(i) % picture.width, int(i) / picture.width);
        picture.pixels[i] = scale * vec3(atmosphere.radiance(eye, direction));
    });

    // Below the horizon is grey ground, lit by the sun and this sky.
    vec3 lux = sun->intensity * (-sun->direction.y / luxOf(*sun));
    for (size_t i = 0; i < half; ++i) {
        const auto up = float(directionAt(0, int(i) / picture.width).y);
        lux += picture.pixels[i] * (up * kernel::sineFromCosine(up) * kPi * kPi / (kRows * kRows));
    }
    std::fill_n(&picture.pixels[half], half, lux * float(kGroundAlbedo / kPi));
    return Sky{vec3(luxOf(*sun)), std::make_shared<const Image<vec3>>(std::move(picture))};
}

}  // namespace kiln
