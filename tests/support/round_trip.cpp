#include "support/round_trip.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/gltf/grids.hpp"
#include "kiln/io/lighting/geometry_writer.hpp"
#include "kiln/io/lighting/lighting.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/mesh_reader.hpp"

namespace kiln::test {
namespace {

Json without(Json object, std::initializer_list<const char*> keys) {
    for (const char* key : keys) object.erase(key);
    for (const char* extension : {kKilnLighting, kMozLightmap}) takeExtension(object, extension);
    return object;
}

std::vector<uint32_t> cornersOf(const GltfDocument& document, const Field& primitive) {
    if (countTriangles(document, primitive) > 0) return readPrimitive(document, primitive, "").indices;
    if (primitive["indices"]) return Accessor(document, primitive["indices"]).indices();
    std::vector<uint32_t> all(Accessor(document, primitive["attributes"]["POSITION"]).count());
    std::iota(all.begin(), all.end(), 0u);
    return all;
}

// Compression reorders triangles, and turns their corners.
void sortTriangles(Bytes& corners, size_t cornerBytes) {
    std::vector<Bytes> triangles;
    for (size_t at = 0; at + 3 * cornerBytes <= corners.size(); at += 3 * cornerBytes) {
        Bytes turned = copyBytes(std::span(corners).subspan(at, 3 * cornerBytes));
        Bytes& least = triangles.emplace_back(turned);
        for (int turn = 1; turn < 3; ++turn) {
            std::rotate(turned.begin(), turned.begin() + std::ptrdiff_t(cornerBytes), turned.end());
            least = std::min(least, turned);
        }
    }
    std::ranges::sort(triangles);
    corners.clear();
    for (const Bytes& triangle : triangles) append(corners, triangle);
}

class RoundTripComparison {
public:
    RoundTripComparison(const GltfDocument& input, const GltfDocument& baked) : input_(input), baked_(baked) {}

    void run() const {
        const auto outline = [](const GltfDocument& document) {
            GltfDocument unmarked = document;
            removeBakedMark(unmarked);
            return without(unmarked.json,
                           {"accessors", "buffers", "bufferViews", "extensionsRequired", "extensionsUsed", "images",
                            "materials", "meshes", "nodes", "samplers", "textures"});
        };
        EXPECT_EQ(outline(baked_), outline(input_));
        for (const char* kind : {"images", "materials", "samplers", "textures"}) {
            for (size_t i = 0; i < input_.root()[kind].size(); ++i)
                EXPECT_EQ(without(baked_.json[kind][i], {"bufferView"}), without(input_.json[kind][i], {"bufferView"}))
                    << kind << i;
        }
        for (size_t i = 0; i < input_.root()["images"].size(); ++i) {
            const auto bytesIn = [i](const GltfDocument& file) {
                return textOf(file.view(file.root()["images"].at(i)["bufferView"]));
            };
            EXPECT_TRUE(bytesIn(baked_) == bytesIn(input_)) << "image " << i;
        }
        for (const Field& animation : input_.root()["animations"].items()) {
            for (const Field& sampler : animation["samplers"].items()) {
                for (const char* end : {"input", "output"}) compareAccessor(sampler[end]);
            }
        }
        for (const Field& skin : input_.root()["skins"].items()) compareAccessor(skin["inverseBindMatrices"]);
        for (size_t n = 0; n < input_.root()["nodes"].size(); ++n)
            compareNode(input_.root()["nodes"].at(n), baked_.root()["nodes"].at(n));
    }

private:
    void compareAccessor(const Field& index) const {
        if (!index) return;
        EXPECT_EQ(Accessor(baked_, index).floats(), Accessor(input_, index).floats());
    }

    void compareNode(const Field& before, const Field& after) const {
        const Field root = baked_.root();
        Json node = without(after.json(), {"mesh"});
        removeInstanceAttribute(node, kInstanceRectangle);
        EXPECT_EQ(node, without(before.json(), {"mesh"}));
        if (!before["mesh"]) return;
        const Field mesh = before["mesh"].follow(input_.root()["meshes"]);
        const Field kept = after["mesh"].follow(root["meshes"]);
        EXPECT_EQ(without(kept.json(), {"primitives"}), without(mesh.json(), {"primitives"}));
        ASSERT_EQ(kept["primitives"].size(), mesh["primitives"].size());
        for (size_t p = 0; p < mesh["primitives"].size(); ++p)
            comparePrimitive(mesh["primitives"].at(p), kept["primitives"].at(p));
    }

    void comparePrimitive(const Field& before, const Field& after) const {
        const auto rest = {"attributes", "indices", "material", "mode", "targets"};
        EXPECT_EQ(without(after.json(), rest), without(before.json(), rest));
        if (countTriangles(input_, before) == 0) {
            EXPECT_EQ(after.json(), before.json());
        }
        if (before["material"]) {
            EXPECT_EQ(without(after["material"].follow(baked_.root()["materials"]).json(), {}),
                      before["material"].follow(input_.root()["materials"]).json());
        }
        const std::vector<uint32_t> corners = cornersOf(input_, before), cut = cornersOf(baked_, after);
        const auto compare = [&](const Field& attributes, const Field& kept) {
            for (const std::string& name : attributes.keys()) {
                const Field now = kept[displacedName(name)] ? kept[displacedName(name)] : kept[name];
                Bytes got = Accessor(baked_, now).pick(cut), want = Accessor(input_, attributes[name]).pick(corners);
                if (input_.meshopt || input_.accessor(attributes[name])[kDracoGrid]) {
                    for (Bytes* bytes : {&got, &want}) sortTriangles(*bytes, bytes->size() / corners.size());
                }
                EXPECT_TRUE(got == want) << name;
            }
        };
        compare(before["attributes"], after["attributes"]);
        for (size_t t = 0; t < before["targets"].size(); ++t) compare(before["targets"].at(t), after["targets"].at(t));
    }

    const GltfDocument &input_, &baked_;
};

}  // namespace

void expectAllKept(const GltfDocument& input, const GltfDocument& baked) { RoundTripComparison(input, baked).run(); }

std::vector<std::filesystem::path> outsideScenes() {
    std::vector<std::filesystem::path> paths;
    const char* folder = std::getenv("KILN_TEST_SCENES");
    if (!folder) return paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() == ".glb" || entry.path().extension() == ".gltf") paths.push_back(entry.path());
    }
    return paths;
}

}  // namespace kiln::test
