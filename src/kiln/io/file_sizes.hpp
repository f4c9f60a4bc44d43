#pragma once

#include <cstdint>
#include <vector>

namespace kiln {

/// What one part of a glTF file costs.
struct PartSize {
    const char* name;
    uint64_t fileBytes = 0;
    uint64_t gpuBytes = 0;  ///< In a web engine, roughly, on a GPU that takes the smallest form that the file has.
};

/// Every part, whether the file has it or not: geometry, textures, lightmaps, fallback, maps, probes, reflections, sky,
/// animation and other, which is mostly JSON.
using FileSizes = std::vector<PartSize>;

inline PartSize totalOf(const FileSizes& sizes) {
    PartSize total{"total"};
    for (const PartSize& part : sizes)
        total = {total.name, total.fileBytes + part.fileBytes, total.gpuBytes + part.gpuBytes};
    return total;
}

}  // namespace kiln
