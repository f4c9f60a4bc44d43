#include "cycles.hpp"
#include "error_meter.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/filter/denoiser.hpp"
#include "kiln/kernel/path.h"
#include "parts.hpp"

namespace kiln::bench {
namespace {

struct Outcome {
    double seconds = 0;
    PageError error;
};

constexpr std::array kMeasures{&PageError::relative, &PageError::absolute, &PageError::offSeams};

// Bakes of one peer, with ever more samples.
using Ladder = std::vector<Outcome>;

void printRow(const std::string& name, const Outcome& outcome, const PageMean& mean) {
    fmt::print("{:<44}{:10.1f}", name, outcome.seconds);
    for (const auto measure : kMeasures) {
        const double squared = outcome.error.*measure;
        fmt::print("{:12.2f}", std::copysign(100 * std::sqrt(std::abs(squared)), squared));
    }
    fmt::print("{:12.4f}{:12.4f}\n", mean.seen, mean.inner);
}

// Along a power law between the two rungs round that error. Past the last, error is taken to fall as fast as it did
// between the last two, and no slower than that of plain sampling, which favours a peer that has levelled off.
// NaN if noise in the references has made an error negative.
double secondsToReach(const Ladder& ladder, double wanted, double PageError::*measure) {
    size_t upper = 1;
    while (upper + 1 < ladder.size() && ladder[upper].error.*measure > wanted) ++upper;
    const Outcome &before = ladder[upper - 1], &after = ladder[upper];
    const double slope =
        std::log(before.error.*measure / after.error.*measure) / std::log(after.seconds / before.seconds);
    const bool between = after.error.*measure <= wanted && wanted <= before.error.*measure;
    const Outcome& from = wanted > before.error.*measure ? before : after;
    return from.seconds * std::pow(from.error.*measure / wanted, 1 / (between ? slope : std::max(slope, 1.0)));
}

void printVerdict(const std::string& peer, const Ladder& ladder, const Outcome& kiln) {
    fmt::print("{:<54}", "Times sooner than " + peer);
    for (const auto measure : kMeasures) {
        const double seconds = secondsToReach(ladder, kiln.error.*measure, measure);
        fmt::print("{:11.1f}{}", seconds / kiln.seconds,
                   seconds < ladder.front().seconds || seconds > ladder.back().seconds ? '*' : ' ');
    }
    fmt::print("\n");
}

// Each baker is judged against references of its own, so that their models' differences are not taken for error.
Outcome judgeKiln(const Trial& trial, const ErrorMeter& meter) {
    const auto bake = [&](const std::string& name, int seed, const std::string& flags) {
        return trial.bake(name, trial.size, fmt::format("--device cpu --probe-spacing 0 --seed {} {}", seed, flags));
    };
    const std::string unbiased = fmt::format("--reference --samples {}", trial.referenceSamples);
    const KilnBake first = bake("reference-a", 1, unbiased), usual = bake("default", 0, "");
    const Image<vec3> a = first.page(), b = bake("reference-b", 2, unbiased).page(), page = usual.page();
    const Outcome outcome{usual.cost.seconds, meter.errorOf(page, a, b)};
    const PageError twice = meter.errorOf(a, b, b);
    const PageMean meanA = meter.meanOf(a), meanB = meter.meanOf(b);
    const PageMean mean{(meanA.seen + meanB.seen) / 2, (meanA.inner + meanB.inner) / 2};
    printRow("Kiln " + unbiased, {first.cost.seconds, {twice.relative / 2, twice.absolute / 2, twice.offSeams / 2}},
             mean);
    printRow("Kiln", outcome, meter.meanOf(page));
    return outcome;
}

// The last two bakes are the references.
void judgeCycles(const std::string& peer, std::span<const CyclesSettings> settings, const CyclesRun& run,
                 const ErrorMeter& meter, const Outcome& kiln, const std::function<void(Image<vec3>&)>& finish) {
    const size_t rungs = run.bakes.size() - 2;
    Ladder ladder;
    for (size_t i = 0; i < rungs; ++i) {
        auto [page, seconds] = run.bakes[i];
        const Stopwatch clock;
        finish(page);
        ladder.push_back(
            {seconds + clock.seconds(), meter.errorOf(page, run.bakes[rungs].lux, run.bakes[rungs + 1].lux)});
        printRow(fmt::format("{}, {} samples", peer, settings[i].samples), ladder.back(), meter.meanOf(page));
    }
    printVerdict(peer, ladder, kiln);
}

}  // namespace

void compareErrors(const Trial& trial) {
    const KilnBake first = trial.bake("layout", trial.size, "--device cpu --seed 3");
    const PageLayout layout(trial, first);
    std::vector<CyclesSettings> settings;
    for (const uint32_t divisor : {16, 4, 1, 1, 1})
        settings.push_back({trial.referenceSamples / divisor, kernel::kMaxBounces});
    const CyclesRun cycles = isOnPath("blender") ? bakeWithCycles(trial, first, settings) : CyclesRun();
    const ErrorMeter meter(layout, cycles.covered);
    fmt::print("\n{:<44}{:>10}{:>12}{:>12}{:>12}{:>12}{:>12}\n",
               fmt::format("RMS error at {}², over {} texels", trial.size, meter.texels()), "seconds", "relative %",
               "absolute %", "off seams %", "mean lux", "inner lux");
    const Outcome kiln = judgeKiln(trial, meter);
    if (cycles.bakes.empty()) return;
    judgeCycles("Cycles", settings, cycles, meter, kiln, [](Image<vec3>& /*page*/) {});
    if (const Status loaded = loadOidn()) {
        judgeCycles("Cycles and OIDN", settings, cycles, meter, kiln, denoiseLightmap);
    } else {
        fmt::print("{}\n", loaded.error().message);
    }
    fmt::print("* Extrapolated\n");
}

}  // namespace kiln::bench
