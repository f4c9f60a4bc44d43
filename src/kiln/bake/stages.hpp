// What is known of each stage besides its code. pipeline.cpp has their order.
#pragma once

#include "kiln/baked/baked_lighting.hpp"

namespace kiln {

/// The steps of a bake that is spread over machines, in order. The two rounds are cut into shards.
enum class JobStep { Prepare, FirstRound, Merge, SecondRound, Finish, Every };

struct BakeStage {
    const char* label;  ///< For progress. Null for a stage that runs beside another.
    double begin, end;  ///< Its rough place in a whole bake's time.
    JobStep step;
    double BakeStatistics::*timer;  ///< That its time is added to. May be null.
    uint32_t stream = 0;            ///< Of random numbers. Changing it changes the result, so never reuse one.
};

namespace stages {

inline constexpr auto kPreparing = &BakeStatistics::prepareSeconds, kUnwrapping = &BakeStatistics::unwrapSeconds,
                      kTracing = &BakeStatistics::traceSeconds, kFiltering = &BakeStatistics::filterSeconds;

inline constexpr BakeStage kFlatten{"preparing", 0, 0, JobStep::Every, kPreparing};
inline constexpr BakeStage kPortals{"preparing", 0, 0, JobStep::Prepare, kPreparing};
inline constexpr BakeStage kLoad{"preparing", 0, 0, JobStep::Every, kPreparing};
inline constexpr BakeStage kCheck{"preparing", 0.01, 0.01, JobStep::Prepare, kPreparing};
inline constexpr BakeStage kUnwrap{"unwrapping", 0.02, 0.05, JobStep::Prepare, kUnwrapping};
inline constexpr BakeStage kPlace{"placing texels", 0.05, 0.07, JobStep::Prepare, kPreparing};
inline constexpr BakeStage kSelect{"finding changes", 0.07, 0.07, JobStep::Every, kTracing, 1};
inline constexpr BakeStage kFindSeams{nullptr, 0, 0, JobStep::Prepare, nullptr};
inline constexpr BakeStage kDirect{"direct light", 0.07, 0.15, JobStep::FirstRound, kTracing, 2};
inline constexpr BakeStage kCachePaths{"radiance cache", 0.15, 0.25, JobStep::FirstRound, kTracing, 3};
inline constexpr BakeStage kDenoiseDirect{nullptr, 0, 0, JobStep::Merge, kFiltering};
inline constexpr BakeStage kBuildCache{nullptr, 0, 0, JobStep::Merge, kFiltering};
inline constexpr BakeStage kBounces{"bounces", 0.25, 0.84, JobStep::SecondRound, kTracing, 4};
inline constexpr BakeStage kPlaceReflections{nullptr, 0, 0, JobStep::Finish, nullptr};
inline constexpr BakeStage kProbes{"probes", 0.84, 0.91, JobStep::SecondRound, kTracing, 5};
inline constexpr BakeStage kDenoiseBounces{nullptr, 0, 0, JobStep::Finish, kFiltering};
inline constexpr BakeStage kOcclusion{"occlusion", 0.91, 0.93, JobStep::SecondRound, kTracing, 6};
inline constexpr BakeStage kShadowMask{"shadow mask", 0.93, 0.94, JobStep::SecondRound, kTracing, 7};
inline constexpr BakeStage kHighlights{"highlights", 0.94, 0.96, JobStep::SecondRound, kTracing, 8};
inline constexpr BakeStage kFinish{"stitching", 0.96, 0.97, JobStep::Finish, kFiltering};
inline constexpr BakeStage kReflections{"reflections", 0.97, 1, JobStep::Finish, kTracing, 9};
inline constexpr BakeStage kMeter{nullptr, 0, 0, JobStep::Finish, kFiltering};

}  // namespace stages
}  // namespace kiln
