// Direct light is traced on a lattice, where second differences show what bilinear filtering would miss. Bounced and
// sky light can change no faster than one over the distance to what is near (Ward, Rubinstein and Clear, "A Ray Tracing
// Solution for Diffuse Interreflection", 1988).
#include "kiln/atlas/light_survey.hpp"

#include "kiln/atlas/open_space.hpp"
#include "kiln/atlas/texel_sites.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// Weighs Ward's bound, which the light seldom comes near, against an edge that has been seen.
constexpr float kSoftDetail = 0.2f;

// What no one who stands in the level sees counts for this much, since a camera may fly or orbit.
constexpr float kUnseenWeight = 0.1f;

constexpr float kUsualAlbedo = 0.5f;
constexpr float kMaxContrast = 16;
constexpr size_t kMaxLampSamples = 12, kMaxSources = 4, kPointsPerBounce = 4;
constexpr uint32_t kPenumbraSamples = 4;

struct SurveyPoint {
    kernel::SurfacePoint surface{};
    uint32_t slot = kNone;  // kNone off the chart.
    ivec2 cell{};
    vec2 place{};    // In steps.
    float miss = 0;  // Its distance from the chart, in steps, or until one is found the most that it may be.
    bool open = false;
    float nearness = 0;  // One over the distance that a random ray goes.
    float direct = 0;
    bool inPenumbra = false;
};

// A light whose shadows are traced: a lamp or sun, or else a point on an emitter or in the sky.
struct ShadowSource {
    uint32_t light;
    float lux;
    kernel::Ray towards;
};

class TileSurvey {
public:
    TileSurvey(const GeometryIndex& geometry, const ChartSide& side, const Bounds<vec2>& box, float spacingMetres)
        : geometry_(geometry), tables_(geometry.scene().tables), side_(side), box_(box) {
        const vec2 size = box.size() * side.sizeMetres;
        steps_ = glm::clamp(glm::ceil(size / spacingMetres - 0.01f), 1.0f, float(kSurveySteps));
        stepMetres_ = glm::max(size / vec2(steps_), 1e-3f * spacingMetres);
        points_ = {steps_.x + 3, steps_.y + 3, SurveyPoint()};
        for (int y = 0; y < points_.height; ++y) {
            for (int x = 0; x < points_.width; ++x)
                points_.at(x, y) = {
                    .cell = {x, y}, .place = placeOf({x, y}), .miss = isInApron({x, y}) ? 1e-3f : 0.75f};
        }
    }

    LightDetail run(std::span<const uint32_t> slots) {
        placePoints(slots);
        lookAround();
        if (open_.empty()) return {areaOf([](const SurveyPoint& point) { return point.slot != kNone; })};
        for (const ShadowSource& source : findSources()) {
            const uint32_t samples = castsWidePenumbra(source) ? kPenumbraSamples : 1;
            for (SurveyPoint* point : open_) {
                uint32_t lit = 0;
                for (uint32_t sample = 0; sample < samples; ++sample) {
                    const float lux = luxFrom(source, point->surface, sample);
                    point->direct += lux / float(samples);
                    lit += lux > 0;
                }
                point->inPenumbra |= lit > 0 && lit < samples;
            }
        }
        // An edge that only clips the tile counts as crossing it, or it would be far more blurred there than beside it.
        float sharpest = 0;
        const float sharp = areaOf([&](const SurveyPoint& point) {
            const vec2 stops = point.open ? bendAt(point) : vec2(0);
            sharpest = std::max({sharpest, stops.x, stops.y});
            return glm::dot(stops, 1.0f / stepMetres_);
        });
        const float soft = areaOf([&](const SurveyPoint& point) { return point.open ? softDetailAt(point) : 0; });
        const float area = areaOf([](const SurveyPoint& point) { return point.slot != kNone; });
        const float crossing =
            sharpest * area / std::max(stepMetres_.x * float(steps_.x), stepMetres_.y * float(steps_.y));
        return {area, areaOf([](const SurveyPoint& point) { return point.open; }),
                (kUnseenWeight + std::min(prominence_, 1.0f)) *
                    (std::max({sharp, 2 * crossing, edgesOfUnseenThings()}) + kSoftDetail * soft)};
    }

private:
    template <class Value>
    float areaOf(const Value& valueAt) const {
        float sum = 0;
        for (const SurveyPoint& point : points_.pixels) sum += isInApron(point.cell) ? 0 : float(valueAt(point));
        const vec2 share = stepMetres_ * vec2(steps_) / vec2(steps_ + 1);
        return sum * share.x * share.y;
    }

