#include "kiln/io/scene/mesh_reader.hpp"

#include "kiln/io/gltf/accessor.hpp"

namespace kiln {
namespace {

constexpr uint64_t kModeStrip = 5, kModeFan = 6;

std::vector<uint32_t> toList(std::vector<uint32_t> indices, uint64_t mode) {
    if (mode == kModeTriangles) return indices;
    std::vector<uint32_t> list;
    for (size_t i = 0; i + 2 < indices.size(); ++i) {
        if (mode == kModeFan) {
            list.insert(list.end(), {indices[i + 1], indices[i + 2], indices[0]});
        } else {
            list.insert(list.end(), {indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]});
        }
    }
    return list;
}

// Checks attributes that Kiln does not read too, since each is copied when the mesh is cut along its seams.
void checkAttributeCounts(const Field& root, const Field& attributes, size_t vertexCount) {
    for (const std::string& name : attributes.keys()) {
        const uint64_t count = attributes[name].follow(root["accessors"])["count"].whole();
        if (count != vertexCount) attributes[name].reject("{} values for {} vertices", count, vertexCount);
    }
}

void morph(Mesh& mesh, const GltfDocument& document, const Field& weights, const Field& targets) {
    for (size_t t = 0; t < std::min(weights.size(), targets.size()); ++t) {
        const auto weight = float(weights.at(t).number());
        for (const auto& [name, values] :
             {std::pair("POSITION", &mesh.positions), std::pair("NORMAL", &mesh.normals)}) {
            if (!targets.at(t)[name] || weight == 0) continue;
            const std::vector<vec3> offsets = Accessor(document, targets.at(t)[name]).vectors<3>();
            for (size_t v = 0; v < values->size(); ++v) (*values)[v] += weight * offsets[v];
        }
    }
}

std::vector<dmat4> jointPalette(const GltfDocument& document, const Field& skin,
                                const std::map<uint32_t, dmat4>& worldFromNode) {
    const Field joints = skin["joints"], inverses = skin["inverseBindMatrices"];
    const std::vector<mat4> jointFromMesh =
        inverses ? Accessor(document, inverses).matrices() : std::vector(joints.size(), mat4(1));
    if (jointFromMesh.size() < joints.size())
        inverses.reject("{} matrices for {} joints", jointFromMesh.size(), joints.size());
    std::vector<dmat4> palette;
    for (const Field& joint : joints.items()) {
        const auto world = worldFromNode.find(joint.indexInto(document.root()["nodes"]));
        if (world == worldFromNode.end()) joint.reject("the joint is not in the scene");
        palette.push_back(world->second * dmat4(jointFromMesh[palette.size()]));
    }
    return palette;
}

void skin(Mesh& mesh, const GltfDocument& document, const Field& attributes, std::span<const dmat4> palette) {
    std::vector<dmat4> blends(mesh.positions.size(), dmat4(0));
    for (int set = 0; set == 0 || attributes[fmt::format("JOINTS_{}", set)]; ++set) {
        const Field jointsField = attributes[fmt::format("JOINTS_{}", set)];
        const std::vector<vec4> joints = Accessor(document, jointsField).vectors<4>();
        const std::vector<vec4> weights = Accessor(document, attributes[fmt::format("WEIGHTS_{}", set)]).vectors<4>();
        for (size_t i = 0; i < 4 * blends.size(); ++i) {
            const float joint = joints[i / 4][int(i % 4)], weight = weights[i / 4][int(i % 4)];
            if (weight == 0) continue;
            if (!(joint >= 0 && joint < float(palette.size())))
                jointsField.reject("joint {} but only {}", joint, palette.size());
            blends[i / 4] += palette[size_t(joint)] * double(weight);
        }
    }
    for (size_t v = 0; v < blends.size(); ++v) {
        const Placement placement(blends[v]);
        mesh.positions[v] = placement.position(mesh.positions[v]);
        if (!mesh.normals.empty()) mesh.normals[v] = placement.normal(mesh.normals[v]);
    }
}

}  // namespace

