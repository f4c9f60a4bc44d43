#include "kiln/core/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <array>

#include "kiln/core/spill.hpp"
#include "kiln/platform/platform.hpp"

namespace kiln {

void parallelRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
    using Range = tbb::blocked_range<std::size_t>;
    if (count <= grain) return body(0, count);
    const auto task = [&, spill = Spill::current()](const Range& range) {
        const Spill::Scope scope(spill);
        if (spill) spill->evictIfDue();
        platform::serveOtherThreads();
        body(range.begin(), range.end());
    };
    tbb::parallel_for(Range(0, count, grain), task, tbb::simple_partitioner());
}

// Exceptions are held until both finish: one that left a task would cancel the other task's parallel loops, whose
// callers would then carry on with partial results.
void parallelInvoke(const std::function<void()>& first, const std::function<void()>& second) {
    std::array<std::exception_ptr, 2> problems;
    const auto run = [&, spill = Spill::current()](const std::function<void()>& work, std::size_t which) {
        const Spill::Scope scope(spill);
        try {
            work();
        } catch (...) {
            problems[which] = std::current_exception();
        }
    };
    tbb::task_group group;
    group.run([&] { run(second, 1); });
    run(first, 0);
    group.wait();
    for (const std::exception_ptr& problem : problems) {
        if (problem) std::rethrow_exception(problem);
    }
}

void runOnThreads(int threads, const std::function<void()>& work) {
    if (threads <= 0 || threads == threadCount()) return work();
    // oneTBB prints a warning if an arena asks for more than the process allows.
    const std::size_t allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    tbb::task_arena(int(std::min(std::size_t(threads), allowed))).execute(work);
}

void runProcessOnThreads(int threads, const std::function<void()>& work) {
    if (threads <= 0) return work();
    threads = std::min(threads, platform::limits().threads);
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, std::size_t(threads));
    runOnThreads(threads, work);
}

int threadCount() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace kiln