    // A ring of points lies outside the tile, since its texels also sample a little way beyond it.
    bool isInApron(ivec2 cell) const { return cell != glm::clamp(cell, ivec2(1), steps_ + 1); }

    // The lattice is sheared, so that a thin shadow which runs along the chart's axes cannot hide between its rows.
    vec2 placeOf(ivec2 cell) const {
        const vec2 centre = vec2(cell) - 1.0f, along = centre / vec2(steps_) - 0.5f;
        return centre + 0.7f * vec2(along.y, along.x);
    }

    void placePoints(std::span<const uint32_t> slots) {
        const auto inSteps = [&](uint32_t slot) {
            Triangle2 flat = side_.chart.corners[slot];
            for (vec2& corner : flat) corner = (corner - box_.low) / box_.size() * vec2(steps_);
            return flat;
        };
        for (const uint32_t slot : slots) {
            const Triangle2 flat = inSteps(slot);
            if (cross2(flat[1] - flat[0], flat[2] - flat[0]) == 0) continue;
            Bounds<vec2> reach;
            for (const vec2 corner : flat) reach.add(corner);
            const vec2 lowest = glm::clamp(reach.low, vec2(-3), vec2(steps_ + 3)),
                       highest = glm::clamp(reach.high, vec2(-3), vec2(steps_ + 3));
            const ivec2 first = glm::max(ivec2(glm::floor(lowest)), 0),
                        last = glm::min(ivec2(glm::ceil(highest)) + 2, steps_ + 2);
            for (int y = first.y; y <= last.y; ++y) {
                for (int x = first.x; x <= last.x; ++x) {
                    SurveyPoint& point = points_.at(x, y);
                    const vec2 outside = glm::max(reach.low - point.place, point.place - reach.high);
                    if (point.miss <= std::max({outside.x, outside.y, 0.0f})) continue;
                    if (const float miss = distanceFrom(flat, point.place); miss < point.miss)
                        std::tie(point.slot, point.miss) = std::pair(slot, miss);
                }
            }
        }
        const SurveyPoint* last = nullptr;
        Triangle2 flat{};
        std::optional<Facet> facet;
        for (SurveyPoint& point : points_.pixels) {
            if (point.slot == kNone) continue;
            if (!last || last->slot != point.slot)
                std::tie(flat, facet) = std::pair(inSteps(point.slot), side_.facet(point.slot));
            const vec3 weights = insetWeights(flat, nearestWeights(flat, point.place));
            const Normals normals = facet->normalsAt(weights);
            point.surface = {interpolate(facet->corners, weights) + normals.face * rayOffsetOf(facet->corners),
                             normals.shading, normals.face};
            last = &point;
        }
        if (last) key_ = keyOfPlace({last->surface.position, last->surface.faceNormal, vec3(0)});
    }

    // Traces one random ray from each point. It finds those that are buried or covered, and a rough ambient light.
    void lookAround() {
        constexpr int kMaxOpenVerdicts = 3;
        const float step = std::max(stepMetres_.x, stepMetres_.y), cover = coverHeight(geometry_, step / 2);
        bool buried = false;
        int openVerdicts = 0;
        for (uint32_t i = 0; i < points_.pixels.size(); ++i) {
            SurveyPoint& point = points_.pixels[i];
            if (point.slot == kNone) continue;
            const auto& [from, normal, face] = point.surface;
            const kernel::Sampler rng = kernel::makeSampler(key_, i);
            const vec3 direction = kernel::sampleCosine(face, kernel::sample2D(rng, 0));
            const std::optional<RayHit> hit = geometry_.closest(from, direction, kernel::kFar);
            if (!hit || !hit->backFace) {
                buried = false;
            } else if (!buried && openVerdicts < kMaxOpenVerdicts) {
                buried = isBuried(geometry_, from, face, kernel::combineKeys(key_, i));
                openVerdicts += !buried;
            }
            const bool covered =
                hit && hit->distance * glm::dot(direction, face) < cover && geometry_.blocked(from, face, cover);
            if (buried || covered) continue;
            point.open = true;
            point.nearness = hit ? 1 / std::max(hit->distance, step / 2) : 0;
            if (!hit) {
                ambient_ += kPi * kernel::brightnessOf(kernel::evaluateSky(tables_, direction).radiance);
            } else if (open_.size() % kPointsPerBounce == 0) {
                const vec3 facing = hit->backFace ? -hit->normal : hit->normal;
                ambient_ += kPointsPerBounce * kUsualAlbedo *
                            directLuxAt({from + direction * (0.99f * hit->distance), facing, facing}, rng);
            }
            if (open_.size() % 2 == 0)
                prominence_ += 2 * lengthAtEyeLevel(geometry_, from, direction, hit ? hit->distance : kInfinity,
                                                    kernel::sample1D(rng, 7));
            open_.push_back(&point);
        }
        prominence_ /= float(std::max<size_t>(open_.size(), 1));
        ambient_ /= float(std::max<size_t>(open_.size(), 1));
    }

