#include <gmock/gmock.h>

#include <atomic>

#include "kiln/core/bulk.hpp"
#include "kiln/core/result.hpp"

namespace kiln {
namespace {

// Hands out memory that is not zero, at an odd place in a page.
class DirtyMemory : public std::pmr::memory_resource {
public:
    std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(7 << 20, 0xff);

private:
    void* do_allocate(std::size_t /*size*/, std::size_t /*alignment*/) override { return &bytes[48]; }
    void do_deallocate(void* /*memory*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

TEST(BulkVector, ZeroesItsOwnMemoryAndNoOther) {
    for (const std::size_t count : {1, 4097, 2 << 20, (6 << 20) + 3}) {
        DirtyMemory memory;
        std::pmr::memory_resource* before = std::pmr::set_default_resource(&memory);
        const BulkVector<std::uint8_t> values(count);
        std::pmr::set_default_resource(before);
        EXPECT_EQ(std::size_t(std::ranges::count(values, 0)), count);
        EXPECT_EQ(std::size_t(std::ranges::count(memory.bytes, 0)), count);
    }
}

TEST(BulkVector, IndicesComeInOrder) {
    for (const std::uint32_t count : {0, 1, 8192, 100'001}) {
        std::vector<std::uint32_t> wanted;
        for (std::uint32_t i = 0; i < count; i += 3) wanted.push_back(i);
        EXPECT_TRUE(std::ranges::equal(indicesWhere(count, [](std::size_t i) { return i % 3 == 0; }), wanted));
    }
}

TEST(ParallelInvoke, OneFailingLeavesTheOtherWhole) {
    std::atomic<int> done = 0;
    const std::function<void()> work = [&] { parallelFor(10'000, 1, [&](std::size_t /*i*/) { ++done; }); };
    const std::function<void()> failure = [] { refuse("no"); };
    EXPECT_EQ(attempt([&] { parallelInvoke(work, failure); }).error().message, "no");
    EXPECT_EQ(attempt([&] { parallelInvoke(failure, work); }).error().message, "no");
    EXPECT_EQ(done, 20'000);
}

}  // namespace
}  // namespace kiln
