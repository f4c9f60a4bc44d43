#include "kiln/io/scene/scene_reader.hpp"

#include <set>

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/scene/animation_targets.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/light_reader.hpp"
#include "kiln/io/scene/material_reader.hpp"
#include "kiln/io/scene/mesh_reader.hpp"
#include "kiln/io/scene/node_tree.hpp"
#include "kiln/scene/transform.hpp"

namespace kiln {
namespace {

using Kind = AnimationTarget::Kind;

std::optional<AnimationChannel::Path> pathOf(const AnimationTarget& target) {
    using enum AnimationChannel::Path;
    static const std::map<std::pair<Kind, std::string_view>, AnimationChannel::Path> kPaths{
        {{Kind::Node, "translation"}, Translation},
        {{Kind::Node, "rotation"}, Rotation},
        {{Kind::Node, "scale"}, Scale},
        {{Kind::Node, "weights"}, Weights},
        {{Kind::Node, kVisibleProperty}, Visibility},
        {{Kind::Node, "extensions/EXT_lights_ies/color"}, LightColour},
        {{Kind::Node, "extensions/EXT_lights_ies/multiplier"}, LightIntensity},
        {{Kind::Mesh, "weights"}, Weights},
        {{Kind::Light, "color"}, LightColour},
        {{Kind::Light, "intensity"}, LightIntensity},
        {{Kind::AreaLight, "color"}, LightColour},
        {{Kind::AreaLight, "intensity"}, LightIntensity},
        {{Kind::Light, "range"}, LightRange},
        {{Kind::Light, "spot/innerConeAngle"}, InnerCone},
        {{Kind::Light, "spot/outerConeAngle"}, OuterCone}};
    const auto found = kPaths.find({target.kind, target.property});
    return found == kPaths.end() ? std::nullopt : std::optional(found->second);
}

class ModelReader {
public:
    ModelReader(const GltfDocument& document, Model& model)
        : document_(document), root_(document.root()), placed_(placeNodes(document)), model_(model), rig_(model.rig) {}

    void read() {
        for (const PlacedNode& placed : placed_) addNode(placed);
        for (Instance& instance : model_.scene.instances) addPart(instance);
        restoreEmission();
        const LightReader lights(document_);
        for (const Light& light : model_.scene.lights) addLight(light, lights);
        for (const Fire& fire : model_.scene.fires) {
            const auto slot = slots_.find(fire.id);
            if (slot != slots_.end() && placed_[slot->second].visibilityIsAnimated)
                rig_.nodes[slot->second].fire = uint32_t(rig_.fireNodes.size());
            rig_.fireNodes.push_back(slot != slots_.end() && !placed_[slot->second].isStill() ? slot->second : kNone);
        }
        for (const Field& animation : root_["animations"].items()) addAnimation(animation);
    }

private:
    void addNode(const PlacedNode& placed) {
        const Field source = root_["nodes"].at(placed.index);
        slots_[placed.index] = uint32_t(rig_.nodes.size());
        Rig::Node& node = rig_.nodes.emplace_back(
            Rig::Node{placed.parent, std::nullopt, source["translation"].vector(dvec3(0)),
                      source["rotation"].vector(dvec4(0, 0, 0, 1)), source["scale"].vector(dvec3(1))});
        const uint32_t slot = slots_[placed.index];
        node.visible = isVisible(source);
        targeted_.emplace(std::pair(Kind::Node, placed.index), slot);
        if (source["matrix"]) source["matrix"].numbers(&node.matrix.emplace()[0][0], 16);
        if (source["camera"]) addCamera(source, slot);
        if (!source["mesh"]) return;
        const Field mesh = source["mesh"].follow(root_["meshes"]),
                    weights = source["weights"] ? source["weights"] : mesh["weights"];
        if (!source["weights"]) targeted_.emplace(std::pair(Kind::Mesh, source["mesh"].whole()), slot);
        node.weights.resize(mesh["primitives"].at(0)["targets"].size());
        for (size_t i = 0; i < node.weights.size(); ++i) node.weights[i] = float(weights.at(i).number(0));
    }

