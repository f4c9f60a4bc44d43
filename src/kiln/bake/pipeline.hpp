// Every way to bake is this one pipeline. A WorkSelector says which points need light, and a StageStore where each
// stage's result comes from.
#pragma once

#include <variant>

#include "kiln/bake/work_set.hpp"
#include "kiln/filter/seams.hpp"
#include "kiln/trace/portal_finder.hpp"

namespace kiln {

/// Where a stage's result goes, for the kinds that a store may read, save or load.
using StageResult = std::variant<std::monostate, Portals*, Atlas*, PreparedBake*, BulkVector<SeamSample>*, Estimates*,
                                 TexelLight*, RadianceCache*, ProbeLight*, BulkVector<vec4>*>;

/// This base class computes every stage, and keeps nothing.
class StageStore {
public:
    virtual ~StageStore() = default;

    /// Fills `result` by calling `compute` or from elsewhere, or leaves it empty if no stage that runs will read it.
    /// It is called on two threads at once for stages that run side by side.
    virtual void run(const BakeStage& /*stage*/, StageResult /*result*/, const std::function<void()>& compute) {
        compute();
    }
};

/// Throws a Failure.
BakedLighting runPipeline(const BakeRequest& request, WorkSelector& selector, StageStore& store);

}  // namespace kiln