    float arriving(const kernel::ShadowRay& shadow) const {
        if (!kernel::isValidSample(kernel::brightnessOf(shadow.lux))) return 0;
        const uint32_t found = geometry_.anyHit(shadow.ray);
        return kernel::brightnessOf(shadow.lux) * (found == kernel::kRayClear      ? 1
                                                   : found == kernel::kRayFiltered ? 0.5f
                                                                                   : 0);
    }

    float directLuxAt(const kernel::SurfacePoint& point, kernel::Sampler rng) const {
        float lux = 0;
        for (const uint32_t set : {kernel::kLightSetSuns, kernel::kLightSetTree}) {
            if (kernel::hasLightSet(tables_, set))
                lux += arriving(kernel::sampleLight(tables_, set, point, kernel::sample2D(rng, 1 + 2 * set)));
        }
        return lux;
    }

    // The suns, and the strongest few of the lights that random samples find. The rest count as ambient.
    std::vector<ShadowSource> findSources() {
        std::vector<ShadowSource> found;
        const auto samples = uint32_t(std::min(open_.size(), kMaxLampSamples));
        const auto add = [&](uint32_t light, const kernel::ShadowRay& shadow) {
            constexpr float kCosOneSource = 0.98f;
            const float lux = arriving(shadow) / float(samples);
            const auto same = std::ranges::find_if(found, [&](const ShadowSource& source) {
                return source.light == light &&
                       (light != kNone || glm::dot(source.towards.direction, shadow.ray.direction) > kCosOneSource);
            });
            // A lamp that these few points cannot see may still light a corner of the tile.
            if (lux > 0 || (light != kNone && kernel::brightnessOf(shadow.lux) > 0))
                (same == found.end() ? found.emplace_back(ShadowSource{light, 0, shadow.ray}) : *same).lux += lux;
        };
        for (uint32_t i = 0; i < samples; ++i) {
            const kernel::SurfacePoint& point = open_[startOfPart(2 * i + 1, 2 * samples, open_.size())]->surface;
            const kernel::Sampler rng = kernel::makeSampler(~key_, i);
            if (vec2 u = kernel::sample2D(rng, 0); tables_.constants.skyPdfPerNit > 0) {
                // The upper half of u.x goes to the picture, where there are portals too.
                if (tables_.constants.portalCount > 0) u.x = glm::mix(0.5f, kernel::kBelowOne, u.x);
                add(kNone, kernel::sampleSkyLight(tables_, point, u));
            }
            if (!kernel::hasLightSet(tables_, kernel::kLightSetTree)) continue;
            float choice = kernel::sample1D(rng, 1);
            const kernel::SampledLight chosen = kernel::sampleLightTree(tables_, point.position, point.normal, choice);
            if (chosen.pmf <= 0) continue;
            if (chosen.link & kernel::kLeafEmitter) {
                add(kNone, kernel::sampleEmitter(tables_, point, chosen, kernel::sample2D(rng, 2)));
                continue;
            }
            const uint32_t lamp = chosen.link & kernel::kLeafIndexMask;
            kernel::ShadowRay shadow = kernel::samplePunctualLight(tables_, lamp, point, kernel::sample2D(rng, 2));
            shadow.lux /= chosen.pmf;
            add(lamp, shadow);
        }
        std::ranges::stable_sort(found, std::greater(), &ShadowSource::lux);
        for (; found.size() > kMaxSources; found.pop_back()) ambient_ += found.back().lux;
        for (uint32_t sun = 0; sun < tables_.constants.sunCount; ++sun) found.push_back({sun});
        return found;
    }

    // One sample of a light gives one hard edge, so the rest of a penumbra that covers tiles would pass for flat.
    bool castsWidePenumbra(const ShadowSource& source) const {
        if (source.light == kNone) return false;
        const float radius = kernel::lightAt(tables_, source.light).radius;
        constexpr float kWideSun = 6e-4f;  // 1 - cos(2°)
        return radius > (source.light < tables_.constants.sunCount ? kWideSun : stepMetres_.x + stepMetres_.y);
    }