    void addCamera(const Field& node, uint32_t slot) {
        const Field source = node["camera"].follow(root_["cameras"]), flat = source["orthographic"];
        Camera camera{node["name"] || !source["name"] ? node.name() : source.name()};
        camera.fovRadians = float(source["perspective"]["yfov"].number(camera.fovRadians));
        camera.orthographicHeight = float(2 * std::abs(flat["ymag"].number(0)));
        camera.nearMetres = float((flat ? flat : source["perspective"])["znear"].number(camera.nearMetres));
        model_.cameras.push_back(camera);
        rig_.cameraNodes.push_back(slot);
    }

    void addLight(const Light& light, const LightReader& lights) {
        const uint32_t slot = light.object == kNone ? kNone : slots_.at(light.object);
        const auto number = uint32_t(rig_.lightNodes.size());
        rig_.lightNodes.push_back(slot != kNone && !placed_[slot].isStill() ? slot : kNone);
        if (slot == kNone || light.mode == LightMode::Baked) return;
        if (!placed_[slot].visibilityIsAnimated && !lights.isAnimated(light.object)) return;
        const char* kind = lightExtensionOf(root_["nodes"].at(light.object));
        const Field use = root_["nodes"].at(light.object).extension(kind);
        const Field source = light.profile ? use : use["light"].follow(root_.extension(kind)["lights"]);
        Rig::Node& node = rig_.nodes[slot];
        node.light = number;
        node.lightColour = source["color"].vector(dvec3(1));
        node.lightIntensity =
            float(source[light.profile ? "multiplier" : "intensity"].number(light.hasArea() ? 1000 : 1));
        if (!light.profile)
            targeted_.emplace(std::pair(light.hasArea() ? Kind::AreaLight : Kind::Light, use["light"].whole()), slot);
    }

    // For the bake, readScene lowered each animated emission to its minimum.
    void restoreEmission() {
        const std::map<uint32_t, vec3> dimmed = minEmissionNits(document_);
        if (dimmed.empty()) return;
        const std::vector<std::shared_ptr<const Material>> originals = readMaterials(document_);
        std::map<std::shared_ptr<const Material>, std::shared_ptr<const Material>> restored;
        for (Instance& instance : model_.scene.instances) {
            const auto index = uint32_t(primitiveOf(document_, instance.id)["material"].whole(kNone));
            if (!dimmed.contains(index)) continue;
            std::shared_ptr<const Material>& known = restored[instance.material];
            if (!known) {
                Material material = *instance.material;
                material.emissionNits = originals[index]->emissionNits;
                known = std::make_shared<const Material>(std::move(material));
            }
            instance.material = known;
        }
    }

    void addPart(Instance& instance) {
        const uint32_t slot = slots_.at(instance.id.object);
        Rig::Part& part = rig_.parts.emplace_back(Rig::Part{.sways = placed_[slot].tagIsTrue("kiln_sway", false)});
        if (instance.still) return;
        if (placed_[slot].visibilityIsAnimated) {
            instance.casts = placed_[slot].tagIsTrue("kiln_cast", true);
            instance.drawn = placed_[slot].tagIsTrue("kiln_draw", true);
        }
        const Field node = root_["nodes"].at(instance.id.object), primitive = primitiveOf(document_, instance.id);
        if (instance.id.object != copiesOf_) copies_ = readGpuInstances(document_, node);
        copiesOf_ = instance.id.object;
        const GpuInstance& copy =
            copies_.at(instance.id.part / node["mesh"].follow(root_["meshes"])["primitives"].size());
        part.node = slot;
        part.nodeFromMesh = composeTransform(copy.translation, copy.rotation, copy.scale);
        if (node["skin"]) part.skin = skinOf(node["skin"]);
        if (!node["skin"] && primitive["targets"].size() == 0) return;
        std::shared_ptr<const Mesh>& rest = restMeshes_[&primitive.json()];
        if (!rest) rest = std::make_shared<const Mesh>(readDeformable(document_, primitive, instance.mesh->name));
        part.restMesh = rest;
    }

