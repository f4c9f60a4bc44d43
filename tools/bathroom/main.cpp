// A generated bathroom and its hall, for the benchmark of reflections: tiles, metals, a mirror, an area light and a
// window. It has cameras, and is meant to be lit by a sun and a sky too.
#include <glm/gtc/quaternion.hpp>

#include "kiln/io/scene/gltf_builder.hpp"
#include "scenegen/shapes.hpp"

namespace kiln {
namespace {

Mesh slab(vec3 low, vec3 high) { return shapes::box((low + high) / 2.0f, (high - low) / 2.0f); }

uint32_t finish(GltfBuilder& file, const char* name, vec3 colour, float metal, float roughness) {
    return file.material(
        colour,
        {{"name", name}, {"pbrMetallicRoughness", {{"metallicFactor", metal}, {"roughnessFactor", roughness}}}});
}

// Two by two, with grout between.
uint32_t tiles(GltfBuilder& file, const char* name, Rgba8 first, Rgba8 second, float roughness) {
    constexpr int kSide = 128, kTile = kSide / 2;
    Image<Rgba8> image(kSide, kSide);
    for (int i = 0; i < kSide * kSide; ++i) {
        const int x = i % kSide, y = i / kSide;
        image.pixels[i] = x % kTile == 0 || y % kTile == 0 ? Rgba8(150, 148, 140, 255)
                          : (x / kTile + y / kTile) % 2    ? first
                                                           : second;
    }
    const uint32_t material = finish(file, name, vec3(1), 0, roughness), texture = file.texture(image);
    file.json()["materials"][material]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = texture;
    return material;
}

// The bathroom runs from -2 to 2 in x, and the hall from there to 4.5.
void addRooms(GltfBuilder& file) {
    file.put(shapes::boxMapped(slab({-2.1f, -0.1f, -1.7f}, {4.6f, 0, 1.7f}), 0.8f),
             tiles(file, "floor", {40, 44, 50, 255}, {205, 200, 190, 255}, 0.14f), {{"name", "floor"}});
    file.put(shapes::join({slab({-2.1f, 2.6f, -1.7f}, {4.6f, 2.7f, 1.7f}), slab({-2.1f, 0, 1.6f}, {2, 2.6f, 1.7f}),
                           slab({2, 0, -1.6f}, {2.1f, 2.6f, 0}), slab({2, 0, 0.9f}, {2.1f, 2.6f, 1.7f}),
                           slab({2, 2.05f, 0}, {2.1f, 2.6f, 0.9f}), slab({-2.1f, 0, -1.6f}, {-2, 1.1f, 1.6f}),
                           slab({-2.1f, 2.2f, -1.6f}, {-2, 2.6f, 1.6f}), slab({-2.1f, 1.1f, -1.6f}, {-2, 2.2f, -0.6f}),
                           slab({-2.1f, 1.1f, 0.6f}, {-2, 2.2f, 1.6f}),
                           slab({-2.07f, 1.1f, -0.02f}, {-2.03f, 2.2f, 0.02f})}),
             file.material({0.78f, 0.76f, 0.72f}), {{"name", "plaster"}});
    file.put(shapes::boxMapped(slab({-2.1f, 0, -1.7f}, {2.1f, 2.6f, -1.6f}), 0.4f),
             tiles(file, "wall tiles", {38, 104, 112, 255}, {44, 116, 122, 255}, 0.2f), {{"name", "tiled wall"}});
    file.put(shapes::join({slab({2.1f, 0, -1.7f}, {4.6f, 2.6f, -1.6f}), slab({2.1f, 0, 1.6f}, {4.6f, 2.6f, 1.7f}),
                           slab({4.5f, 0, -1.6f}, {4.6f, 2.6f, 1.6f})}),
             file.material({0.7f, 0.25f, 0.12f}), {{"name", "hall"}});
    file.put(shapes::floor(15, {0, -0.11f, 0}), file.material({0.2f, 0.3f, 0.12f}), {{"name", "lawn"}});
}

void addFittings(GltfBuilder& file) {
    const uint32_t chrome = finish(file, "chrome", vec3(0.9f), 1, 0.08f),
                   china = finish(file, "china", vec3(0.85f), 0, 0.1f);
    const uint32_t brass = finish(file, "brass", {0.93f, 0.72f, 0.36f}, 1, 0.3f);
    file.put(slab({0.1f, 1.15f, -1.6f}, {1.5f, 2.1f, -1.585f}), finish(file, "mirror", vec3(0.92f), 1, 0),
             {{"name", "mirror"}});
    file.put(slab({0, 0.25f, -1.6f}, {1.6f, 0.8f, -1.05f}), finish(file, "walnut", {0.2f, 0.1f, 0.05f}, 0, 0.35f),
             {{"name", "cabinet"}});
    const auto bowl = [](float radius, float height) {
        std::vector<vec2> profile{{0, 0}};
        for (int k = 0; k <= 12; ++k)
            profile.emplace_back(radius * (0.6f + 0.4f * std::sqrt(float(k) / 12)), height * float(k) / 12);
        profile.insert(profile.end(), {{0.93f * radius, height}, {0.8f * radius, 0.4f * height}, {0, 0.2f * height}});
        return shapes::lathe(profile, 48);
    };
    file.put(shapes::placed(bowl(0.22f, 0.14f), {0.8f, 0.8f, -1.3f}), china, {{"name", "basin"}});
    file.put(bowl(0.45f, 0.6f), finish(file, "copper", {0.95f, 0.6f, 0.48f}, 1, 0.25f),
             {{"name", "bath"}, {"translation", {-1.05, 0, -1.0}}, {"scale", {1.8, 1, 1}}});
    file.put(shapes::join({shapes::rod({0.8f, 0.8f, -1.55f}, {0.8f, 1.08f, -1.55f}, 0.02f, 0.02f, 16),
                           shapes::sphere({0.8f, 1.08f, -1.55f}, 0.024f, 16),
                           shapes::rod({0.8f, 1.08f, -1.55f}, {0.8f, 1.05f, -1.36f}, 0.016f, 0.014f, 16),
                           shapes::sphere({0.25f, 0.9f, -1.25f}, 0.1f)}),
             chrome, {{"name", "tap and ball"}});
    file.put(shapes::join({shapes::rod({-1.6f, 1.3f, -1.52f}, {-0.5f, 1.3f, -1.52f}, 0.018f, 0.018f, 16),
                           shapes::placed(bowl(0.09f, 0.2f), {1.35f, 0.8f, -1.3f})}),
             brass, {{"name", "rail and vase"}});
    file.put(shapes::placed(shapes::lathe({{0, 0}, {0.15f, 0}, {0.15f, 0.4f}, {0, 0.43f}}, 32), {1.75f, 0, -0.7f}),
             finish(file, "steel", vec3(0.7f), 1, 0.45f), {{"name", "bin"}});
    file.put(slab({-1.2f, 0.85f, -1.545f}, {-0.8f, 1.325f, -1.495f}), file.material({0.8f, 0.62f, 0.2f}),
             {{"name", "towel"}});
    file.put(slab({-0.9f, 1.1f, 1.58f}, {0.3f, 1.9f, 1.6f}), file.material({0.55f, 0.12f, 0.1f}),
             {{"name", "picture"}});
}

void addLightsAndCameras(GltfBuilder& file) {
    file.light(
        {{"type", "rect"}, {"size", 0.3}, {"rect", {{"aspect", 4}}}, {"intensity", 10}, {"color", {1, 0.93, 0.82}}},
        {0.5, 2.6, -0.4}, {{"name", "panel"}});
    file.light({{"type", "point"}, {"intensity", 1.5}, {"color", {1, 0.8, 0.55}}, {"extras", {{"kiln_radius", 0.04}}}},
               {3.3, 2.1, 0}, {{"name", "hall lamp"}});
    for (const auto& [eye, target] :
         {std::pair(dvec3(1.6, 1.5, 1.3), dvec3(-0.1, 0.9, -1.4)), {{-1.6, 1.5, 1.2}, {1.4, 0.7, -0.6}}}) {
        const glm::dquat turn = glm::quatLookAt(glm::normalize(target - eye), dvec3(0, 1, 0));
        const uint32_t camera = file.document().add(
            "cameras", {{"type", "perspective"}, {"perspective", {{"yfov", 1.0}, {"znear", 0.05}}}});
        file.node({{"camera", camera},
                   {"translation", {eye.x, eye.y, eye.z}},
                   {"rotation", {turn.x, turn.y, turn.z, turn.w}}});
    }
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: kiln-bathroom-scene OUT.glb\n", stderr);
        return 2;
    }
    try {
        kiln::GltfBuilder file;
        kiln::addRooms(file);
        kiln::addFittings(file);
        kiln::addLightsAndCameras(file);
        file.save(argv[1]);
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-bathroom-scene: %s\n", problem.what());
        return 1;
    }
}
