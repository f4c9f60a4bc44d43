#include "kiln/io/gltf/container_writer.hpp"

#include "kiln/core/file.hpp"
#include "kiln/core/spelling.hpp"
#include "kiln/io/gltf/compression.hpp"
#include "kiln/io/gltf/glb.hpp"
#include "kiln/io/gltf/grids.hpp"
#include "kiln/io/gltf/uri.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

using Sink = std::function<void(ByteSpan)>;

void checkFileSize(uint64_t bytes) {
    if (bytes > kMaxFileBytes) refuse("the output would have {} bytes, and the limit for a file is 4 GiB", bytes);
}

// Tables of metadata may hold 64-bit values.
size_t alignmentOf(const GltfDocument& document) {
    return document.root().extension("EXT_structural_metadata") ? 8 : 4;
}

// Gives each view its offset in one buffer, and returns the buffer's size. A view that holds meshopt data also gets a
// place in a second buffer, which stands for the decoded bytes and has none of its own.
size_t layOutBuffer(GltfDocument& document) {
    removeGrids(document);
    size_t size = 0, decodedSize = 0;
    const char* meshopt = document.meshopt == Meshopt::Khr ? kKhrMeshopt : kExtMeshopt;
    for (size_t i = 0; i < document.views.size(); ++i) {
        Json& view = document.json["bufferViews"][i];
        const Field packed = Field(view).extension(meshopt);
        if (packed) {
            const size_t length = packed["count"].whole() * packed["byteStride"].whole();
            view.update({{"buffer", 1}, {"byteOffset", decodedSize}, {"byteLength", length}});
            decodedSize += roundUp(length, 4);
        }
        (packed ? view["extensions"][meshopt] : view)
            .update({{"buffer", 0}, {"byteOffset", size}, {"byteLength", document.views[i].size()}});
        size += roundUp(document.views[i].size(), alignmentOf(document));
    }
    Json buffer = itemsOf(document.json, "buffers").empty() ? Json::object() : document.json["buffers"][0];
    buffer.erase("uri");
    buffer["byteLength"] = size;
    document.json.erase("buffers");
    if (size > 0) document.add("buffers", std::move(buffer));
    if (decodedSize > 0)
        document.add("buffers", {{"byteLength", decodedSize}, {"extensions", {{meshopt, {{"fallback", true}}}}}});
    checkFileSize(size);
    return size;
}

void writeBuffer(const GltfDocument& document, const Sink& write) {
    for (const SharedBytes& view : document.views) {
        write(view.span());
        write(Bytes(roundUp(view.size(), alignmentOf(document)) - view.size()));
    }
}

void writeGlb(GltfDocument& document, const Sink& write) {
    using namespace glb;
    const size_t binaryBytes = layOutBuffer(document);
    std::string text = document.json.dump();
    constexpr size_t kTextStart = kHeaderBytes + kChunkHeaderBytes;
    text.resize(roundUp(kTextStart + text.size(), alignmentOf(document)) - kTextStart, ' ');
    const size_t total = kTextStart + text.size() + (binaryBytes > 0 ? kChunkHeaderBytes + binaryBytes : 0);
    checkFileSize(total);

    write(bytesOf(std::array{kMagic, kVersion, uint32_t(total), uint32_t(text.size()), kJsonChunk}));
    write(bytesOf(text));
    if (binaryBytes == 0) return;
    write(bytesOf(std::array{uint32_t(binaryBytes), kBinaryChunk}));
    writeBuffer(document, write);
}

size_t writeTextAndBuffer(GltfDocument& document, OutputFile& output, const fs::path& bufferFile) {
    const size_t binaryBytes = layOutBuffer(document);
    const bool hasBuffer = binaryBytes > 0;
    if (hasBuffer) document.json["buffers"][0]["uri"] = uriOf(bufferFile.filename());
    const std::string text = document.json.dump(1, '\t') + "\n";
    checkFileSize(text.size());
    output.write(bytesOf(text));
    if (!hasBuffer) return text.size();
    OutputFile buffer = OutputFile::create(bufferFile).value();
    writeBuffer(document, [&](ByteSpan bytes) { buffer.write(bytes); });
    output.flush().value();
    buffer.commit().value();
    return text.size() + binaryBytes;
}

}  // namespace

fs::path bufferFileOf(const fs::path& path) {
    return lowerCase(path.extension().string()) == ".gltf" ? fs::path(path).replace_extension(".bin") : fs::path();
}

uint64_t writeDocument(GltfDocument document, const fs::path& path) {
    OutputFile output = OutputFile::create(path).value();
    uint64_t size = 0;
    if (const fs::path bufferFile = bufferFileOf(path); !bufferFile.empty()) {
        size = writeTextAndBuffer(document, output, bufferFile);
    } else {
        writeGlb(document, [&](ByteSpan bytes) {
            output.write(bytes);
            size += bytes.size();
        });
    }
    output.commit().value();
    return size;
}

Bytes encodeGlb(GltfDocument document) {
    Bytes file;
    writeGlb(document, [&](ByteSpan bytes) { append(file, bytes); });
    return file;
}

}  // namespace kiln
