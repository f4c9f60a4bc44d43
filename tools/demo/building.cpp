#include "cloister.hpp"

namespace kiln::demo {
namespace {

using namespace shapes;

constexpr float kBay = 2, kParapet = 0.55f, kSpring = 2.05f, kEaves = 3.6f, kRidge = 4.6f;
constexpr float kChapelHalfWidth = 5, kChapelHeight = 9, kChapelDepth = 3.5f;
constexpr float kHalfThickness = 0.18f, kStoneRepeat = 2.4f;

struct Opening {
    float halfWidth, sill, spring;
};

// One bay of a wall along X, with a pointed arch through it.
Mesh archedBay(float bottom, float top, const Opening& hole) {
    constexpr int kSegments = 7;
    const float r = hole.halfWidth, radius = 1.3f * r, apex = std::acos((radius - r) / radius);
    std::vector<vec2> edge{{r, hole.sill}};
    for (int i = hole.sill < hole.spring ? 0 : 1; i <= kSegments; ++i) {
        const float angle = apex * float(i) / kSegments;
        edge.emplace_back(i < kSegments ? r - radius + radius * std::cos(angle) : 0,
                          hole.spring + radius * std::sin(angle));
    }
    std::vector<Mesh> faces;
    const auto bothSides = [&](vec2 a, vec2 b, vec2 c, vec2 d) {
        const float z = kHalfThickness;
        faces.push_back(face({a, z}, {b, z}, {c, z}, {d, z}));
        faces.push_back(face({d, -z}, {c, -z}, {b, -z}, {a, -z}));
    };
    const auto reveal = [&](vec2 a, vec2 b) {
        faces.push_back(face({a, kHalfThickness}, {b, kHalfThickness}, {b, -kHalfThickness}, {a, -kHalfThickness}));
    };
    const float end = kBay / 2;
    for (size_t i = 1; i < edge.size(); ++i) {
        bothSides(edge[i - 1], {end, edge[i - 1].y}, {end, edge[i].y}, edge[i]);
        reveal(edge[i - 1], edge[i]);
    }
    bothSides(edge.back(), {end, edge.back().y}, {end, top}, {0, top});
    if (bottom < hole.sill) {
        bothSides({0, bottom}, {end / 2, bottom}, edge[0], {0, hole.sill});
        bothSides({end / 2, bottom}, {end, bottom}, {end, hole.sill}, edge[0]);
        reveal({0, hole.sill}, edge[0]);
    }
    const Mesh half = join(faces);
    return join({half, placed(half, vec3(0), 0.5f)});
}

// `side` is built along the far edge, and turned to each of the first `count`, ending with that one.
Mesh onEachSide(const Mesh& side, int count = 4) {
    std::vector<Mesh> sides(static_cast<size_t>(count));
    for (int i = 0; i < count; ++i) sides[i] = placed(side, vec3(0), 0.25f * float(i + 1));
    return join(sides);
}

Mesh masonry(Mesh mesh) { return withTangents(boxMapped(std::move(mesh), kStoneRepeat)); }

void addArcade(GltfBuilder& file, uint32_t stone) {
    std::vector<Mesh> walls, columns;
    const Mesh column = lathe({{0.2f, kParapet},
                               {0.2f, 0.63f},
                               {0.15f, 0.67f},
                               {0.115f, 0.75f},
                               {0.1f, 1.72f},
                               {0.135f, 1.76f},
                               {0.11f, 1.8f},
                               {0.2f, 1.96f}},
                              14);
    for (int bay = -2; bay <= 2; ++bay) {
        const float x = kBay * float(bay), pier = x + kBay / 2;
        walls.push_back(placed(archedBay(kSpring, kEaves, {0.8f, kSpring, kSpring}), {x, 0, -kArcade}));
        if (bay == 2) continue;
        columns.push_back(placed(column, {pier, 0, -kArcade}));
        walls.push_back(box({pier, 2.005f, -kArcade}, {0.24f, 0.045f, 0.24f}));
    }
    for (const float side : {-1.0f, 1.0f})
        walls.push_back(box({side * 2.74f, kParapet / 2, -kArcade}, {1.98f, kParapet / 2, 0.23f}));
    walls.push_back(box({kArcade, kEaves / 2, -kArcade}, {0.28f, kEaves / 2, 0.28f}));
    file.put(masonry(onEachSide(join(walls))), stone, {{"name", "arcade"}});
    file.put(onEachSide(join(columns)),
             file.material({0.36f, 0.4f, 0.44f}, {{"pbrMetallicRoughness", {{"roughnessFactor", 0.5}}}}),
             {{"name", "columns"}});
}

void addWalks(GltfBuilder& file, uint32_t stone) {
    const float o = kOuterWall, in = kArcade - 0.45f, lip = kEaves - 0.15f, under = 0.1f;
    const Mesh floor =
        face({-kArcade + 0.2f, 0, -kArcade + 0.2f}, {kArcade - 0.2f, 0, -kArcade + 0.2f}, {o, 0, -o}, {-o, 0, -o});
    const Mesh path =
        join({face({-0.8f, 0, -2.7f}, {0.8f, 0, -2.7f}, {0.8f, 0, 0.2f - kArcade}, {-0.8f, 0, 0.2f - kArcade}),
              face({-kPool, 0, -kPool}, {kPool, 0, -kPool}, {2.7f, 0, -2.7f}, {-2.7f, 0, -2.7f})});
    const uint32_t flags = addMasonry(file, {0.2f, 0.26f, 0.3f}, {3, 4}, 0.55f);
    file.put(masonry(onEachSide(join({floor, path}))), flags, {{"name", "paving"}});
    const float g = kArcade - 0.2f;
    const Mesh lawn = join({face({0.8f, 0, -2.7f}, {2.7f, 0, -2.7f}, {g, 0, -g}, {0.8f, 0, -g}),
                            face({-2.7f, 0, -2.7f}, {-0.8f, 0, -2.7f}, {-0.8f, 0, -g}, {-g, 0, -g})});
    file.put(boxMapped(onEachSide(lawn), 2), file.material(vec3(1), withColourTexture(file.texture(grassTexture()))),
             {{"name", "lawn"}});

    const Mesh roof =
        face({-in, lip + under, -in}, {in, lip + under, -in}, {o, kRidge + under, -o}, {-o, kRidge + under, -o});
    file.put(withTangents(onEachSide(boxMapped(roof, 1.6f))), addMasonry(file, {0.36f, 0.17f, 0.11f}, {8, 6}, 0.7f),
             {{"name", "roof"}, {"extras", {{"kiln_density", 0.5}}}});
    const Mesh boards = join({insideOut(placed(roof, {0, -under, 0})),
                              face({-in, lip, -in}, {in, lip, -in}, {in, lip + under, -in}, {-in, lip + under, -in})});
    file.put(onEachSide(boards), file.material({0.3f, 0.22f, 0.15f}),
             {{"name", "ceiling"}, {"extras", {{"kiln_density", 0.5}}}});

    const float top = kRidge + 0.4f;
    const auto wall = [&](float from, float to) {
        return face({from, 0, -o}, {to, 0, -o}, {to, top, -o}, {from, top, -o});
    };
    const Mesh walls = join({onEachSide(wall(-o, o), 3), wall(-o, -kChapelHalfWidth), wall(kChapelHalfWidth, o)});
    file.put(masonry(walls), stone, {{"name", "walls"}, {"extras", {{"kiln_density", 0.8}}}});

    const float out = o + 2 * kHalfThickness;
    const auto outside = [&](float from, float to) {
        const auto inner = [o](float x) { return std::clamp(x, -o, o); };
        return join({face({to, 0, -out}, {from, 0, -out}, {from, top, -out}, {to, top, -out}),
                     face({inner(from), top, -o}, {inner(to), top, -o}, {to, top, -out}, {from, top, -out})});
    };
    const float back = out - kHalfThickness + kChapelDepth + 0.2f;
    const Mesh shell =
        join({onEachSide(outside(-out, out), 3), outside(-out, -kChapelHalfWidth), outside(kChapelHalfWidth, out),
              quad({0, kChapelHeight / 2, -back}, {-kChapelHalfWidth, 0, 0}, {0, kChapelHeight / 2, 0})});
    file.put(masonry(shell), stone, {{"name", "outside"}, {"extras", {{"kiln_density", 0.2}}}});
}

// Its lamps shine out through the glass. They are the light group "chapel".
void addChapel(GltfBuilder& file, uint32_t stone) {
    constexpr float kHalfLight = 0.5f, kFront = -kOuterWall - kHalfThickness;
    std::vector<Mesh> walls, panes;
    for (int bay = -2; bay <= 2; ++bay) {
        const vec3 place(kBay * float(bay), 0, kFront);
        for (const auto& [bottom, top, hole] : {std::tuple(0.0f, kRidge, Opening{kHalfLight, 1, 2.45f}),
                                                {kRidge, kChapelHeight, {kHalfLight, 5.2f, 7.6f}}}) {
            walls.push_back(placed(archedBay(bottom, top, hole), place));
            const float halfHeight = (hole.spring + 0.66f - hole.sill) / 2;
            Mesh pane = quad({0, hole.sill + halfHeight, 0}, {kHalfLight, 0, 0}, {0, halfHeight, 0});
            for (vec2& uv : pane.uvSets[0]) uv.y *= halfHeight / kHalfLight;
            panes.push_back(placed(pane, place));
        }
    }
    walls.push_back(box({0, kChapelHeight + 0.1f, kFront - kChapelDepth / 2},
                        {kChapelHalfWidth + 0.5f, 0.1f, kChapelDepth / 2 + 0.4f}));
    for (const float side : {-1.0f, 1.0f})
        walls.push_back(box({side * (kChapelHalfWidth + 0.15f), kChapelHeight / 2, kFront - kChapelDepth / 2},
                            {0.15f, kChapelHeight / 2, kChapelDepth / 2 + 0.3f}));
    file.put(masonry(join(walls)), stone, {{"name", "chapel"}, {"extras", {{"kiln_density", 0.6}}}});
    const float back = kFront - kChapelDepth;
    file.put(join({quad({0, kChapelHeight / 2, back}, {kChapelHalfWidth, 0, 0}, {0, kChapelHeight / 2, 0}),
                   quad({0, 0, (back - kOuterWall) / 2}, {kChapelHalfWidth, 0, 0}, {0, 0, (back + kOuterWall) / 2})}),
             file.material(vec3(0.7f)), {{"name", "apse"}, {"extras", {{"kiln_density", 0.2}}}});

    Json glass = withColourTexture(file.texture(stainedGlassTexture()));
    glass["pbrMetallicRoughness"]["roughnessFactor"] = 0.3;
    glass["extensions"]["KHR_materials_transmission"]["transmissionFactor"] = 1;
    file.put(join(panes), file.material(vec3(1), glass),
             {{"name", "stained glass"}, {"extras", {{"kiln_density", 0.2}}}});
    const Json lamp{{"type", "point"},
                    {"intensity", 330},
                    {"color", {1, 0.9, 0.75}},
                    {"extras", {{"kiln_radius", 0.06}, {"kiln_group", "chapel"}}}};
    for (const vec3 place : {vec3(-2.2f, 4.2f, back + 1.3f), vec3(2.2f, 4.2f, back + 1.3f), vec3(0, 7.2f, back + 1.8f)})
        file.light(lamp, place, {{"name", "chapel lamp"}});
}

void addPool(GltfBuilder& file, uint32_t stone) {
    const Mesh kerb = box({0.15f, kKerbHeight / 2, 0.15f - kPool}, {kPool - 0.15f, kKerbHeight / 2, 0.15f});
    file.put(masonry(onEachSide(kerb)), stone, {{"name", "kerb"}});
    const Json water{{"pbrMetallicRoughness", {{"metallicFactor", 1}, {"roughnessFactor", 0.05}}},
                     {"normalTexture", {{"index", file.texture(rippleTexture())}}},
                     {"extras", {{"kiln_mirror", true}}}};
    file.put(withTangents(shapes::floor(kPool - 0.3f, {0, 0.21f, 0})), file.material({0.36f, 0.44f, 0.48f}, water),
             {{"name", "water"}, {"extras", {{"kiln_density", 0.2}}}});
}

}  // namespace

void addBuilding(GltfBuilder& file) {
    const uint32_t stone = addMasonry(file, {0.33f, 0.36f, 0.4f}, {4, 8}, 0.85f);
    addArcade(file, stone);
    addWalks(file, stone);
    addChapel(file, stone);
    addPool(file, stone);
}

}  // namespace kiln::demo
