#include "kiln/io/scene/document_loader.hpp"

#include "kiln/io/gltf/compression.hpp"
#include "kiln/io/gltf/glb.hpp"
#include "kiln/io/gltf/grids.hpp"
#include "kiln/io/gltf/known_extensions.hpp"
#include "kiln/io/gltf/unused_objects.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/scene/light_reader.hpp"

namespace kiln {
namespace {

using namespace glb;

constexpr int kMaxJsonDepth = 256;

struct Chunks {
    SharedBytes json;
    std::optional<SharedBytes> binary;
};

Chunks splitGlb(const SharedBytes& file) {
    const ByteSpan bytes = file.span();
    if (bytes.size() < kHeaderBytes) refuse("the file is cut short, inside its GLB header");
    if (const auto version = readAt<uint32_t>(bytes, 4); version != kVersion)
        refuse("GLB version {}; Kiln reads 2", version);
    const size_t length = readAt<uint32_t>(bytes, 8);
    if (length > bytes.size())
        refuse("the file is cut short: its header says {} bytes, and it has {}", length, bytes.size());

    Chunks chunks;
    for (size_t offset = kHeaderBytes; offset + kChunkHeaderBytes <= length;) {
        const size_t size = readAt<uint32_t>(bytes, offset), start = offset + kChunkHeaderBytes;
        const auto type = readAt<uint32_t>(bytes, offset + 4);
        if (size > length - start) refuse("the GLB chunk at byte {} runs past the end of the file", offset);
        if (offset == kHeaderBytes && type == kJsonChunk) chunks.json = file.slice(start, size);
        if (type == kBinaryChunk && !chunks.binary) chunks.binary = file.slice(start, size);
        offset = start + size;
    }
    if (chunks.json.size() == 0) refuse("the GLB does not begin with a JSON chunk");
    return chunks;
}

// Copying and writing JSON recurse, so depth is limited before anything is built.
void checkDepth(std::string_view text) {
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '"') quoted = !quoted;
        if (quoted) {
            i += text[i] == '\\';
            continue;
        }
        depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
        if (depth > kMaxJsonDepth) refuse("its JSON is nested more than {} deep, which is the limit", kMaxJsonDepth);
    }
}

Json parseJson(std::string_view text) {
    if (text.empty()) refuse("the file is empty");
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) refuse("it is UTF-16, and glTF must be UTF-8");
    checkDepth(text);
    try {
        return Json::parse(text);
    } catch (const Json::exception& problem) {
        const std::string_view message = problem.what();
        const std::string_view reason = message.substr(message.find("] ") + 2);
        refuse("it is neither GLB nor valid JSON: {}", reason.substr(0, reason.find("; last read")));
    }
}

void checkTopLevel(const Field& root) {
    if (!root.isObject() || !root["asset"]) refuse("it is JSON, but not glTF: it has no \"asset\"");
    const std::string version = root["asset"]["version"].text();
    if (!version.starts_with("2.")) refuse("it is glTF {}; Kiln reads 2.0", version);
    for (const Field& required : root["extensionsRequired"].items()) {
        const std::string name = required.text();
        if (!isKnownExtension(name)) {
            refuse("it requires the extension {}, which Kiln does not know", name);
        }
    }
    for (const Field& used : root["extensionsUsed"].items()) used.text();
    root["extensions"].keys();
    for (const char* kind : {"accessors", "animations", "buffers", "bufferViews", "images", "materials", "meshes",
                             "nodes", "samplers", "scenes", "skins", "textures"}) {
        for (const Field& object : root[kind].items()) object["extensions"].keys();
    }
}

Resource loadResource(GltfDocument& document, const Field& uri, const SceneFolder& folder) {
    Resource resource = readUri(uri, folder);
    if (resource.file.empty()) return resource;
    document.sourceFiles.push_back(resource.file);
    document.fileBytes += resource.bytes.size();
    return resource;
}

SharedBytes loadBuffer(GltfDocument& document, const Field& buffer, const std::optional<SharedBytes>& chunk,
                       const SceneFolder& folder) {
    const uint64_t length = buffer["byteLength"].whole();
    // A fallback stands in for what meshopt's views decompress to, and is never read.
    if (meshoptOf(buffer)["fallback"].flag(false) || (!buffer["uri"] && !chunk)) return {};
    Resource resource = buffer["uri"] ? loadResource(document, buffer["uri"], folder) : Resource{};
    if (resource.outside && roundUp(resource.bytes.size(), 4) != roundUp(length, 4)) {
        buffer["uri"].reject("the file is outside the scene's folder, and not of the declared {} bytes", length);
    }
    const SharedBytes bytes = buffer["uri"] ? SharedBytes(std::move(resource.bytes)) : chunk.value_or(SharedBytes());
    if (bytes.size() < length) {
        const std::string uri = buffer["uri"].text("");
        buffer.reject("{} is cut short: it has {} of {} bytes",
                      uri.empty() || uri.starts_with("data:") ? "its data" : "'" + uri + "'", bytes.size(), length);
    }
    return bytes.slice(0, length);
}

