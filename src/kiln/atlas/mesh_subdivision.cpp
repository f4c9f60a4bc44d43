#include "kiln/atlas/mesh_subdivision.hpp"

#include <bit>

#include "kiln/atlas/chart_side.hpp"
#include "kiln/atlas/edge_points.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

using Sides = std::span<const SplitPiece>;

// The corner opposite the edge that these barycentric weights lie on, or -1 at a corner or inside.
int edgeUnder(dvec3 weights) {
    const glm::bvec3 zero = glm::equal(weights, dvec3(0));
    return zero.x + zero.y + zero.z != 1 ? -1 : zero.x ? 0 : zero.y ? 1 : 2;
}

EdgePoints collectEdgePoints(const Scene& scene, dvec3 origin, Sides sides) {
    EdgePoints points(scene, origin);
    for (const auto& [piece, oneSided, isBackCopy, split, borrowed] : sides) {
        for (size_t r = 0; split && r < split->regions.size(); ++r) {
            for (const ChartSplitter::Polygon& polygon : split->regions[r].polygons) {
                if (polygon.node == polygon.slot) continue;  // Still at its root, so it is uncut.
                const auto edges =
                    points.edgesOf(scene.instances[piece.instance], piece.chart->triangles[polygon.slot]);
                for (const uint32_t vertex : polygon.vertices) {
                    const dvec3 weights = split->weights[vertex];
                    if (const int e = edgeUnder(weights); e >= 0) points.add(edges[e], float(weights[edges[e].last]));
                }
            }
        }
    }
    points.merge();
    return points;
}

struct RingVertex {
    uint32_t index;  // In the subdivided mesh.
    dvec3 weights;
    vec2 flat;
};

// Ear clipping of a convex polygon that has vertices along its sides. No triangle is left without area, and short
// diagonals go first.
template <class Emit>
void triangulate(std::vector<RingVertex> ring, const Triangle3& corners, const Emit& emit) {
    const auto areaOf = [&](size_t a, size_t b, size_t c) {
        return glm::determinant(dmat3(ring[a].weights, ring[b].weights, ring[c].weights));
    };
    while (ring.size() > 3) {
        const size_t count = ring.size();
        double area = 0;
        for (size_t i = 2; i < count; ++i) area += areaOf(0, i - 1, i);
        std::tuple best(true, double(kInfinity), size_t(0));
        for (size_t i = 0; i < count; ++i) {
            const size_t before = (i + count - 1) % count, after = (i + 1) % count;
            const double ear = areaOf(before, i, after);
            const double diagonal =
                glm::length(dmat3(corners[0], corners[1], corners[2]) * (ring[after].weights - ring[before].weights));
            best = std::min(best, {std::min(ear, area - ear) < 1e-5 * area, diagonal, i});
        }
        const size_t i = std::get<2>(best);
        emit(std::array{ring[(i + count - 1) % count], ring[i], ring[(i + 1) % count]});
        ring.erase(ring.begin() + std::ptrdiff_t(i));
    }
    if (ring.size() == 3) emit(std::array{ring[0], ring[1], ring[2]});
}

// A chart of the subdivided mesh, and what it was made from.
struct ChartOrigin {
    uint32_t side;
    uint32_t region;  // kNone for a side that stays whole.
};

class MeshSubdivider {
public:
    MeshSubdivider(const Instance& instance, const EdgePoints& edgePoints, Sides sides)
        : instance_(instance), source_(*instance.mesh), edgePoints_(edgePoints), sides_(sides) {
        subdivision_.sourceVertexCount = uint32_t(source_.positions.size());
        subdivision_.tree.resize(source_.triangleCount());
        for (side_ = 0; side_ < sides.size(); ++side_) addSide(sides[side_]);
    }

    UnwrappedMesh finish() {
        std::ranges::stable_sort(parts_, {}, [](const Part& part) { return std::pair(part.set, part.source); });
        auto charts = std::make_unique<std::vector<Chart>>(origins.size());
        std::vector<double> leafAreas(subdivision_.tree.size());
        for (uint32_t t = 0; t < parts_.size(); ++t) {
            const Part& part = parts_[t];
            subdivision_.indices.insert(subdivision_.indices.end(), part.vertices.begin(), part.vertices.end());
            subdivision_.firstOneSided += part.set == Part::Set::AsGiven;
            (*charts)[part.chart].triangles.push_back(t);
            (*charts)[part.chart].corners.push_back(part.flat);
            if (part.area > leafAreas[part.leaf])
                std::tie(leafAreas[part.leaf], subdivision_.tree[part.leaf].link) = std::pair(part.area, t);
        }
        for (size_t c = 0; c < origins.size(); ++c) {
            if (origins[c].region != kNone) fitToUnitSquare((*charts)[c]);
        }
        auto mesh =
            std::make_shared<const Mesh>(subdivide({source_.name, source_.positions, source_.normals}, subdivision_));
        auto cut = std::make_shared<const CutMesh>(cutAlongSeams(*mesh, *charts));
        return {std::move(mesh),
                {},
                std::move(charts),
                std::move(cut),
                std::make_shared<const Subdivision>(std::move(subdivision_))};
    }

