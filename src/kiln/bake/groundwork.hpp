// What a bake works out before it gathers any light. Each function throws a Failure.
#pragma once

#include "kiln/bake/bake.hpp"
#include "kiln/bake/pages.hpp"
#include "kiln/bake/probe_baker.hpp"

namespace kiln {

struct Groundwork {
    /// Checks that the bake can be done, and lays out its probes.
    Groundwork(const Scene& toBake, const BakeSettings& settings, Gatherer& device, Progress& listener);
    Groundwork(const Groundwork&) = delete;

    /// Flattens the scene, and gives it to the gatherer.
    void load(const BakeOptions& options = {});

    /// Only flattens it, and repeats no warning, for a later step of the same bake.
    void flatten();

    /// Gives it the atlas of a fresh bake.
    void unwrap();

    /// Places and links the atlas's texels.
    void placeTexels();

    void placeProbes();

    /// None for a reference bake.
    BulkVector<SeamSample> findSeams() const;

    /// For all the points, or for some of them.
    BakeContext context() { return context(texels, graph); }
    BakeContext context(const Texels& some, const TexelGraph& links);

    /// Gives the result its layout, and hands it over.
    BakedLighting takeResult();

    const Scene& scene;
    Gatherer& gatherer;
    Progress& progress;
    std::shared_ptr<const TraceScene> flat;
    Atlas atlas;
    Texels texels;
    TexelGraph graph;
    PagePainter painter;
    std::vector<Backstage> backstage;
    BakedLighting baked;  ///< As far as it has come.
};

}  // namespace kiln
