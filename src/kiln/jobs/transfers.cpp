#include "kiln/jobs/transfers.hpp"

#include "kiln/io/lighting/sections.hpp"
#include "kiln/io/scene/scene_reader.hpp"

namespace kiln {
namespace {

void transferJson(Archive& archive, Json& json) {
    std::string text = archive.isReading() ? "" : json.dump();
    archive(text);
    if (archive.isReading()) json = Json::parse(text);
}

template <class Pixel>
void transferImage(Archive& archive, Image<Pixel>& image) {
    archive(image.width, image.height, image.pixels);
}

void transferPath(Archive& archive, std::filesystem::path& path) {
    std::error_code ignored;
    std::string text = std::filesystem::absolute(path, ignored).string();
    archive(text);
    if (archive.isReading()) path = text;
}

void transferDocument(Archive& archive, GltfDocument& document) {
    Json census = document.referencedAtLoad;
    for (Json* json : {&document.json, &document.tagRules, &census}) transferJson(archive, *json);
    census.get_to(document.referencedAtLoad);
    archive(document.meshopt);
    archive.list(document.sourceFiles, [&](std::filesystem::path& file) { transferPath(archive, file); });
    archive.list(document.views, [&](SharedBytes& view) {
        Bytes bytes(view.span().begin(), view.span().end());
        archive(bytes);
        if (archive.isReading()) view = std::move(bytes);
    });
}

// Objects that were shared must be shared again, since that decides what the file stores once.
template <class Object>
class SharedObjects {
public:
    template <class Members>
    void transfer(Archive& archive, std::shared_ptr<const Object>& pointer, const Members& members) {
        size_t number = numbers_.try_emplace(pointer.get(), objects_.size()).first->second;
        archive(number);
        if (number == objects_.size()) {
            Object object = pointer ? *pointer : Object();
            members(object);
            objects_.push_back(pointer ? pointer : std::make_shared<const Object>(std::move(object)));
        }
        pointer = objects_.at(number);
    }

private:
    std::map<const Object*, size_t> numbers_{{nullptr, 0}};
    std::vector<std::shared_ptr<const Object>> objects_{nullptr};
};

void transferLayout(Archive& archive, LightmapLayout& layout) {
    archive(layout.pageSize, layout.pageCount, layout.texelsPerMetre, layout.plan);
    SharedObjects<CutMesh> cuts;
    SharedObjects<Subdivision> subdivisions;
    archive.list(layout.receivers, [&](ReceiverLayout& receiver) {
        archive(receiver.instance, receiver.uvs, receiver.pages, receiver.rectangle);
        cuts.transfer(archive, receiver.cut, [&](CutMesh& cut) { archive(cut.sourceVertices, cut.indices); });
        subdivisions.transfer(archive, receiver.subdivision, [&](Subdivision& s) {
            archive(s.sourceVertexCount, s.addedVertices, s.indices, s.firstOneSided, s.tree);
        });
    });
}

}  // namespace

void transfer(Archive& archive, BakeInput& input) {
    GltfDocument document = input.document ? *input.document : GltfDocument();
    Image<vec3> picture = input.scene.sky.picture ? *input.scene.sky.picture : Image<vec3>();
    vec3 radiance = input.scene.sky.radianceNits;
    std::vector<Light> suns;
    std::ranges::copy_if(input.scene.lights, std::back_inserter(suns),
                         [](const Light& light) { return light.object == kNone; });
    transferDocument(archive, document);
    transferPath(archive, input.path);
    archive.list(input.otherSources, [&](std::filesystem::path& file) { transferPath(archive, file); });
    transferImage(archive, picture);
    archive(radiance);
    archive.list(suns,
                 [&](Light& sun) { archive(sun.type, sun.mode, sun.group, sun.direction, sun.intensity, sun.radius); });
    if (!archive.isReading()) return;

    input.scene = readScene(document);
    input.scene.lights.insert(input.scene.lights.end(), suns.begin(), suns.end());
    input.scene.sky = {radiance, picture.empty() ? nullptr : std::make_shared<const Image<vec3>>(std::move(picture))};
    input.document = std::make_shared<const GltfDocument>(std::move(document));
}

void transfer(Archive& archive, BakeSettings& settings) {
    Json json = settingsToJson(settings);
    transferJson(archive, json);
    settings = settingsFromJson(Field(json));
}

void transfer(Archive& archive, PreparedBake& prepared) {
    auto& [atlas, texels, graph, dilation, probes, masks] = prepared;
    transferLayout(archive, atlas.layout);
    archive(atlas.charts, texels.points, texels.info, texels.chartAt, texels.pointAt, graph);
    for (size_t c = 0; archive.isReading() && c < atlas.charts.size(); ++c) {
        atlas.charts[c].chart = nullptr;
        atlas.charts[c].mesh = nullptr;
    }
    archive(dilation.pageSize, dilation.sourceAt, masks, probes.validity);
    archive(probes.grid.corner, probes.grid.spacingMetres, probes.grid.counts, probes.grid.probes, probes.grid.tree,
            probes.grid.finerSites);
    transferImage(archive, probes.grid.visibility);
}

void transfer(Archive& archive, Estimates& estimates) {
    for (std::vector<Estimate>* each : {&estimates.groups, &estimates.mixed})
        archive.list(*each, [&](Estimate& estimate) { archive(estimate.mean, estimate.variance); });
    archive(estimates.fires);
}

}  // namespace kiln