    std::vector<ChartOrigin> origins;

private:
    // A triangle of the result.
    struct Part {
        enum class Set { AsGiven, Front, Back } set;
        uint32_t source, chart, leaf;
        double area;
        std::array<uint32_t, 3> vertices;
        Triangle2 flat;
    };

    void addSide(const SplitPiece& side) {
        const Chart& chart = *side.piece.chart;
        const std::vector<uint32_t> nodes = graftTree(side);
        if (!side.regions) {
            origins.push_back({side_, kNone});
            for (uint32_t slot = 0; slot < chart.triangles.size(); ++slot)
                addPolygon(slot, std::array{dvec3(1, 0, 0), dvec3(0, 1, 0), dvec3(0, 0, 1)}, nodes[slot]);
            return;
        }
        for (uint32_t r = 0; r < side.regions->regions.size(); ++r) {
            const size_t before = parts_.size();
            origins.push_back({side_, r});
            for (const ChartSplitter::Polygon& polygon : side.regions->regions[r].polygons) {
                std::vector<dvec3> weights(polygon.vertices.size());
                std::ranges::transform(polygon.vertices, weights.begin(),
                                       [&](uint32_t v) { return side.regions->weights[v]; });
                addPolygon(polygon.slot, weights, nodes[polygon.node]);
            }
            if (parts_.size() == before) origins.pop_back();
        }
    }

    // Copies the side's tree into the mesh's. Returns where each of its nodes went.
    std::vector<uint32_t> graftTree(const SplitPiece& side) {
        std::vector<SplitNode>& tree = subdivision_.tree;
        std::vector<uint32_t> places = side.piece.chart->triangles;
        for (uint32_t& root : places) {
            if (side.oneSided && !side.isBackCopy) {
                tree[root] = {SplitNode::Kind::Sides, uint32_t(tree.size())};
                tree.resize(tree.size() + 2);
            }
            if (side.oneSided) root = tree[root].link + side.isBackCopy;
        }
        if (!side.regions) return places;
        while (places.size() < side.regions->tree.size()) {
            places.push_back(uint32_t(tree.size()));
            tree.emplace_back();
        }
        for (size_t n = 0; n < places.size(); ++n) {
            SplitNode& node = tree[places[n]] = side.regions->tree[n];
            if (node.kind == SplitNode::Kind::Line) node.link = places[node.link];
        }
        return places;
    }

    uint32_t indexOf(const std::array<uint32_t, 3>& corners, vec2 weights) {
        const uint32_t onBack = sides_[side_].isBackCopy;
        if (!onBack && weights == vec2(0)) return corners[0];
        const BlendedVertex vertex{corners, weights, onBack};
        const auto next = uint32_t(source_.positions.size() + subdivision_.addedVertices.size());
        const auto [entry, added] = known_.try_emplace(std::bit_cast<std::array<uint32_t, 6>>(vertex), next);
        if (added) subdivision_.addedVertices.push_back(vertex);
        return entry->second;
    }

