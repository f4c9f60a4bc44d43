// Finds where an edit changes the light, by gathering a few of the same samples before it and after.
#pragma once

#include "kiln/rebake/edit.hpp"
#include "kiln/rebake/neighbourhoods.hpp"
#include "kiln/rebake/old_light.hpp"

namespace kiln {

class Influence {
public:
    /// `work` has its texels and probes placed, and its gatherer has the scene. `oldProbes` may be null.
    Influence(Groundwork& work, const OldLight& old, const ProbeGrid* oldProbes);

    /// Adds one part of the edit. The gatherer is left with another scene. Throws a Failure if it fails.
    void measure(const Contrast& contrast, TextureCache& textures, bool ofGeometry);

    /// For each point: whether it has no old light, or that is off by more than the preset's noise would hide.
    BulkVector<uint8_t> touchedPoints() const;

    /// The same for each probe.
    std::vector<bool> touchedProbes() const;

private:
    /// Points to gather at, and the mean change in light at each, for each light group.
    struct Survey {
        GatherJob job;
        BulkVector<vec3> changes;
    };

    /// Some points of each neighbourhood.
    struct Selection {
        BulkVector<GatherPoint> points;
        BulkVector<uint32_t> sources;  ///< For each, which of the bake's it is.
        std::vector<uint32_t> starts;  ///< Of each neighbourhood, and then the end.
    };

    Selection select(size_t oneIn, size_t fewest) const;
    void gather(Survey& survey, const TraceScene& flat, float sign);
    void judge(size_t neighbourhood, std::span<uint8_t> touched) const;

    Groundwork& work_;
    const OldLight& old_;
    const ProbeGrid* oldProbes_;
    size_t groups_;
    Sampling sampling_;
    Neighbourhoods neighbourhoods_;
    Selection forDirect_, forPaths_;
    BulkVector<GatherPoint> probePoints_;
    Survey direct_, paths_, occlusion_, probeDirect_, probePaths_;
    float darkLux_ = 0;
};

}  // namespace kiln
