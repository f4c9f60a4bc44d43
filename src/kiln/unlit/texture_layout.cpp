#include "kiln/unlit/texture_layout.hpp"

#include <numeric>

#include "kiln/core/bytes.hpp"
#include "kiln/core/disjoint_sets.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

using SizeOf = std::function<vec2(const Texture&)>;

constexpr double kFullPage = 0.85 * TextureLayout::kMaxSide * TextureLayout::kMaxSide;

// A chart before it is packed. Its receiver's UVs are in its unit square.
struct MeasuredChart {
    TextureChart chart;
    vec2 lightPixels, colourPixels;  // That its sides need.
    bool hasAlpha;

    ivec2 innerSize(float colourDetail) const {
        constexpr float kLongest = TextureLayout::kMaxSide - 8;
        return glm::clamp(glm::ceil(glm::max(lightPixels, colourDetail * colourPixels)), 1.0f, kLongest);
    }
};

// Wide enough for bilinear reads of the first mipmaps, where the chart is large enough to have any.
int gutterFor(ivec2 size) { return std::max(size.x, size.y) > 32 ? 4 : 2; }

// Where colour cannot change at an edge, vertices that differ in nothing else that matters are one.
std::vector<std::vector<uint32_t>> connectedTriangles(const ReceiverLayout& baked, const Mesh& mesh,
                                                      bool hasOneColour) {
    const CutMesh& cut = *baked.cut;
    DisjointSets sets(cut.sourceVertices.size());
    std::map<std::array<float, 6>, uint32_t> welded;
    for (size_t corner = 0; hasOneColour && corner < cut.indices.size(); ++corner) {
        const uint32_t v = cut.indices[corner];
        const vec3 at = mesh.positions[cut.sourceVertices[v]];
        const std::array key{at.x, at.y, at.z, baked.uvs[v].x, baked.uvs[v].y, float(baked.pages[corner / 3])};
        sets.join(v, welded.try_emplace(key, v).first->second);
    }
    for (size_t corner = 0; corner < cut.indices.size(); ++corner)
        sets.join(cut.indices[corner], cut.indices[corner / 3 * 3]);
    std::vector<std::vector<uint32_t>> groups(cut.sourceVertices.size());
    for (uint32_t t = 0; t < cut.indices.size() / 3; ++t) groups[sets.find(cut.indices[3 * size_t(t)])].push_back(t);
    std::erase_if(groups, [](const auto& group) { return group.empty(); });
    return groups;
}

// Keeps the lightmap's flattening. Where that has collapsed to a line, it projects on the largest triangle's plane.
void flattenChart(std::span<const uint32_t> triangles, const Mesh& mesh, const ReceiverLayout& baked,
                  std::vector<vec2>& uvs) {
    const auto areaOf = [&](uint32_t t) { return glm::length(areaVector(mesh.triangle(t))); };
    const uint32_t widest = *std::ranges::max_element(triangles, {}, areaOf);
    const Triangle3 corners = mesh.triangle(widest);
    const auto [a, b, c] = baked.triangleUvs(widest);
    const vec3 across = unitOr(corners[1] - corners[0], vec3(1, 0, 0));
    const vec3 up = unitOr(glm::cross(vec3(areaVector(corners)), across), vec3(0, 1, 0));
    const bool collapsed = cross2(b - a, c - a) == 0;
    const auto flatAt = [&](uint32_t vertex) {
        const vec3 position = mesh.positions[baked.cut->sourceVertices[vertex]];
        return collapsed ? vec2(glm::dot(position, across), glm::dot(position, up)) : baked.uvs[vertex];
    };
    Bounds<vec2> box;
    for (const uint32_t t : triangles) {
        for (size_t k = 0; k < 3; ++k) box.add(flatAt(baked.cut->indices[3 * size_t(t) + k]));
    }
    for (const uint32_t t : triangles) {
        for (size_t k = 0; k < 3; ++k) {
            const uint32_t vertex = baked.cut->indices[3 * size_t(t) + k];
            uvs[vertex] = (flatAt(vertex) - box.low) / glm::max(box.size(), 1e-30f);
        }
    }
}

