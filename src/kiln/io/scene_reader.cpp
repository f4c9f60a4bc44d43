#include "kiln/io/scene_reader.hpp"

#include "kiln/io/fire_storage.hpp"
#include "kiln/io/gpu_instancing.hpp"
#include "kiln/io/light_reader.hpp"
#include "kiln/io/material_reader.hpp"
#include "kiln/io/mesh_reader.hpp"
#include "kiln/scene/transform.hpp"

namespace kiln {
namespace {

class SceneReader {
public:
    explicit SceneReader(const GltfDocument& document)
        : document_(document),
          root_(document.root()),
          nodes_(placeNodes(document)),
          materials_(readMaterials(document)) {
        for (const PlacedNode& node : nodes_) worldFromNode_[node.index] = node.worldFromNode;
    }

    Scene read() {
        LightReader lights(document_);
        for (const PlacedNode& placed : nodes_) {
            if (root_["nodes"].at(placed.index)["mesh"]) addInstances(placed);
            if (auto light = lights.read(placed)) scene_.lights.push_back(std::move(*light));
            if (auto fire = readFire(document_, placed)) scene_.fires.push_back(std::move(*fire));
        }
        return std::move(scene_);
    }

private:
    void addInstances(const PlacedNode& placed) {
        const Field node = root_["nodes"].at(placed.index), mesh = node["mesh"].follow(root_["meshes"]);
        Instance instance;
        instance.name = node["name"] || !mesh["name"] ? node.name() : mesh.name();
        instance.still = placed.isStill();
        instance.casts = placed.tagIsTrue("kiln_cast", true);
        instance.drawn = placed.tagIsTrue("kiln_draw", true);
        instance.receives = placed.receives();
        if (const auto density = placed.tag("kiln_density")) instance.densityScale = float(density->number());

        const std::vector<Field> primitives = mesh["primitives"].items();
        for (uint32_t p = 0; p < primitives.size(); ++p) {
            const Field& primitive = primitives[p];

            if (countTriangles(document_, primitive) == 0) continue;
            instance.id = {placed.index, p};
            instance.mesh = meshOf(node, mesh, primitive);
            instance.material = primitive["material"] ? materials_[primitive["material"].whole()] : nullptr;
            for (const GpuInstance& copy : readGpuInstances(document_, node)) {
                instance.worldFromMesh = (node["skin"] ? dmat4(1) : placed.worldFromNode) *
                                         composeTransform(copy.translation, copy.rotation, copy.scale);
                scene_.instances.push_back(instance);
                instance.id.part += uint32_t(primitives.size());
            }
        }
    }

    // Primitives with the same accessors and pose are one mesh, whatever their materials.
    std::shared_ptr<const Mesh> meshOf(const Field& node, const Field& mesh, const Field& primitive) {
        Json key = Json::array();
        for (const Field& part : {primitive["attributes"], primitive["indices"], primitive["mode"],
                                  primitive["targets"], node["skin"], node["weights"], mesh["weights"]}) {
            key.push_back(part ? part.json() : Json());
        }
        std::shared_ptr<const Mesh>& known = meshes_[key.dump()];
        if (known) return known;
        Mesh read = readPrimitive(document_, primitive, mesh["name"] || !node["name"] ? mesh.name() : node.name());
        applyPose(read, document_, node, primitive, worldFromNode_);
        return known = std::make_shared<const Mesh>(std::move(read));
    }

    const GltfDocument& document_;
    Field root_;
    std::vector<PlacedNode> nodes_;
    std::vector<std::shared_ptr<const Material>> materials_;
    std::map<uint32_t, dmat4> worldFromNode_;
    std::map<std::string, std::shared_ptr<const Mesh>> meshes_;
    Scene scene_;
};

}  // namespace

Scene readScene(const GltfDocument& document) {
    Scene scene = SceneReader(document).read();
    validate(scene).value();
    return scene;
}

Field primitiveOf(const GltfDocument& document, InstanceId id) {
    const Field primitives =
        document.root()["nodes"].at(id.object)["mesh"].follow(document.root()["meshes"])["primitives"];
    return primitives.at(id.part % primitives.size());
}

}  // namespace kiln