uint64_t countTriangles(const GltfDocument& document, const Field& primitive) {
    const uint64_t mode = primitive["mode"].whole(kModeTriangles);
    const Field positions = primitive["attributes"]["POSITION"];
    if (mode > kModeFan) primitive["mode"].reject("{} is not a primitive mode", mode);
    if (mode < kModeTriangles || !positions) return 0;
    const uint64_t count = document.accessor(primitive["indices"] ? primitive["indices"] : positions)["count"].whole();
    return mode == kModeStrip || mode == kModeFan ? std::max<uint64_t>(count, 2) - 2 : count / 3;
}

Mesh readPrimitive(const GltfDocument& document, const Field& primitive, std::string name) {
    const Field attributes = primitive["attributes"];
    Mesh mesh{std::move(name), Accessor(document, attributes["POSITION"]).vectors<3>()};
    checkAttributeCounts(document.root(), attributes, mesh.positions.size());
    for (const Field& target : primitive["targets"].items())
        checkAttributeCounts(document.root(), target, mesh.positions.size());

    if (attributes["NORMAL"]) mesh.normals = Accessor(document, attributes["NORMAL"]).vectors<3>();
    if (attributes["TANGENT"]) mesh.tangents = Accessor(document, attributes["TANGENT"]).vectors<4>(3, 1);
    // Exporters write NaN tangents for degenerate triangles. Tangents can be derived from the UVs instead.
    if (!std::all_of(mesh.tangents.begin(), mesh.tangents.end(), isFinite<vec4>)) mesh.tangents.clear();
    if (attributes["COLOR_0"]) mesh.colours = Accessor(document, attributes["COLOR_0"]).vectors<4>(3, 1);
    for (uint32_t set = 0; set < 2 || attributes[uvSetName(set)]; ++set) {
        const Field uvs = attributes[uvSetName(set)];
        mesh.uvSets.push_back(uvs ? Accessor(document, uvs).vectors<2>() : std::vector<vec2>());
    }
    const Field indices = primitive["indices"];
    mesh.indices = indices ? Accessor(document, indices).indices() : sequentialIndices(mesh.positions.size());
    mesh.indices = toList(std::move(mesh.indices), primitive["mode"].whole(kModeTriangles));
    validate(mesh).value();
    return mesh;
}

Mesh readDeformable(const GltfDocument& document, const Field& primitive, std::string name) {
    Mesh mesh = readPrimitive(document, primitive, std::move(name));
    if (const Field attributes = primitive["attributes"]; attributes["JOINTS_0"]) {
        mesh.joints = Accessor(document, attributes["JOINTS_0"]).vectors<4>();
        mesh.weights = Accessor(document, attributes["WEIGHTS_0"]).vectors<4>();
    }
    const auto offsets = [&](const Field& index) {
        return index ? Accessor(document, index).vectors<3>() : std::vector<vec3>();
    };
    for (const Field& target : primitive["targets"].items())
        mesh.morphTargets.push_back({offsets(target["POSITION"]), offsets(target["NORMAL"])});
    validate(mesh).value();
    return mesh;
}

void applyPose(Mesh& mesh, const GltfDocument& document, const Field& node, const Field& primitive,
               const std::map<uint32_t, dmat4>& worldFromNode) {
    const Field root = document.root();
    morph(mesh, document, node["weights"] ? node["weights"] : node["mesh"].follow(root["meshes"])["weights"],
          primitive["targets"]);
    if (node["skin"]) {
        mesh.tangents.clear();
        skin(mesh, document, primitive["attributes"],
             jointPalette(document, node["skin"].follow(root["skins"]), worldFromNode));
    }
}

bool numbersNoVertices(const Field& object) {
    return !object["extensions"].isObject() || std::ranges::all_of(object["extensions"].keys(), [](const auto& name) {
        return name == kKilnLighting || name == "KHR_materials_variants" || name.starts_with("KHR_xmp");
    });
}

}  // namespace kiln
