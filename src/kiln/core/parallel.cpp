#include "kiln/core/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

namespace kiln {

void parallelRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
    using Range = tbb::blocked_range<std::size_t>;
    if (count <= grain) return body(0, count);
    tbb::parallel_for(
        Range(0, count, grain), [&](const Range& range) { body(range.begin(), range.end()); },
        tbb::simple_partitioner());
}

void parallelInvoke(const std::function<void()>& first, const std::function<void()>& second) {
    tbb::parallel_invoke(first, second);
}

void runOnThreads(int threads, const std::function<void()>& work) {
    if (threads <= 0) return work();
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, std::size_t(threads));
    tbb::task_arena(threads).execute(work);
}

int threadCount() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace kiln