    // readScene has checked the joints and their matrices.
    uint32_t skinOf(const Field& index) {
        const auto [known, added] = skins_.try_emplace(index.whole(), uint32_t(rig_.skins.size()));
        if (!added) return known->second;
        const Field source = index.follow(root_["skins"]), inverses = source["inverseBindMatrices"];
        Rig::Skin& skin = rig_.skins.emplace_back();
        for (const Field& joint : source["joints"].items()) skin.joints.push_back(slots_.at(uint32_t(joint.whole())));
        if (skin.joints.empty()) source.reject("it has no joints");
        skin.jointFromMesh =
            inverses ? Accessor(document_, inverses).matrices() : std::vector(skin.joints.size(), mat4(1));
        return known->second;
    }

    std::optional<AnimationChannel> readChannel(const Field& sampler, uint32_t slot,
                                                AnimationChannel::Path path) const {
        AnimationChannel channel{slot, path};
        if (sampler["interpolation"])
            channel.interpolation = AnimationChannel::Interpolation(
                sampler["interpolation"].choice(std::array{"LINEAR", "STEP", "CUBICSPLINE"}));
        if (path == AnimationChannel::Path::Visibility &&
            channel.interpolation == AnimationChannel::Interpolation::Linear)
            channel.interpolation = AnimationChannel::Interpolation::Step;
        channel.times = Accessor(document_, sampler["input"]).floats();
        channel.values = Accessor(document_, sampler["output"]).floats();

        const size_t width =
            path == AnimationChannel::Path::Weights ? rig_.nodes[slot].weights.size() : channel.width();
        const size_t perKey = width * (channel.interpolation == AnimationChannel::Interpolation::CubicSpline ? 3 : 1);
        if (perKey == 0) return std::nullopt;
        const auto finite = [](float time) { return std::isfinite(time); };
        if (channel.times.empty() || !std::ranges::all_of(channel.times, finite) ||
            !std::ranges::is_sorted(channel.times))
            sampler["input"].reject("expected times that ascend");
        if (channel.values.size() != perKey * channel.times.size())
            sampler["output"].reject("{} numbers for {} keys of {}", channel.values.size(), channel.times.size(),
                                     perKey);
        return channel;
    }

    void addAnimation(const Field& animation) {
        std::vector<AnimationChannel> channels;
        float seconds = 0;
        for (const Field& source : animation["channels"].items()) {
            const std::optional<AnimationTarget> target = targetOfChannel(source);
            const std::optional<AnimationChannel::Path> path = target ? pathOf(*target) : std::nullopt;
            if (!target || !path) continue;
            for (auto [each, end] = targeted_.equal_range({target->kind, target->index}); each != end; ++each) {
                std::optional<AnimationChannel> channel =
                    readChannel(source["sampler"].follow(animation["samplers"]), each->second, *path);
                if (!channel) continue;
                if (moved_.contains({channel->node, channel->path})) return;
                seconds = std::max(seconds, channel->times.back());
                channels.push_back(std::move(*channel));
            }
        }
        for (AnimationChannel& channel : channels) {
            moved_.emplace(channel.node, channel.path);
            channel.loopSeconds = seconds;
            rig_.channels.push_back(std::move(channel));
        }
    }

    const GltfDocument& document_;
    Field root_;
    std::vector<PlacedNode> placed_;
    Model& model_;
    Rig& rig_;
    std::map<uint32_t, uint32_t> slots_;  // From a node's index in the file to its index in the rig.
    std::multimap<std::pair<Kind, uint64_t>, uint32_t> targeted_;  // The nodes that show an object of the file.
    std::map<uint64_t, uint32_t> skins_;
    std::map<const Json*, std::shared_ptr<const Mesh>> restMeshes_;
    std::set<std::pair<uint32_t, AnimationChannel::Path>> moved_;
    std::vector<GpuInstance> copies_;
    uint32_t copiesOf_ = kNone;
};

}  // namespace

Model readModel(const GltfDocument& document, Scene scene) {
    Model model{std::move(scene)};
    ModelReader(document, model).read();
    model.pose(0);
    return model;
}

}  // namespace kiln