// How many pixels of another image each side of the chart's unit square spans, on average.
vec2 pixelsAcross(std::span<const uint32_t> triangles, const ReceiverLayout& flat,
                  const std::function<Triangle2(uint32_t)>& pixelsOf) {
    vec2 sum(0);
    float area = 0;
    for (const uint32_t t : triangles) {
        const Triangle2 own = flat.triangleUvs(t), other = pixelsOf(t);
        const vec2 u = own[1] - own[0], v = own[2] - own[0], p = other[1] - other[0], q = other[2] - other[0];
        sum += vec2(glm::length(p * v.y - q * u.y), glm::length(q * u.x - p * v.x));
        area += std::abs(cross2(u, v));
    }
    return area > 0 && isFinite(sum / area) ? sum / area : vec2(0);
}

std::vector<MeasuredChart> measureReceiver(const Instance& instance, const Mesh& mesh, const ReceiverLayout& baked,
                                           int pageSize, const SizeOf& sizeOf, ReceiverLayout& flat) {
    // Resampling at twice the lightmap's rate keeps its edges.
    constexpr float kPixelsPerTexel = 2, kPixelsPerColouredVertex = 2;
    const Material material = instance.material ? *instance.material : Material();
    std::vector<MeasuredChart> charts;
    const bool hasOneColour =
        mesh.colours.empty() && !material.baseColourTexture.texture && !material.emissionTexture.texture;
    for (std::vector<uint32_t>& triangles : connectedTriangles(baked, mesh, hasOneColour)) {
        flattenChart(triangles, mesh, baked, flat.uvs);
        vec2 light = kPixelsPerTexel * float(pageSize) *
                     pixelsAcross(triangles, flat, [&](uint32_t t) { return baked.triangleUvs(t); });
        if (!mesh.colours.empty())
            light = glm::max(light, kPixelsPerColouredVertex * std::sqrt(float(triangles.size())));
        vec2 colour(0);
        for (const TextureUse* use : {&material.baseColourTexture, &material.emissionTexture}) {
            if (!use->texture) continue;
            const vec2 size = sizeOf(*use->texture);
            colour = glm::max(colour, pixelsAcross(triangles, flat,
                                                   [&](uint32_t t) { return texturePixelsOf(*use, size, mesh, t); }));
        }
        charts.push_back({{.triangles = std::move(triangles)}, light, colour, material.alphaMode != AlphaMode::Opaque});
    }
    return charts;
}

double pixelsAt(std::span<const MeasuredChart> charts, float colourDetail) {
    double pixels = 0;
    for (const MeasuredChart& chart : charts) {
        const ivec2 size = chart.innerSize(colourDetail);
        pixels += double(size.x + 2 * gutterFor(size)) * (size.y + 2 * gutterFor(size));
    }
    return pixels;
}

// The light always gets what it needs. Colour gets the rest of the preset's pages, or at least half as much again.
float affordableDetail(std::span<const MeasuredChart> charts, Quality quality) {
    const double budget = std::max(0.97 * kFullPage * (1 << int(quality)), 1.5 * pixelsAt(charts, 0));
    if (pixelsAt(charts, 1) <= budget) return 1;
    float fits = 0, tooHigh = 1;
    for (int step = 0; step < 16; ++step)
        (pixelsAt(charts, (fits + tooHigh) / 2) <= budget ? fits : tooHigh) = (fits + tooHigh) / 2;
    return fits;
}

// Next-fit shelves, tallest first.
void packOnShelves(std::span<TextureChart> charts, bool hasAlpha, std::vector<TexturePage>& pages) {
    if (charts.empty()) return;
    std::ranges::stable_sort(charts, std::greater(), [](const TextureChart& chart) { return chart.size.y; });
    double pixels = 0;
    int width = 0;
    for (const TextureChart& chart : charts) {
        pixels += double(chart.size.x) * chart.size.y;
        width = std::max(width, chart.size.x);
    }
    width = int(std::min<double>(std::max<double>(width, 1.1 * std::sqrt(pixels)), TextureLayout::kMaxSide));
    pages.push_back({{width, 0}, hasAlpha});
    ivec2 next(width, 0);
    for (TextureChart& chart : charts) {
        if (next.x + chart.size.x > width) {
            if (pages.back().size.y + chart.size.y > TextureLayout::kMaxSide) pages.push_back({{width, 0}, hasAlpha});
            next = {0, pages.back().size.y};
            pages.back().size.y += chart.size.y;
        }
        chart.page = uint32_t(pages.size() - 1);
        chart.corner = next;
        next.x += chart.size.x;
    }
}