SharedBytes sliceOfBuffer(const Field& range, const Field& root, std::span<const SharedBytes> buffers) {
    const uint32_t index = range["buffer"].indexInto(root["buffers"]);
    const uint64_t offset = range["byteOffset"].whole(0), length = range["byteLength"].whole();
    if (offset + length > buffers[index].size()) {
        range.reject("it ends at byte {}, but buffer {} has only {}", offset + length, index, buffers[index].size());
    }
    return buffers[index].slice(offset, length);
}

void loadViews(GltfDocument& document, std::optional<SharedBytes> chunk, const SceneFolder& folder) {
    const Field root = document.root();
    checkMeshoptTotal(root);
    std::vector<SharedBytes> buffers;
    for (const Field& buffer : root["buffers"].items()) {
        buffers.push_back(loadBuffer(document, buffer, chunk, folder));
        chunk.reset();
    }
    for (const Field& view : root["bufferViews"].items()) {
        const Field packed = meshoptOf(view);
        document.views.push_back(packed ? decodeMeshopt(packed, sliceOfBuffer(packed, root, buffers).span())
                                        : sliceOfBuffer(view, root, buffers));
        document.storedBytes.push_back((packed ? packed : view)["byteLength"].whole());
        if (packed) document.meshopt = view.extension(kKhrMeshopt) ? Meshopt::Khr : Meshopt::Ext;
    }
    dropMeshopt(document);
}

void embedImages(GltfDocument& document, const SceneFolder& folder) {
    std::map<std::string, uint32_t> viewOfUri;
    for (size_t i = 0; i < document.root()["images"].size(); ++i) {
        const Field image = document.root()["images"].at(i);
        if (!image["uri"]) {
            document.view(image["bufferView"]);
            continue;
        }
        const std::string uri = image["uri"].text();
        const auto [entry, added] = viewOfUri.try_emplace(uri);
        if (added) {
            Resource resource = loadResource(document, image["uri"], folder);
            if (resource.bytes.empty()) image["uri"].reject("'{}' is empty", uri);
            if (resource.outside && imageMimeType(resource.bytes).empty()) {
                image["uri"].reject("'{}' is outside the scene's folder, and not an image", uri);
            }
            entry->second = document.addView(std::move(resource.bytes));
        }
        const std::string_view type = imageMimeType(document.views[entry->second].span());
        Json& json = document.json["images"][i];
        json["mimeType"] = type.empty() ? image["mimeType"].text("application/octet-stream") : std::string(type);
        json["bufferView"] = entry->second;
        if (!json.contains("name") && !uri.starts_with("data:")) json["name"] = uri.substr(uri.find_last_of("/\\") + 1);
        json.erase("uri");
    }
}

void embedLightProfiles(GltfDocument& document, const SceneFolder& folder) {
    const Field profiles = document.root().extension(kIesLights)["lights"];
    for (size_t i = 0; i < profiles.size(); ++i) {
        const Field uri = profiles.at(i)["uri"];
        if (!uri) continue;
        Resource resource = loadResource(document, uri, folder);
        uri.valueOrReject(parseIes(textOf(resource.bytes)));
        Json& json = document.json["extensions"][kIesLights]["lights"][i];
        json.update(
            {{"bufferView", document.addView(std::move(resource.bytes))}, {"mimeType", "application/x-ies-lm-63"}});
        json.erase("uri");
    }
}

}  // namespace

GltfDocument parseDocument(SharedBytes file, const SceneFolder& folder) {
    const size_t fileBytes = file.size();
    const Chunks chunks = textOf(file.span()).starts_with("glTF") ? splitGlb(file) : Chunks{std::move(file)};
    GltfDocument document{parseJson(textOf(chunks.json.span()))};
    document.fileBytes = fileBytes;
    checkTopLevel(document.root());
    removeGrids(document);
    checkReferences(document.root());
    checkTriangleLimit(document);
    noteReferences(document);
    loadViews(document, chunks.binary, folder);
    embedImages(document, folder);
    checkImageSizes(document);
    embedLightProfiles(document, folder);
    while (document.storedBytes.size() < document.views.size())
        document.storedBytes.push_back(document.views[document.storedBytes.size()].size());
    // Draco data may hold more than its accessors said.
    if (decodeDracoPrimitives(document)) checkTriangleLimit(document);
    checkAccessors(document);
    return document;
}

}  // namespace kiln
