// Loading and building scenes.
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "edge.hpp"
#include "handles.hpp"
#include "kiln/io/gltf_steps.hpp"
#include "kiln/io/images.hpp"
#include "kiln/scene/sky.hpp"

namespace kiln::c {
namespace {

template <class Vector>
Json arrayOf(Vector values) {
    return std::vector(&values[0], &values[0] + Vector::length());
}

// Checked now, since the file could not be written later.
Json named(const char* name) {
    if (!name) return Json::object();
    Json object{{"name", name}};
    try {
        object.dump();
    } catch (const Json::exception&) {
        require(false, "the name is not UTF-8");
    }
    return object;
}

uint32_t indexOf(KilnId id, const GltfBuilder& file, const char* kind) {
    require(id > 0 && id <= file.document().root()[kind].size(), "{} is not the id of one of the scene's {}", id, kind);
    return id - 1;
}

vec3 lightOf(vec3 value, const char* name) {
    require(isFinite(value) && largest(-value) <= 0, "{} must be finite, and not negative", name);
    return value;
}

template <class Vector>
std::vector<Vector> vectorsOf(const float* values, size_t count) {
    std::vector<Vector> vectors(values ? count : 0);
    if (!vectors.empty()) std::copy_n(values, count * Vector::length(), &vectors[0].x);
    return vectors;
}

uint32_t add(GltfBuilder& file, const KilnTexture& texture) {
    require(std::min(texture.width, texture.height) > 0 && std::max(texture.width, texture.height) <= kMaxImageSide,
            "a texture must be 1 to {} pixels a side, not {}x{}", kMaxImageSide, texture.width, texture.height);
    Image<Rgba8> image(int(texture.width), int(texture.height));
    std::copy_n(&needed(texture.pixels, "texture.pixels"), 4 * image.pixels.size(), &image.pixels[0].r);
    return file.texture(image);
}

uint32_t add(GltfBuilder& file, const KilnMaterial& material) {
    const vec4 colour = glm::make_vec4(material.baseColour);
    const vec3 emission = lightOf(glm::make_vec3(material.emissionNits), "material.emissionNits");
    require(isFinite(colour) && colour == glm::clamp(colour, 0.0f, 1.0f), "material.baseColour must be from 0 to 1");
    require(material.alphaMode <= KILN_ALPHA_BLEND, "material.alphaMode is not one of KILN_ALPHA_");
    Json more = named(material.name);
    more["pbrMetallicRoughness"]["baseColorFactor"] = arrayOf(colour);
    if (material.baseColourTexture != 0)
        more["pbrMetallicRoughness"]["baseColorTexture"]["index"] =
            indexOf(material.baseColourTexture, file, "textures");
    require(material.metallic >= 0 && material.metallic <= 1 && material.smoothness >= 0 && material.smoothness <= 1,
            "material.metallic and material.smoothness must be from 0 to 1");
    if (material.metallic > 0) more["pbrMetallicRoughness"]["metallicFactor"] = material.metallic;
    if (material.smoothness > 0) more["pbrMetallicRoughness"]["roughnessFactor"] = 1 - material.smoothness;
    more["alphaMode"] = std::array{"OPAQUE", "MASK", "BLEND"}.at(material.alphaMode);
    more["doubleSided"] = material.doubleSided != 0;
    if (material.group) more["extras"]["kiln_group"] = named(material.group)["name"];
    const float strength = std::max(largest(emission), 1.0f);
    more["emissiveFactor"] = arrayOf(emission / strength);
    if (strength > 1) more["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = strength;
    return file.material(colour, more);
}

uint32_t add(GltfBuilder& file, const KilnMesh& given) {
    Mesh mesh{named(given.name).value("name", ""),
              vectorsOf<vec3>(&needed(given.positions, "mesh.positions"), given.vertexCount),
              vectorsOf<vec3>(given.normals, given.vertexCount)};
    mesh.uvSets.push_back(vectorsOf<vec2>(given.uvs, given.vertexCount));
    require(given.indices || given.indexCount == 0, "mesh.indices is null");
    mesh.indices.resize(given.indices ? given.indexCount : given.vertexCount);
    std::iota(mesh.indices.begin(), mesh.indices.end(), 0u);
    if (given.indices) std::copy_n(given.indices, given.indexCount, mesh.indices.begin());
    require(!mesh.indices.empty(), "mesh '{}' has no triangles", mesh.name);
    require(validate(mesh));
    for (vec3& normal : mesh.normals) normal = unitOr(normal, vec3(0, 1, 0));
    return file.mesh(mesh, given.material ? std::optional(indexOf(given.material, file, "materials")) : std::nullopt);
}

uint32_t add(GltfBuilder& file, const KilnInstance& instance) {
    const dmat4 m = glm::make_mat4(instance.worldFromMesh);
    require(m == dmat4(0) || (isFinite(m[0] + m[1] + m[2] + m[3]) && glm::transpose(m)[3] == dvec4(0, 0, 0, 1)),
            "instance.worldFromMesh must be finite, and column-major with a last row of 0, 0, 0, 1");
    require(instance.flags < 2 * KILN_INSTANCE_MOVES, "instance.flags is not a set of KILN_INSTANCE_ flags");
    require(instance.densityScale >= 0 && std::isfinite(float(instance.densityScale)),
            "instance.densityScale must be a positive number, or 0");
    Json node = named(instance.name);
    node["mesh"] = indexOf(instance.mesh, file, "meshes");
    if (m != dmat4(0) && m != dmat4(1)) node["matrix"] = instance.worldFromMesh;
    if (instance.flags & KILN_INSTANCE_NO_SHADOW) node["extras"]["kiln_cast"] = false;
    if (instance.flags & KILN_INSTANCE_NO_LIGHTMAP) node["extras"]["kiln_receive"] = false;
    if (instance.flags & KILN_INSTANCE_MOVES) node["extras"]["kiln_static"] = false;
    if (instance.densityScale > 0) node["extras"]["kiln_density"] = instance.densityScale;
    return file.node(std::move(node));
}

// Adds its size to `definition`, and returns its node's rotation.
glm::dquat shapeAreaLight(const KilnLight& light, dvec3 forward, Json& definition) {
    const dvec2 size(light.widthMetres, light.type == KILN_LIGHT_DISC ? light.widthMetres : light.heightMetres);
    require(isFinite(size) && std::min(size.x, size.y) > 0, "an area light's width and height must be above 0");
    definition["size"] = size.y;
    if (light.type == KILN_LIGHT_RECTANGLE) definition["rect"]["aspect"] = size.x / size.y;
    dvec3 across = glm::make_vec3(light.widthDirection);
    if (across == dvec3(0)) across = unitOr(glm::cross(forward, dvec3(0, 1, 0)), vec3(1, 0, 0));
    const dvec3 up = glm::normalize(glm::cross(across, forward));
    require(isFinite(up), "light.widthDirection must be finite, and not along light.direction");
    return glm::quat_cast(dmat3(glm::cross(forward, up), up, -forward));
}

uint32_t add(GltfBuilder& file, const KilnLight& light) {
    const dvec3 position = glm::make_vec3(light.position), direction = glm::make_vec3(light.direction);
    const vec3 intensity = lightOf(glm::make_vec3(light.intensity), "light.intensity");
    lightOf(vec3(light.rangeMetres, light.radius, 0), "a light's range and radius");
    require(isFinite(position + direction), "a light's position and direction must be finite");
    require(light.type <= KILN_LIGHT_DISC, "light.type is not one of KILN_LIGHT_");
    Json definition{{"type", std::array{"point", "spot", "directional", "rect", "disk"}.at(light.type)},
                    {"intensity", largest(intensity)},
                    {"color", arrayOf(largest(intensity) > 0 ? intensity / largest(intensity) : vec3(1))}};
    if (light.rangeMetres > 0 && light.type < KILN_LIGHT_SUN) definition["range"] = light.rangeMetres;
    if (light.radius > 0) definition["extras"]["kiln_radius"] = light.radius;
    require(light.mode <= KILN_MODE_LIVE, "light.mode is not one of KILN_MODE_");
    if (light.mode != KILN_MODE_BAKED)
        definition["extras"]["kiln_mode"] = light.mode == KILN_MODE_LIVE ? "live" : "mixed";
    if (light.group) definition["extras"]["kiln_group"] = named(light.group)["name"];
    if (light.type == KILN_LIGHT_SPOT) {
        const float inner = light.innerConeRadians,
                    outer = light.outerConeRadians == 0 ? kPi / 4 : light.outerConeRadians;
        require(inner >= 0 && inner < outer && outer <= kPi / 2, "a spot needs 0 <= inner cone < outer cone <= pi / 2");
        definition["spot"] = {{"innerConeAngle", inner},
                              {"outerConeAngle", std::min<double>(outer, glm::half_pi<double>())}};
    }
    const dvec3 forward = direction == dvec3(0) ? dvec3(0, -1, 0) : glm::normalize(direction);
    const glm::dquat turn =
        light.type > KILN_LIGHT_SUN ? shapeAreaLight(light, forward, definition) : glm::dquat(dvec3(0, 0, -1), forward);
    Json node = named(light.name);
    node["rotation"] = {turn.x, turn.y, turn.z, turn.w};
    return file.light(std::move(definition), position, std::move(node));
}

template <class T>
KilnStatus addTo(KilnScene* scene, const T* object, const char* name, KilnId* id) {
    return guard([&] {
        const uint32_t index = add(needed(scene, "scene").file, takeStruct(object, name));
        if (id) *id = index + 1;
    });
}

}  // namespace
}  // namespace kiln::c

using namespace kiln;
using namespace kiln::c;

KilnStatus kilnNewScene(KilnScene** scene) {
    return guard([&] {
        KilnScene*& made = needed(scene, "scene");
        made = new KilnScene;
    });
}

KilnStatus kilnLoadScene(const char* path, uint32_t flags, KilnScene** scene) {
    return guard([&] {
        KilnScene*& loaded = needed(scene, "scene");
        const std::filesystem::path file = pathOf(path);
        loaded = new KilnScene{GltfBuilder(openDocument(file, readOptionsOf(flags))), file};
    });
}

KilnStatus kilnLoadSceneWithin(const char* path, const char* folder, KilnScene** scene) {
    return guard([&] {
        KilnScene*& loaded = needed(scene, "scene");
        const std::filesystem::path file = pathOf(path);
        loaded = new KilnScene{GltfBuilder(openDocument(file, {.confineTo = pathOf(&needed(folder, "folder"))})), file};
    });
}

KilnStatus kilnLoadSceneFromMemory(const void* bytes, size_t size, const char* folder, KilnScene** scene) {
    return guard([&] {
        KilnScene*& loaded = needed(scene, "scene");
        loaded = new KilnScene{GltfBuilder(parseBytes(bytes, size, folder))};
    });
}

void kilnFreeScene(KilnScene* scene) { delete scene; }

KilnStatus kilnAddTexture(KilnScene* scene, const KilnTexture* texture, KilnId* id) {
    return addTo(scene, texture, "texture", id);
}

KilnStatus kilnAddMaterial(KilnScene* scene, const KilnMaterial* material, KilnId* id) {
    return addTo(scene, material, "material", id);
}

KilnStatus kilnAddMesh(KilnScene* scene, const KilnMesh* mesh, KilnId* id) { return addTo(scene, mesh, "mesh", id); }

KilnStatus kilnAddInstance(KilnScene* scene, const KilnInstance* instance, KilnId* id) {
    return addTo(scene, instance, "instance", id);
}

KilnStatus kilnAddLight(KilnScene* scene, const KilnLight* light, KilnId* id) {
    return addTo(scene, light, "light", id);
}

KilnStatus kilnSetSky(KilnScene* scene, const KilnSky* sky) {
    return guard([&] {
        KilnScene& target = needed(scene, "scene");
        const KilnSky given = takeStruct(sky, "sky");
        const vec3 radiance = lightOf(glm::make_vec3(given.radianceNits), "sky.radianceNits");
        Sky made = given.picturePath ? readSky(pathOf(given.picturePath)).value() : Sky();
        require(given.daylight <= (given.picturePath ? 0 : 1), "sky.daylight must be 0, or 1 without a picture");
        if (given.daylight) made.radianceNits = vec3(1);
        if (radiance != vec3(0)) made.radianceNits = radiance;
        if (given.rotationDegrees != 0) made = turned(made, given.rotationDegrees).value();
        target.skyIsDaylight = given.daylight != 0;
        target.skyFile = given.picturePath ? pathOf(given.picturePath) : std::filesystem::path();
        target.sky = std::move(made);
    });
}