    // All points take the same samples of a light, so that there is no noise to pass for detail.
    float luxFrom(const ShadowSource& source, const kernel::SurfacePoint& point, uint32_t sample) const {
        if (source.light != kNone) {
            const kernel::Sampler rng = kernel::makeSampler(key_, sample);
            return arriving(kernel::samplePunctualLight(tables_, source.light, point, kernel::sample2D(rng, 0)));
        }
        kernel::Ray ray{point.position, 0, source.towards.direction, source.towards.end};
        float lux = source.lux;
        if (ray.end < kernel::kFar) {
            const vec3 way = source.towards.origin + ray.direction * ray.end - point.position;
            lux *= ray.end * ray.end / glm::dot(way, way);
            ray = {point.position, 0, unitOr(way, ray.direction), 0.99f * glm::length(way)};
        }
        return arriving({ray, vec3(lux), 0});
    }

    // On wide ground, a hut may stand between the points. So steep faces near the tile are taken to cast shadows, which
    // calls for a finer survey there.
    float edgesOfUnseenThings() const {
        constexpr float kSmallestHutMetres = 1, kCosSteep = 0.5f, kEdgePerLength = 4;
        constexpr size_t kMaxFaces = 4096;
        const vec2 size = stepMetres_ * vec2(steps_);
        if (std::max(stepMetres_.x, stepMetres_.y) < kSmallestHutMetres * geometry_.scene().metre) return 0;
        Bounds<vec3> box;
        for (const SurveyPoint* point : open_) box.add(point->surface.position);
        const kernel::SurfacePoint& middle = open_[open_.size() / 2]->surface;
        std::vector<SolidFace> faces;
        const float reach = largest(box.size()) / 2;
        geometry_.listFacesIn(boxAround(box.centre(), reach), kMaxFaces, faces);
        double area = 0;
        for (const SolidFace& face : faces) {
            const auto isAbove = [&](vec3 corner) { return glm::dot(corner - middle.position, middle.faceNormal) > 0; };
            if (std::abs(glm::dot(face.normal, middle.faceNormal)) < kCosSteep &&
                std::ranges::any_of(face.corners, isAbove))
                area += glm::length(areaVector(face.corners));
        }
        return kEdgePerLength * std::sqrt(std::min(float(area), size.x * size.y));
    }

    // Null unless it is open.
    const SurveyPoint* beside(const SurveyPoint& point, int axis, int steps) const {
        ivec2 at = point.cell;
        at[axis] += steps;
        return points_.at(at.x, at.y).open ? &points_.at(at.x, at.y) : nullptr;
    }

    // The second difference of direct light along each axis, in stops, as the eye sees it.
    vec2 bendAt(const SurveyPoint& point) const {
        vec2 stops(0);
        for (int axis = 0; axis < 2; ++axis) {
            const SurveyPoint *before = beside(point, axis, -1), *after = beside(point, axis, 1);
            if (!before || !after) continue;
            const auto [darkest, brightest] = std::minmax({before->direct, point.direct, after->direct});
            const float level = std::max(darkest + ambient_, brightest / kMaxContrast);
            if (level > 0)
                stops[axis] = std::log2(1 + std::abs(before->direct - 2 * point.direct + after->direct) / level);
        }
        return stops;
    }

    // A bound on the relative gradient of the rest of the light, from penumbras, what is near and curvature.
    float softDetailAt(const SurveyPoint& point) const {
        float gradient = point.nearness * (point.direct > 0 ? ambient_ / (ambient_ + point.direct) : 1);
        if (point.inPenumbra) gradient += 1 / (kSoftDetail * glm::length(stepMetres_ * vec2(steps_)));
        for (int axis = 0; axis < 2; ++axis) {
            if (const SurveyPoint* next = beside(point, axis, 1))
                gradient += glm::distance(next->surface.normal, point.surface.normal) / stepMetres_[axis];
        }
        return gradient;
    }

    const GeometryIndex& geometry_;
    const kernel::Tables& tables_;
    const ChartSide& side_;
    Bounds<vec2> box_;
    ivec2 steps_;
    vec2 stepMetres_;
    Image<SurveyPoint> points_;
    std::vector<SurveyPoint*> open_;
    uint32_t key_ = 0;
    float prominence_ = 0;
    float ambient_ = 0;  // Lux, from all but the sources whose shadows are traced.
};

}  // namespace

LightDetail surveyLight(const GeometryIndex& geometry, const ChartSide& side, const Bounds<vec2>& box,
                        std::span<const uint32_t> slots, float spacingMetres) {
    return TileSurvey(geometry, side, box, spacingMetres).run(slots);
}

}  // namespace kiln
