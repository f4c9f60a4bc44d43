#pragma once

#include "kiln/io/scene/gltf_builder.hpp"
#include "kiln/session/session.hpp"

/// A scene that is built is a glTF document too, so it is baked and saved just as a file is.
struct KilnScene {
    kiln::GltfBuilder file;
    std::filesystem::path path;  ///< Empty unless it was loaded.
    std::optional<kiln::Sky> sky;
    bool skyIsDaylight = false;  ///< If so, `sky` holds only a factor for it.
    std::filesystem::path skyFile;
};

struct KilnLighting {
    KilnLighting(kiln::BakeInput from, kiln::BakeOutcome baked, bool inDocument);

    /// The whole scene with its light.
    kiln::GltfDocument document() const;

    kiln::BakeInput input;
    kiln::BakeOutcome outcome;
    const kiln::BakedLighting& lighting = outcome.lighting;
    bool isInDocument;  ///< As in a file that was baked before.
    kiln::WriteOptions writing;

    // What the C structs point into.
    struct Vertices {
        std::vector<std::array<uint32_t, 3>> corners;
        std::vector<kiln::vec2> weights;
        std::vector<uint8_t> onBack;
    };
    std::map<const kiln::CutMesh*, Vertices> verticesOfCut;
    std::vector<kiln::PackedProbe> probeRecords;
    std::vector<std::vector<kiln::PackedProbe>> groupProbeRecords;
    std::vector<std::vector<const float*>> groupPages;
    std::vector<kiln::vec4> reflectionRecords;
};