    // The polygon's own vertices, and between them those that other triangles have put on its edges.
    std::vector<RingVertex> ringOf(uint32_t slot, std::span<const dvec3> polygon) {
        const Chart& chart = *sides_[side_].piece.chart;
        const Triangle2& flat = chart.corners[slot];
        const uint32_t* index = &source_.indices[3 * size_t(chart.triangles[slot])];
        const auto edges = edgePoints_.edgesOf(instance_, chart.triangles[slot]);
        std::vector<RingVertex> ring;
        const auto addOnEdge = [&](const EdgePoints::Edge& edge, float along) {
            dvec3 weights(0);
            weights[edge.first] = 1.0 - along;
            weights[edge.last] = along;
            const uint32_t vertex = indexOf({index[edge.first], index[edge.last], index[edge.first]}, {along, 0});
            if (ring.empty() || (ring.back().index != vertex && ring.front().index != vertex))
                ring.push_back({vertex, weights, glm::mix(flat[edge.first], flat[edge.last], along)});
        };
        // Where a vertex on the edge lies among its points, once merged. -1 and their count are its ends.
        const auto rankOn = [&](const EdgePoints::Edge& edge, dvec3 weights) {
            const std::span<const float> points = edgePoints_.on(edge);
            if (weights[edge.first] == 0) return std::ssize(points);
            return weights[edge.last] == 0
                       ? -1
                       : std::ranges::upper_bound(points, float(weights[edge.last])) - points.begin() - 1;
        };
        for (size_t i = 0; i < polygon.size(); ++i) {
            const dvec3 here = polygon[i], next = polygon[(i + 1) % polygon.size()];
            const int corner = largestAxis(here);
            if (const int e = edgeUnder(here); e >= 0) {
                addOnEdge(edges[e], edgePoints_.on(edges[e])[size_t(rankOn(edges[e], here))]);
            } else if (here[(corner + 1) % 3] == 0) {
                ring.push_back({indexOf({index[corner], index[corner], index[corner]}, vec2(0)), here, flat[corner]});
            } else {
                ring.push_back(
                    {indexOf({index[0], index[1], index[2]}, {here.y, here.z}), here, interpolate(flat, here)});
            }
            for (int e = 0; e < 3; ++e) {
                if (here[e] != 0 || next[e] != 0) continue;
                const std::ptrdiff_t from = rankOn(edges[e], here), to = rankOn(edges[e], next),
                                     step = from < to ? 1 : -1;
                for (std::ptrdiff_t k = from + step; from != to && k != to; k += step)
                    addOnEdge(edges[e], edgePoints_.on(edges[e])[size_t(k)]);
            }
        }
        return ring;
    }

    void addPolygon(uint32_t slot, std::span<const dvec3> polygon, uint32_t leaf) {
        const SplitPiece& side = sides_[side_];
        const uint32_t triangle = side.piece.chart->triangles[slot];
        const vec2 scale = side.regions ? side.piece.sizeMetres : vec2(1);
        triangulate(ringOf(slot, polygon), source_.triangle(triangle), [&](std::array<RingVertex, 3> v) {
            const double area = glm::determinant(dmat3(v[0].weights, v[1].weights, v[2].weights));
            if (side.isBackCopy) std::swap(v[1], v[2]);
            parts_.push_back({side.isBackCopy ? Part::Set::Back
                              : side.oneSided ? Part::Set::Front
                                              : Part::Set::AsGiven,
                              triangle,
                              uint32_t(origins.size() - 1),
                              leaf,
                              area,
                              {v[0].index, v[1].index, v[2].index},
                              {scale * v[0].flat, scale * v[1].flat, scale * v[2].flat}});
        });
    }

    const Instance& instance_;
    const Mesh& source_;
    const EdgePoints& edgePoints_;
    Sides sides_;
    uint32_t side_;  // The one being added.
    Subdivision subdivision_;
    std::vector<Part> parts_;
    std::map<std::array<uint32_t, 6>, uint32_t> known_;
};

// Instances of one mesh that are subdivided alike.
struct Variant {
    UnwrappedMesh* source;
    std::vector<Sides> instances;
    bool subdivided, hasNewVertices;
    UnwrappedMesh result;
    std::vector<ChartInstance> pieces;
};

// A hash of the instance's cuts and of the points on its edges, or 0 if it needs no new vertex.
uint64_t hashOfNewVertices(const Instance& instance, const EdgePoints& edgePoints, Sides sides) {
    constexpr double kStepsAlongAnEdge = 1 << 14;
    uint64_t hash = 0;
    for (size_t s = 0; s < sides.size(); ++s) {
        if (sides[s].regions) hash = hashValues(hash, s, reinterpret_cast<uintptr_t>(sides[s].regions.get()));
    }
    for (uint32_t t = 0; instance.divisible && !edgePoints.empty() && t < instance.mesh->triangleCount(); ++t) {
        for (const EdgePoints::Edge& edge : edgePoints.edgesOf(instance, t)) {
            // Which end of an edge is first depends on how the instance is turned.
            for (const float along : edgePoints.on(edge))
                hash += hashValues(t, edge.first + edge.last,
                                   std::lround(kStepsAlongAnEdge * (edge.first < edge.last ? along : 1 - along)));
        }
    }
    return hash;
}

