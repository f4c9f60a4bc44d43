// Writes the demo scene: a small walled court with a colonnade, a lattice, a lamp and a glowing panel.
#include "scenegen/gltf_builder.hpp"
#include "scenegen/shapes.hpp"

namespace kiln {
namespace {

Image<Rgba8> pattern(const std::function<Rgba8(int, int)>& at) {
    Image<Rgba8> image(128, 128);
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) image.at(x, y) = at(x, y);
    }
    return image;
}

Json textured(uint32_t texture) { return {{"pbrMetallicRoughness", {{"baseColorTexture", {{"index", texture}}}}}}; }

void addBuilding(GltfBuilder& file) {
    const uint32_t plaster = file.material({0.75f, 0.7f, 0.6f});
    const auto tiles = [](int x, int y) {
        return (x / 8 + y / 8) % 2 ? Rgba8(205, 195, 175, 255) : Rgba8(170, 120, 95, 255);
    };
    file.put(shapes::floor(4), file.material(vec3(1), textured(file.texture(pattern(tiles)))), {{"name", "floor"}});
    file.put(shapes::box({0, 1.5f, -3.85f}, {4, 1.5f, 0.15f}), plaster, {{"name", "back wall"}});
    file.put(shapes::box({-3.85f, 1.5f, 0.15f}, {0.15f, 1.5f, 3.85f}), file.material({0.65f, 0.12f, 0.08f}),
             {{"name", "red wall"}});
    file.put(shapes::box({3.85f, 1.5f, 0.15f}, {0.15f, 1.5f, 3.85f}), file.material({0.1f, 0.35f, 0.55f}),
             {{"name", "blue wall"}});
    file.put(shapes::box({0, 3.1f, -2.7f}, {4, 0.1f, 1.3f}), plaster, {{"name", "roof"}});
    const uint32_t column = file.mesh(shapes::column(vec3(0), 0.18f, 3, 16), plaster);
    for (int i = 0; i < 4; ++i) {
        file.node({{"name", fmt::format("column {}", i)}, {"mesh", column}, {"translation", {1.6 * i - 2.4, 0, -1.7}}});
    }
}

void addFurniture(GltfBuilder& file) {
    const uint32_t wood = file.material({0.45f, 0.28f, 0.14f});
    file.put(shapes::sphere({1.2f, 0.6f, 0.8f}, 0.6f), file.material(vec3(0.8f)), {{"name", "ball"}});
    file.put(
        shapes::box({0, 0.4f, 0}, vec3(0.4f)), wood,
        {{"name", "crate"}, {"translation", {-1.4, 0, 0.4}}, {"rotation", {0, std::sin(0.25), 0, std::cos(0.25)}}});
    Json lattice = textured(
        file.texture(pattern([](int x, int y) { return Rgba8(140, 100, 60, x % 16 < 5 || y % 16 < 5 ? 255 : 0); })));
    lattice.update({{"alphaMode", "MASK"}, {"doubleSided", true}});
    file.put(shapes::floor(1.2f, {-2.5f, 2.6f, 2.2f}), file.material(vec3(1), lattice), {{"name", "lattice"}});
}

void addLights(GltfBuilder& file) {
    const Json glow{{"emissiveFactor", {0.3, 0.9, 1}},
                    {"extensions", {{"KHR_materials_emissive_strength", {{"emissiveStrength", 6}}}}}};
    file.put(shapes::quad({2, 1.6f, -3.69f}, {0.5f, 0, 0}, {0, 0.3f, 0}), file.material(vec3(0), glow),
             {{"name", "panel"}});
    file.light({{"type", "point"}, {"intensity", 2}, {"color", {1, 0.6, 0.3}}, {"extras", {{"kiln_radius", 0.08}}}},
               {-1.6f, 2, -2.8f}, {{"name", "lamp"}});
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: kiln-demo-scene OUT.glb\n", stderr);
        return 2;
    }
    try {
        kiln::GltfBuilder file;
        kiln::addBuilding(file);
        kiln::addFurniture(file);
        kiln::addLights(file);
        file.saveGlb(argv[1]);
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-demo-scene: %s\n", problem.what());
        return 1;
    }
}
