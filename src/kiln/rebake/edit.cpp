#include "kiln/rebake/edit.hpp"

#include "kiln/core/hash.hpp"
#include "kiln/scene/content_hash.hpp"
#include "kiln/scene/transform.hpp"

namespace kiln {
namespace {

constexpr double kRounding = 1e-6, kSameStretch = 1e-3;

std::vector<Light> looseLightsOf(const Scene& scene) {
    std::vector<Light> lights;
    std::ranges::copy_if(scene.lights, std::back_inserter(lights),
                         [](const Light& light) { return light.object == kNone; });
    return lights;
}

// The old suns have been saved and loaded, so the comparison allows for rounding.
bool hasSameSky(const Scene& scene, const EarlierBake& earlier) {
    const auto isSame = [](const Light& a, const Light& b) {
        return a.type == b.type && a.mode == b.mode && a.intensity == b.intensity && a.radius == b.radius &&
               a.group == b.group && glm::distance(a.direction, b.direction) < kRounding;
    };
    const uint64_t stored = earlier.lighting.provenance.skyHash;
    return std::ranges::equal(looseLightsOf(scene), looseLightsOf(earlier.scene), isSame) &&
           hashOfSky(scene.sky) == (stored != 0 ? stored : hashOfSky(earlier.scene.sky));
}

// Whether both want texels of one size on the same triangles, however they are turned.
bool isStretchedAlike(const Instance& a, const Instance& b) {
    const auto stretchOf = [](const Instance& instance) {
        const dmat3 metric = dmat3(instance.worldFromMesh) * double(instance.densityScale);
        return glm::transpose(metric) * metric;
    };
    const dmat3 first = stretchOf(a), gap = first - stretchOf(b);
    return largest(glm::abs(gap[0]) + glm::abs(gap[1]) + glm::abs(gap[2])) <=
           kSameStretch * (first[0][0] + first[1][1] + first[2][2]);
}

// An object that has been moved or given another material is matched by its name.
void findPredecessors(const Scene& scene, const Scene& old, Edit& edit) {
    edit.predecessors = edit.unchanged;
    std::multimap<std::string, const Instance*> candidates;
    std::set<uint32_t> listed;
    for (const Instance& instance : old.instances) {
        if (edit.gone.contains(instance.id.object) && listed.insert(instance.id.object).second)
            candidates.emplace(instance.name, &instance);
    }
    for (const Instance& instance : scene.instances) {
        const auto [first, end] = candidates.equal_range(instance.name);
        const auto found =
            std::find_if(first, end, [&](const auto& each) { return isStretchedAlike(*each.second, instance); });
        if (found != end && edit.predecessors.try_emplace(instance.id.object, found->second->id.object).second)
            candidates.erase(found);
    }
}

// Builds one side of a ScenePair. Fires become point lights.
class SceneBuilder {
public:
    // Adds the objects of `from` that are `chosen`, with their light only if `emits` is true.
    void add(const Scene& from, const std::function<bool(uint32_t)>& chosen, bool emits) {
        for (const Instance& instance : from.instances) {
            if (!chosen(instance.id.object)) continue;
            scene.instances.push_back(instance);
            if (instance.glows() && !emits) scene.instances.back().material = unlit(*instance.material);
        }
        if (!emits) return;
        for (const Light& light : from.lights) {
            if (light.object != kNone && chosen(light.object)) addLight(light);
        }
        for (const Fire& fire : from.fires) {
            if (fire.baked && chosen(fire.id)) scene.lights.emplace_back(fire.light()).group = kFireGroup;
        }
    }

    void addSky(const Scene& from) {
        scene.sky = from.sky;
        for (const Light& light : looseLightsOf(from)) addLight(light);
    }

    Scene scene;

private:
    void addLight(const Light& light) {
        if (light.mode != LightMode::Live) scene.lights.push_back(light);
    }

    std::shared_ptr<const Material> unlit(const Material& material) {
        std::shared_ptr<Material>& dark = unlit_[&material];
        if (!dark) (dark = std::make_shared<Material>(material))->emissionNits = vec3(0);
        return dark;
    }

