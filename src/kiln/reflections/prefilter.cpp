#include "kiln/reflections/prefilter.hpp"

#include "kiln/baked/reflections.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/baked_light.h"

namespace kiln {
namespace {

struct Cell {
    vec3 power = vec3(0);  // Radiance times solid angle.
    float steradians = 0;
    vec3 centre = vec3(0), brightCentre = vec3(0);  // Weighted by solid angle, and by power.
};

// Each four cells that follow one another are the children of one cell of the level before.
using Quadtree = std::vector<std::vector<Cell>>;

Quadtree buildQuadtree(const Image<vec3>& radiance) {
    Quadtree levels{std::vector<Cell>(radiance.pixels.size())};
    parallelFor(levels[0].size(), 4096, [&](size_t morton) {
        ivec2 texel(0);
        for (int bit = 0; morton >> (2 * bit); ++bit)
            texel += (ivec2(morton >> (2 * bit), morton >> (2 * bit + 1)) & 1) << bit;
        const float steradians = octahedralSteradians(texel, radiance.width);
        const vec3 direction = octahedralDirection(texel, radiance.width);
        levels[0][morton] = {radiance.at(texel.x, texel.y) * steradians, steradians, direction, direction};
    });
    while (levels.back().size() > 16) {
        std::vector<Cell> parents(levels.back().size() / 4);
        for (size_t i = 0; i < levels.back().size(); ++i) {
            const Cell& child = levels.back()[i];
            Cell& parent = parents[i / 4];
            parent = {parent.power + child.power, parent.steradians + child.steradians,
                      parent.centre + child.centre * child.steradians,
                      parent.brightCentre + child.brightCentre * luminance(child.power)};
        }
        for (Cell& parent : parents) {
            parent.centre = glm::normalize(parent.centre);
            parent.brightCentre = unitOr(parent.brightCentre, parent.centre);
        }
        levels.push_back(std::move(parents));
    }
    std::ranges::reverse(levels);
    return levels;
}

class Lobe {
public:
    Lobe(const Quadtree& tree, vec3 axis, float alpha) : tree_(tree), axis_(axis), alphaSquared_(alpha * alpha) {}

    vec3 convolve() {
        for (size_t first = 0; first < tree_[0].size(); first += 4) addFour(0, first);
        return power_ / weight_;
    }

private:
    // GGX's distribution of normals times the cosine, with the view along the normal, and up to a constant.
    float weightAt(float cosine) const {
        const float root = 1 + cosine + (1 - cosine) / alphaSquared_;
        return std::max(cosine, 0.0f) / (root * root);
    }

    void addFour(size_t level, size_t first) {
        constexpr float kCellPerAngleSquared = 0.4f, kLargestCell = 0.15f, kTailWidths = 40;
        for (size_t i = first; i < first + 4; ++i) {
            const Cell& cell = tree_[level][i];
            const float cosine = glm::dot(cell.centre, axis_), chordSquared = 2 - 2 * cosine;
            if (cosine < 0 && cosine * cosine > 1.5f * cell.steradians) continue;
            const float allowed = kCellPerAngleSquared * std::max(chordSquared, 2 * alphaSquared_) *
                                  (1 + chordSquared / (kTailWidths * alphaSquared_));
            const bool near = chordSquared < 2 * cell.steradians && cell.steradians > alphaSquared_;
            if (level + 1 < tree_.size() && (near || cell.steradians > std::min(allowed, kLargestCell))) {
                addFour(level + 1, 4 * i);
            } else {
                power_ += cell.power * weightAt(glm::dot(cell.brightCentre, axis_));
                weight_ += cell.steradians * weightAt(cosine);
            }
        }
    }

    const Quadtree& tree_;
    vec3 axis_;
    float alphaSquared_;
    vec3 power_ = vec3(0);
    float weight_ = 0;
};

}  // namespace

vec3 octahedralDirection(vec2 texel, int side) { return kernel::fromOctahedron(texel * (2 / float(side - 1)) - 1.0f); }

float octahedralSteradians(ivec2 texel, int side) {
    const auto widthAt = [&](int at) { return (at == 0 || at == side - 1 ? 1.0f : 2.0f) / float(side - 1); };
    const float norm = glm::dot(glm::abs(octahedralDirection(texel, side)), vec3(1));
    return widthAt(texel.x) * widthAt(texel.y) * norm * norm * norm;
}

std::vector<Image<vec3>> prefilter(const Image<vec3>& radiance) {
    const Quadtree tree = buildQuadtree(radiance);
    std::vector<Image<vec3>> levels;
    for (int side = radiance.width; side >= BakedReflections::kSmallestSide; side /= 2) {
        Image<vec3>& level = levels.emplace_back(side, side);
        if (side == BakedReflections::kLargestSide) {
            level = radiance;
            continue;
        }
        parallelFor(level.pixels.size(), 256, [&](size_t i) {
            const vec3 axis = octahedralDirection(vec2(int(i) % side, int(i) / side), side);
            level.pixels[i] = Lobe(tree, axis, BakedReflections::alphaOfSide(side)).convolve();
        });
    }
    return levels;
}

}  // namespace kiln