std::vector<Variant> findVariants(const Scene& scene, const EdgePoints& edgePoints, std::span<UnwrappedMesh> meshes,
                                  Sides sides, std::span<const Sharing> sharing) {
    std::vector<Sides> ofInstance(scene.instances.size());
    for (size_t begin = 0, end = 0; begin < sides.size(); begin = end) {
        while (end < sides.size() && sides[end].piece.instance == sides[begin].piece.instance) ++end;
        ofInstance[sides[begin].piece.instance] = sides.subspan(begin, end - begin);
    }
    std::vector<uint64_t> hashes(ofInstance.size());
    parallelFor(hashes.size(), 1, [&](size_t i) {
        if (!ofInstance[i].empty() && sharing[i] != Sharing::Uvs)
            hashes[i] = hashOfNewVertices(scene.instances[i], edgePoints, ofInstance[i]);
    });
    std::vector<Variant> variants;
    for (UnwrappedMesh& mesh : meshes) {
        std::map<std::pair<std::vector<bool>, uint64_t>, size_t> known;
        for (const uint32_t i : mesh.instances) {
            std::vector<bool> backs;
            for (const SplitPiece& side : ofInstance[i]) backs.push_back(side.oneSided);
            const size_t v = known.try_emplace({backs, hashes[i]}, variants.size()).first->second;
            if (v == variants.size())
                variants.push_back({&mesh, {}, hashes[i] != 0 || backs.size() > mesh.charts->size(), hashes[i] != 0});
            variants[v].instances.push_back(ofInstance[i]);
        }
    }
    return variants;
}

float sourceRayOffset(const SplitPiece& side, uint32_t region, const Scene& scene, dvec3 origin) {
    const ChartSide placed(side.piece, scene, origin);
    float offset = 0;
    const size_t count =
        region == kNone ? placed.chart.triangles.size() : side.regions->regions[region].polygons.size();
    for (uint32_t i = 0; i < count; ++i)
        offset = std::max(
            offset, rayOffsetOf(placed.corners(region == kNone ? i : side.regions->regions[region].polygons[i].slot)));
    return offset;
}

void build(Variant& variant, const Scene& scene, dvec3 origin, const EdgePoints& edgePoints) {
    std::vector<ChartOrigin> origins;
    if (variant.subdivided) {
        const EdgePoints none(scene, origin);
        MeshSubdivider subdivider(scene.instances[variant.instances[0][0].piece.instance],
                                  variant.hasNewVertices ? edgePoints : none, variant.instances[0]);
        variant.result = subdivider.finish();
        origins = std::move(subdivider.origins);
    }
    for (const Sides sides : variant.instances) {
        variant.result.instances.push_back(sides[0].piece.instance);
        for (size_t s = 0; s < sides.size() && !variant.subdivided; ++s) variant.pieces.push_back(sides[s].piece);
        for (size_t c = 0; c < origins.size(); ++c) {
            const SplitPiece& side = sides[origins[c].side];
            ChartInstance& piece = variant.pieces.emplace_back(side.piece);
            piece.chart = &(*variant.result.charts)[c];
            piece.minRayOffset = sourceRayOffset(side, origins[c].region, scene, origin);
            if (side.isBackCopy && piece.side == VisibleSide::Back) piece.side = VisibleSide::Front;
            if (origins[c].region == kNone) continue;
            const Placement metric((dmat4(metricOf(scene.instances[piece.instance]))));
            piece.sizeMetres = chartSizeMetres(*piece.chart, *variant.result.mesh, metric);
            piece.finestNeighbour = std::max(piece.detail, 1.0f);
            if (side.borrowsRegions) continue;
            piece.detail = side.regions->regions[origins[c].region].detail;
            piece.finestNeighbour = side.regions->regions[origins[c].region].finestNeighbour;
        }
    }
}

}  // namespace

ChartSet subdivideMeshes(const Scene& scene, dvec3 origin, std::vector<UnwrappedMesh> meshes, Sides sides,
                         std::span<const Sharing> sharing) {
    const EdgePoints edgePoints = collectEdgePoints(scene, origin, sides);
    std::vector<Variant> variants = findVariants(scene, edgePoints, meshes, sides, sharing);
    parallelFor(variants.size(), 1, [&](size_t v) { build(variants[v], scene, origin, edgePoints); });
    ChartSet charts;
    for (Variant& variant : variants) {
        if (!variant.subdivided) {
            variant.source->instances = std::move(variant.result.instances);
            variant.result = std::move(*variant.source);
        }
        charts.meshes.push_back(std::move(variant.result));
        charts.pieces.insert(charts.pieces.end(), variant.pieces.begin(), variant.pieces.end());
    }
    return charts;
}

}  // namespace kiln
