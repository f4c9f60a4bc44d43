#include "kiln/io/scene/scene_reader.hpp"

#include <set>

#include "kiln/io/scene/animation_targets.hpp"
#include "kiln/io/scene/fire_storage.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/light_reader.hpp"
#include "kiln/io/scene/material_reader.hpp"
#include "kiln/io/scene/mesh_reader.hpp"
#include "kiln/scene/conventions.hpp"
#include "kiln/scene/transform.hpp"

namespace kiln {
namespace {

// Whether new vertices and triangles would leave all of the primitive true. They would not if it deforms, if an
// extension may number them, or if its variants differ in whether they have a back.
bool isDivisible(const Field& root, const Field& mesh, const Field& primitive) {
    std::set<bool> sidedness;
    if (!primitive["material"]) sidedness.insert(false);
    for (const uint32_t material : materialsOf(root, primitive))
        sidedness.insert(root["materials"].at(material)["doubleSided"].flag(false));
    return !primitive["targets"] && !primitive["attributes"]["JOINTS_0"] && numbersNoVertices(mesh) &&
           numbersNoVertices(primitive) && sidedness.size() == 1;
}

class SceneReader {
public:
    explicit SceneReader(const GltfDocument& document)
        : document_(document),
          root_(document.root()),
          nodes_(placeNodes(document)),
          materials_(readMaterials(document)),
          minEmissionNits_(minEmissionNits(document)) {
        for (const PlacedNode& node : nodes_) worldFromNode_[node.index] = node.worldFromNode;
    }

    Scene read() {
        LightReader lights(document_);
        for (const PlacedNode& placed : nodes_) {
            if (root_["nodes"].at(placed.index)["mesh"]) addInstances(placed);
            if (auto light = lights.read(placed)) scene_.lights.push_back(std::move(*light));
            if (auto fire = readFire(document_, placed)) addFire(placed, std::move(*fire));
            if (root_["nodes"].at(placed.index)["camera"]) scene_.viewpoints.emplace_back(placed.worldFromNode[3]);
            if (placed.tag("kiln_reflection")) addReflectionMarker(placed);
        }
        validate(scene_).value();
        applyConventions(scene_, [&](const Instance& instance) { return castIsTagged_.contains(instance.id.object); });
        return std::move(scene_);
    }

private:
    void addFire(const PlacedNode& placed, Fire fire) {
        if (!placed.visible) {
            fire.baked = false;
            fire.kindledSeconds = kInfinity;
        }
        scene_.fires.push_back(std::move(fire));
    }

    // The tag is true, or the size of a box. It is not inherited.
    void addReflectionMarker(const PlacedNode& placed) {
        const Tags own = ownTags(document_, root_["nodes"].at(placed.index));
        if (!own.contains("kiln_reflection") || !placed.visible) return;
        const Field& tag = own.at("kiln_reflection");
        const dmat4& m = placed.worldFromNode;
        ReflectionMarker marker{m[3]};
        if (tag.json().is_array()) {
            const dvec3 size = tag.vector(dvec3(0)) * dvec3(glm::length(m[0]), glm::length(m[1]), glm::length(m[2]));
            const dvec3 x = glm::normalize(dvec3(m[0])), z = glm::normalize(glm::cross(x, dvec3(m[1])));
            if (!(largest(-size) < 0) || !isFinite(z))
                tag.reject("expected three sizes above 0, on a node that is not flat");
            marker = {m[3], size, dmat3(x, glm::cross(z, x), z)};
        } else if (!tag.flag()) {
            return;
        }
        scene_.reflectionMarkers.push_back(marker);
    }

    void addInstances(const PlacedNode& placed) {
        const Field node = root_["nodes"].at(placed.index), mesh = node["mesh"].follow(root_["meshes"]);
        Instance instance;
        instance.name = node["name"] || !mesh["name"] ? node.name() : mesh.name();
        instance.still = placed.isStill();
        instance.casts = placed.visible && placed.tagIsTrue("kiln_cast", true);
        if (placed.tag("kiln_cast")) castIsTagged_.insert(placed.index);
        instance.drawn = placed.visible && placed.tagIsTrue("kiln_draw", true);
        instance.receives = placed.receives();
        if (const auto density = placed.tag("kiln_density")) instance.densityScale = float(density->number());

        const std::vector<Field> primitives = mesh["primitives"].items();
        const std::vector<GpuInstance> copies = readGpuInstances(document_, node);
        for (uint32_t p = 0; p < primitives.size(); ++p) {
            const Field& primitive = primitives[p];
            if (countTriangles(document_, primitive) == 0) continue;
            instance.id = {placed.index, p};
            instance.mesh = meshOf(node, mesh, primitive);
            instance.divisible = isDivisible(root_, mesh, primitive);
            for (const GpuInstance& copy : copies) {
                if (copies.size() > 1) instance.copy = uint32_t(&copy - copies.data());
                instance.material = materialOf(placed, uint32_t(primitive["material"].whole(kNone)), copy.tint);
                instance.worldFromMesh = (node["skin"] ? dmat4(1) : placed.worldFromNode) *
                                         composeTransform(copy.translation, copy.rotation, copy.scale);
                scene_.instances.push_back(instance);
                instance.id.part += uint32_t(primitives.size());
            }
        }
    }

    std::shared_ptr<const Material> materialOf(const PlacedNode& placed, uint32_t index, vec3 tint) {
        std::shared_ptr<const Material> source = index == kNone ? nullptr : materials_[index];
        const bool dimmed =
            minEmissionNits_.contains(index) && placed.isStill() && !placed.tagIsTrue("kiln_static", false);
        if (!dimmed && tint == vec3(1)) return source;
        std::shared_ptr<const Material>& known = adjusted_[{index, dimmed, tint.r, tint.g, tint.b}];
        if (known) return known;
        Material material = source ? *source : Material{};
        material.baseColour = glm::clamp(material.baseColour * vec4(tint, 1), 0.0f, 1.0f);
        if (dimmed) material.emissionNits = glm::min(material.emissionNits, minEmissionNits_.at(index));
        return known = std::make_shared<const Material>(std::move(material));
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
    std::map<uint32_t, vec3> minEmissionNits_;
    std::map<std::tuple<uint32_t, bool, float, float, float>, std::shared_ptr<const Material>> adjusted_;
    std::map<uint32_t, dmat4> worldFromNode_;
    std::map<std::string, std::shared_ptr<const Mesh>> meshes_;
    std::set<uint32_t> castIsTagged_;
    Scene scene_;
};

}  // namespace

Scene readScene(const GltfDocument& document) { return SceneReader(document).read(); }

Field primitiveOf(const GltfDocument& document, InstanceId id) {
    const Field primitives =
        document.root()["nodes"].at(id.object)["mesh"].follow(document.root()["meshes"])["primitives"];
    return primitives.at(id.part % primitives.size());
}

}  // namespace kiln
