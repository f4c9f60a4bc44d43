#include <nlohmann/json.hpp>

#include "cycles.hpp"
#include "parts.hpp"

namespace kiln::bench {
namespace {

using nlohmann::json;

constexpr int kCopies = 10, kPageSize = 1024;
constexpr size_t kJsonLengthAt = 12, kJsonAt = 20;

// Each copy has meshes of its own, so that no work is shared among them.
void putInARow(json& document, double stepMetres) {
    const json nodes = document["nodes"], meshes = document["meshes"];
    json& roots = document["scenes"][document.value("scene", 0)]["nodes"];
    const json firstRoots = roots;
    for (int copy = 1; copy < kCopies; ++copy) {
        const size_t firstNode = document["nodes"].size(), firstMesh = document["meshes"].size();
        const auto moved = [&](json indices) {
            for (json& index : indices) index = firstNode + index.get<size_t>();
            return indices;
        };
        for (json mesh : meshes) {
            mesh.erase("extensions");
            document["meshes"].push_back(mesh);
        }
        for (json node : nodes) {
            if (node.contains("mesh")) node["mesh"] = firstMesh + node["mesh"].get<size_t>();
            if (node.contains("children")) node["children"] = moved(node["children"]);
            document["nodes"].push_back(node);
        }
        roots.push_back(document["nodes"].size());
        document["nodes"].push_back({{"translation", {copy * stepMetres, 0, 0}}, {"children", moved(firstRoots)}});
    }
}

void writeCopies(const KilnBake& baked, const std::filesystem::path& path) {
    const Bytes file = readFile(baked.file).value();
    const auto length = readAt<uint32_t>(file, kJsonLengthAt);
    json document = json::parse(textOf(ByteSpan(file).subspan(kJsonAt, length)));
    putInARow(document, 1.1 * bakedBounds(baked.read().scene).size().x);
    std::string text = document.dump();
    text.resize(roundUp(text.size(), 4), ' ');
    Bytes copies;
    append(copies, bytesOf(std::array{readAt<uint32_t>(file, 0), 2u, uint32_t(file.size() - length + text.size()),
                                      uint32_t(text.size()), readAt<uint32_t>(file, kJsonAt - 4)}));
    append(copies, bytesOf(text));
    append(copies, ByteSpan(file).subspan(kJsonAt + length));
    writeFile(path, copies).value();
}

void printGrowth(const char* what, const ProcessCost& small, const ProcessCost& large) {
    fmt::print("Ten times the {} take {:.1f} times the time and {:.1f} times the memory\n", what,
               large.seconds / small.seconds, large.peakBytes / small.peakBytes);
}

}  // namespace

void compareMemory(const Trial& trial) {
    const KilnBake whole = trial.bake("whole", kPageSize, "--device cpu");
    fmt::print("\nA default bake at {}² on the CPU takes {:.1f} s and peaks at {:.0f} MB\n", kPageSize,
               whole.cost.seconds, whole.cost.peakBytes / 1e6);
    if (isOnPath("blender")) {
        const double cycles = bakeWithCycles(trial, whole, {{{1, 4}}}).peakBytes;
        fmt::print("That is {:.2f} of Cycles' {:.0f} MB\n", whole.cost.peakBytes / cycles, cycles / 1e6);
    }
    printGrowth("texels", trial.bake("tenth", int(kPageSize / std::sqrt(kCopies)), "--device cpu").cost, whole.cost);
    Trial row = trial;
    writeCopies(whole, row.scene = trial.folder / "copies.glb");
    printGrowth("triangles", whole.cost, row.bake("row", kPageSize, "--device cpu").cost);
}

}  // namespace kiln::bench