    std::map<const Material*, std::shared_ptr<Material>> unlit_;
};

// What is unchanged comes first, and from the new scene, so that it is the same on both sides.
ScenePair pairOf(const Scene& scene, const Scene& old, const Edit& edit, bool ofLights) {
    const auto isUnchanged = [&](uint32_t object) { return edit.unchanged.contains(object); };
    const auto isGone = [&](uint32_t object) { return edit.gone.contains(object); };
    SceneBuilder before;
    before.add(scene, isUnchanged, !ofLights);
    SceneBuilder after = before;
    before.add(old, isGone, ofLights);
    after.add(scene, std::not_fn(isUnchanged), ofLights);
    if (edit.sameSky != ofLights) {
        before.addSky(edit.sameSky ? scene : old);
        after.addSky(scene);
    }
    return {std::move(before.scene), std::move(after.scene)};
}

}  // namespace

MaskChannels maskChannelsOf(const EarlierBake& earlier) {
    MaskChannels channels;
    for (const auto& [light, channel] : earlier.lighting.shadowMaskChannels)
        channels[earlier.scene.lights[light].object] = channel;
    return channels;
}

Edit findEdit(const Scene& scene, const EarlierBake& earlier) {
    Edit edit{.sameSky = hasSameSky(scene, earlier)};
    const std::map<uint32_t, uint64_t>& oldHashes = earlier.lighting.provenance.objectHashes;
    std::multimap<uint64_t, uint32_t> unmatched;
    for (const auto& [object, hash] : oldHashes) {
        unmatched.emplace(hash, object);
        edit.hash = hashValues(edit.hash, hash);
    }
    edit.hash = hashValues(edit.hash, hashOfScene({{}, looseLightsOf(scene), scene.sky}));
    for (const auto& [object, hash] : contentHashes(scene)) {
        edit.hash = hashValues(edit.hash, hash);
        const auto found = unmatched.lower_bound(hash);
        if (found == unmatched.end() || found->first != hash) continue;
        edit.unchanged[object] = found->second;
        unmatched.erase(found);
    }
    for (const auto& [hash, object] : unmatched) edit.gone.insert(object);

    Scene asItIs = earlier.scene;
    std::erase_if(asItIs.instances, [&](const Instance& instance) { return !edit.gone.contains(instance.id.object); });
    const std::map<uint32_t, uint64_t> hashes = contentHashes(asItIs);
    const auto isAsBaked = [&](uint32_t object) {
        return hashes.contains(object) && hashes.at(object) == oldHashes.at(object);
    };
    const Provenance& provenance = earlier.lighting.provenance;
    const bool lacksSky = provenance.skyHash != 0 && !earlier.scene.sky.picture;
    edit.isKnown = provenance.hasSameNodes && (edit.sameSky || !lacksSky) &&
                   (provenance.isUnedited || std::ranges::all_of(edit.gone, isAsBaked));
    findPredecessors(scene, earlier.scene, edit);
    return edit;
}

std::optional<ScenePair> pairOfLights(const Scene& scene, const Scene& oldScene, const Edit& edit) {
    ScenePair pair = pairOf(scene, oldScene, edit, true);
    return hasLight(pair.before) || hasLight(pair.after) ? std::optional(std::move(pair)) : std::nullopt;
}

std::optional<ScenePair> pairOfGeometry(const Scene& scene, const Scene& oldScene, const Edit& edit) {
    std::vector<Bounds<dvec3>> boxes;
    std::map<const Mesh*, Bounds<dvec3>> meshBoxes;
    const auto addIfCaster = [&](const Instance& instance) {
        if (!instance.still || !instance.casts || instance.mesh->indices.empty()) return;
        Bounds<dvec3>& box = meshBoxes[instance.mesh.get()];
        if (box.empty()) {
            for (const uint32_t index : instance.mesh->indices) box.add(instance.mesh->positions[index]);
        }
        boxes.push_back(transformed(box, instance.worldFromMesh));
    };
    for (const Instance& instance : scene.instances) {
        if (!edit.unchanged.contains(instance.id.object)) addIfCaster(instance);
    }
    for (const Instance& instance : oldScene.instances) {
        if (edit.gone.contains(instance.id.object)) addIfCaster(instance);
    }
    if (boxes.empty()) return std::nullopt;
    ScenePair pair = pairOf(scene, oldScene, edit, false);
    pair.changedBoxes = std::move(boxes);
    return pair;
}

}  // namespace kiln