// Fills each page from consecutive charts, so that few primitives are split between two.
void packInOrder(std::span<TextureChart> charts, bool hasAlpha, std::vector<TexturePage>& pages) {
    double pixels = 0;
    size_t first = 0;
    for (size_t c = 0; c < charts.size(); ++c) {
        const double own = double(charts[c].size.x) * charts[c].size.y;
        if (pixels + own > kFullPage) {
            packOnShelves(charts.subspan(first, c - first), hasAlpha, pages);
            std::tie(first, pixels) = std::pair(c, 0.0);
        }
        pixels += own;
    }
    packOnShelves(charts.subspan(first), hasAlpha, pages);
}

void moveOntoPage(const TextureChart& chart, vec2 pageSize, const ReceiverLayout& flat, ReceiverLayout& placed) {
    for (const uint32_t t : chart.triangles) {
        placed.pages[t] = uint16_t(chart.page);
        for (size_t k = 0; k < 3; ++k) {
            const uint32_t v = flat.cut->indices[3 * size_t(t) + k];
            placed.uvs[v] =
                (vec2(chart.corner + chart.gutter) + flat.uvs[v] * vec2(chart.size - 2 * chart.gutter)) / pageSize;
        }
    }
}

}  // namespace

Triangle2 texturePixelsOf(const TextureUse& use, vec2 textureSize, const Mesh& mesh, size_t triangle) {
    if (!mesh.hasUvSet(use.uvSet)) return {};
    Triangle2 corners = mesh.corners(mesh.uvSets[use.uvSet], triangle);
    for (vec2& corner : corners) corner = use.textureFromUv * vec3(corner, 1) * textureSize;
    return corners;
}

TextureLayout layOutTextures(const Scene& scene, const BakedLighting& lighting, const SizeOf& sizeOf) {
    const std::vector<ReceiverLayout>& baked = lighting.layout.receivers;
    TextureLayout result{{.pageSize = TextureLayout::kMaxSide, .receivers = baked}};
    std::map<std::pair<const Mesh*, const Subdivision*>, std::shared_ptr<const Mesh>> meshes;
    for (const ReceiverLayout& receiver : baked) {
        const std::shared_ptr<const Mesh>& source = scene.instances[receiver.instance].mesh;
        std::shared_ptr<const Mesh>& mesh = meshes[{source.get(), receiver.subdivision.get()}];
        if (!mesh) mesh = receiver.meshFrom(source);
        result.meshes.push_back(mesh);
    }
    std::vector<ReceiverLayout> flat = baked;
    std::vector<std::vector<MeasuredChart>> ofReceiver(baked.size());
    parallelFor(baked.size(), 1, [&](size_t r) {
        const Instance& instance = scene.instances[baked[r].instance];
        result.layout.receivers[r].rectangle.reset();
        if (instance.material && instance.material->transmits()) return result.layout.receivers[r].pages.clear();
        ofReceiver[r] =
            measureReceiver(instance, *result.meshes[r], baked[r], lighting.layout.pageSize, sizeOf, flat[r]);
        for (MeasuredChart& each : ofReceiver[r]) each.chart.receiver = uint32_t(r);
    });
    std::vector<MeasuredChart> measured;
    for (std::vector<MeasuredChart>& own : ofReceiver) std::ranges::move(own, std::back_inserter(measured));

    result.colourDetail = affordableDetail(measured, lighting.settings.quality);
    for (const bool hasAlpha : {false, true}) {
        const size_t first = result.charts.size();
        for (MeasuredChart& each : measured) {
            if (each.hasAlpha != hasAlpha) continue;
            const ivec2 size = each.innerSize(result.colourDetail);
            each.chart.gutter = gutterFor(size);
            each.chart.size = size + 2 * each.chart.gutter;
            result.charts.push_back(std::move(each.chart));
        }
        packInOrder(std::span(result.charts).subspan(first), hasAlpha, result.pages);
    }
    result.layout.pageCount = uint32_t(result.pages.size());
    for (const TextureChart& chart : result.charts)
        moveOntoPage(chart, result.pages[chart.page].size, flat[chart.receiver],
                     result.layout.receivers[chart.receiver]);
    return result;
}

}  // namespace kiln
