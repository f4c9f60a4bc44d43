#include "kiln/io/image/zstandard.hpp"

#include <zstd.h>

#include "kiln/core/parallel.hpp"
#include "kiln/core/result.hpp"

namespace kiln {

// A Zstandard built without threads uses the calling thread.
Bytes compressZstandard(ByteSpan bytes, Effort effort) {
    constexpr int kBytesPerJob = 2 << 20, kMaxWorkers = 8;
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, int(effort));
    if (bytes.size() > 2 * size_t(kBytesPerJob)) {
        ZSTD_CCtx_setParameter(context.get(), ZSTD_c_nbWorkers, std::min(threadCount(), kMaxWorkers));
        ZSTD_CCtx_setParameter(context.get(), ZSTD_c_jobSize, kBytesPerJob);
    }
    Bytes frame(ZSTD_compressBound(bytes.size()));
    const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
    if (ZSTD_isError(size)) throw std::bad_alloc();
    frame.resize(size);
    return frame;
}

Bytes decompressZstandard(ByteSpan frame, size_t mostBytes) {
    const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > mostBytes) refuse("expected a Zstandard frame of at most {} bytes", mostBytes);
    Bytes bytes(size);
    if (ZSTD_decompress(bytes.data(), size, frame.data(), frame.size()) != size)
        refuse("the Zstandard frame is damaged");
    return bytes;
}

}  // namespace kiln
