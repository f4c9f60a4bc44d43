#include "cloister.hpp"

namespace kiln::demo {
namespace {

using namespace shapes;

Json arrayOf(vec3 v) { return {v.x, v.y, v.z}; }

Json turnedBy(float turns) { return {0, std::sin(kPi * turns), 0, std::cos(kPi * turns)}; }

Json fireAt(const char* kind, vec3 foot) {
    return {{"name", kind}, {"translation", arrayOf(foot)}, {"extras", {{"kiln_fire", kind}}}};
}

Mesh torchUnder(vec3 head, vec3 butt) {
    return join({rod(butt, head, 0.012f, 0.02f, 6),
                 placed(lathe({{0, -0.1f}, {0.03f, -0.1f}, {0.042f, 0.01f}, {0, 0.02f}}, 8), head)});
}

void addFires(GltfBuilder& file, uint32_t iron) {
    std::vector<Mesh> ironwork;
    for (const vec3 foot : {vec3(-2.2f, 0, -2.2f), vec3(2.2f, 0, -2.2f), vec3(-2.2f, 0, 2.2f)}) {
        ironwork.push_back(placed(lathe({{0, 0.62f},
                                         {0.12f, 0.64f},
                                         {0.22f, 0.72f},
                                         {0.25f, 0.82f},
                                         {0.22f, 0.82f},
                                         {0.19f, 0.78f},
                                         {0, 0.78f}},
                                        16),
                                  foot));
        for (int leg = 0; leg < 3; ++leg)
            ironwork.push_back(placed(rod({0.27f, 0, 0}, {0.12f, 0.66f, 0}, 0.014f, 0.018f, 6), foot, float(leg) / 3));
        file.node(fireAt("brazier", foot + vec3(0, 0.79f, 0)));
    }
    for (int side = 0; side < 4; ++side) {
        const auto addTorch = [&](vec3 wall) {
            const vec3 head = wall + vec3(0, 0.4f, 0.45f);
            const Mesh torch = placed(torchUnder(head, wall), vec3(0), 0.25f * float(side));
            ironwork.push_back(torch);
            file.node(fireAt("torch", placed({.positions = {head}}, vec3(0), 0.25f * float(side)).positions[0]));
        };
        for (const float x : {-3.0f, 3.0f}) addTorch({x, 1.7f, -kOuterWall});
        for (const float x : {-1.0f, 1.0f}) addTorch({x, 1.1f, 0.1f - kArcade});
    }
    file.put(join(ironwork), iron, {{"name", "ironwork"}});
}

// Each limb forks in three, and the last ones bear sprigs.
void grow(vec3 from, vec3 way, float radius, int key, std::vector<Mesh>& wood, std::vector<Mesh>& sprigs) {
    const auto scatter = [key](int use) {
        return 2.0f * vec3(randomOf(key, use, 0), randomOf(key, use, 1), randomOf(key, use, 2)) - 1.0f;
    };
    const vec3 to = from + way;
    wood.push_back(rod(from, to + 0.03f * way, radius, 0.66f * radius, radius > 0.05f ? 10 : 5));
    if (radius > 0.03f) {
        for (int fork = 0; fork < 3; ++fork) {
            const float angle = 2.1f * float(fork) + 6 * randomOf(key);
            const vec3 spread =
                glm::normalize(way) + 0.8f * vec3(std::cos(angle), 0.1f, std::sin(angle)) + 0.25f * scatter(fork);
            grow(to, glm::normalize(spread) * 0.66f * glm::length(way), 0.58f * radius, 3 * key + fork, wood, sprigs);
        }
        return;
    }
    for (int i = 0; i < 22; ++i) {
        const vec3 along = glm::normalize(scatter(3 * i) + 0.5f * glm::normalize(way));
        const vec3 across = glm::normalize(glm::cross(along, scatter(3 * i + 1)));
        sprigs.push_back(quad(to - 0.3f * way + 0.36f * scatter(3 * i + 2), 0.19f * across, -0.19f * along));
    }
}

void addTree(GltfBuilder& file) {
    std::vector<Mesh> wood, sprigs;
    grow({0, -0.05f, 0}, {0.1f, 1.75f, 0.05f}, 0.14f, 1, wood, sprigs);
    Json leaves = withColourTexture(file.texture(sprigTexture()));
    leaves.update({{"alphaMode", "MASK"}, {"doubleSided", true}});
    const Json foot = arrayOf({-4.0f, 0, -2.6f});
    file.put(join(wood), file.material({0.2f, 0.17f, 0.13f}), {{"name", "tree"}, {"translation", foot}});
    file.put(join(sprigs), file.material(vec3(1), leaves),
             {{"name", "leaves"}, {"translation", foot}, {"extras", {{"kiln_sway", true}, {"kiln_density", 0.3}}}});
}

// Toy bricks of two by four studs, in the units that glitter's defaults suit.
void addBricks(GltfBuilder& file) {
    constexpr float kScale = 0.1f, kHeight = 0.96f;
    std::vector<Mesh> parts{box({0, kHeight / 2, 0}, {1.58f, kHeight / 2, 0.78f})};
    for (int stud = 0; stud < 8; ++stud) {
        const ivec2 place(stud % 4, stud / 4);
        parts.push_back(placed(lathe({{0.24f, kHeight}, {0.24f, kHeight + 0.17f}, {0, kHeight + 0.17f}}, 12),
                               {0.8f * float(place.x) - 1.2f, 0, 0.8f * float(place.y) - 0.4f}));
    }
    struct Brick {
        vec4 colour;
        float x, course, turns;
    };
    for (const Brick& brick : {Brick{{0.05f, 0.3f, 0.9f, 1}, 0.55f, 0, 0},
                               {{0.8f, 0.05f, 0.45f, 1}, 0.87f, 0, 0},
                               {{0.05f, 0.75f, 0.55f, 0.7f}, 0.71f, 1, 0},
                               {{0.5f, 0.15f, 0.9f, 0.7f}, 1.35f, 0, 0.06f}}) {
        const Json plastic{{"pbrMetallicRoughness",
                            {{"baseColorFactor", {brick.colour.r, brick.colour.g, brick.colour.b, brick.colour.a}},
                             {"roughnessFactor", 0.25}}},
                           {"alphaMode", brick.colour.a < 1 ? "BLEND" : "OPAQUE"},
                           {"extras", {{"kiln_glitter", true}, {"kiln_glitter_sparkle_amount", 12}}}};
        file.put(join(parts), file.material(vec3(1), plastic),
                 {{"name", "brick"},
                  {"translation", arrayOf({brick.x, kKerbHeight + brick.course * kHeight * kScale, kPool - 0.15f})},
                  {"rotation", turnedBy(brick.turns)},
                  {"scale", arrayOf(vec3(kScale))},
                  {"extras", {{"kiln_density", 2}}}});
    }
}

// A hooded figure that carries a torch round the garth. It is animated, so probes light it and its fire is live.
void addFigure(GltfBuilder& file, uint32_t iron) {
    constexpr float kLapSeconds = 36, kFirstTurns = 0.185f;
    const Mesh robe = grid(48, 24, [](float s, float t) {
        const float angle = 2 * kPi * (s - std::floor(s)), shoulder = glm::smoothstep(0.86f, 1.0f, t);
        const float fold = 0.05f * (1 - t), radius = glm::mix(0.3f - 0.11f * std::sin(2.2f * t), 0.07f, shoulder);
        const vec3 out(std::sin(angle), 0, std::cos(angle)), along(out.z, 0, -out.x);
        return std::pair(out * vec3(1, 1, 0.8f) * radius * (1 + fold * std::sin(11 * angle)) + vec3(0, 1.5f * t, 0),
                         out - along * (11 * fold * std::cos(11 * angle)) + vec3(0, 2 * shoulder, 0));
    });
    const vec3 hand(0.27f, 1.2f, 0.36f), head = hand + vec3(0.03f, 0.4f, 0.08f);
    const Mesh body =
        join({robe, sphere({0, 1.58f, 0}, 0.135f, 20), rod({0, 1.6f, -0.03f}, {0, 1.42f, -0.24f}, 0.12f, 0.01f, 12),
              rod({0.15f, 1.36f, 0}, {0.27f, 1.1f, 0.08f}, 0.06f, 0.07f, 10), sphere({0.27f, 1.1f, 0.08f}, 0.07f, 10),
              rod({0.27f, 1.1f, 0.08f}, hand, 0.07f, 0.04f, 10), sphere(hand, 0.045f, 10)});
    GltfDocument& document = file.document();
    const uint32_t torch = document.add(
        "nodes",
        {{"name", "carried torch"}, {"mesh", file.mesh(torchUnder(head, hand - vec3(0.01f, 0.15f, 0.03f)), iron)}});
    const uint32_t figure =
        document.add("nodes", {{"name", "figure"},
                               {"mesh", file.mesh(body, file.material({0.4f, 0.04f, 0.05f}))},
                               {"translation", {-4, 0, 0}},
                               {"children", {torch, document.add("nodes", fireAt("torch", head))}}});
    const uint32_t circuit = file.node({{"name", "circuit"}, {"children", {figure}}});
    std::vector<float> times;
    std::vector<vec4> rotations;
    for (int key = 0; key <= 4; ++key) {
        const float turns = float(key) / 4 - kFirstTurns;
        times.push_back(kLapSeconds * float(key) / 4);
        rotations.emplace_back(0, std::sin(kPi * turns), 0, std::cos(kPi * turns));
    }
    const Json sampler{{"input", file.accessor(bytesOf(times), "SCALAR")},
                       {"output", file.accessor(bytesOf(rotations), "VEC4")}};
    const Json channel{{"sampler", 0}, {"target", {{"node", circuit}, {"path", "rotation"}}}};
    document.add("animations", {{"samplers", Json::array({sampler})}, {"channels", Json::array({channel})}});
}

}  // namespace

void addProps(GltfBuilder& file) {
    const uint32_t iron = file.material(vec3(0.05f), {{"pbrMetallicRoughness", {{"roughnessFactor", 0.6}}}});
    addFires(file, iron);
    addTree(file);
    addBricks(file);
    addFigure(file, iron);
}

}  // namespace kiln::demo
