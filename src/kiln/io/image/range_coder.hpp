// Binary range coding (Martin, 1979), with probabilities that adapt as they are used. The encoder and the decoder have
// one interface, so that a model is written once for both.
#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/result.hpp"

namespace kiln {

/// The chance that the next bit is 0. It learns quickly at first.
struct BitModel {
    uint16_t zero = 1 << 15;  ///< Out of 65536.
    uint8_t uses = 0;

    void learn(bool bit) {
        const int shift = 2 + uses / 4;
        if (uses < 16) ++uses;
        zero = uint16_t(bit ? zero - (zero >> shift) : zero + ((0xffff - zero) >> shift));
    }
};

class RangeEncoder {
public:
    /// Writes `bit`, and returns it.
    bool code(BitModel& model, bool bit) {
        const uint32_t split = (range_ >> 16) * model.zero;
        if (bit) low_ += split;
        range_ = bit ? range_ - split : split;
        model.learn(bit);
        for (; range_ < 1 << 24; range_ <<= 8) shiftOut();
        return bit;
    }

    Bytes finish() {
        for (int i = 0; i < 4; ++i) shiftOut();
        return std::move(bytes_);
    }

private:
    void shiftOut() {
        for (size_t i = bytes_.size(); low_ >> 32 != 0 && i > 0 && ++bytes_[i - 1] == 0;) --i;
        bytes_.push_back(uint8_t(low_ >> 24));
        low_ = (low_ & 0xffffff) << 8;
    }

    Bytes bytes_;
    uint64_t low_ = 0;
    uint32_t range_ = 0xffffffff;
};

class RangeDecoder {
public:
    explicit RangeDecoder(ByteSpan bytes) : bytes_(bytes) {
        for (int i = 0; i < 4; ++i) shiftIn();
    }

    /// Reads a bit. Throws a Failure past the end of the bytes.
    bool code(BitModel& model, bool /*unknown*/) {
        const uint32_t split = (range_ >> 16) * model.zero;
        const bool bit = offset_ >= split;
        if (bit) offset_ -= split;
        range_ = bit ? range_ - split : split;
        model.learn(bit);
        for (; range_ < 1 << 24; range_ <<= 8) shiftIn();
        return bit;
    }

private:
    void shiftIn() {
        if (next_ == bytes_.size()) refuse("the image is cut short");
        offset_ = offset_ << 8 | bytes_[next_++];
    }

    ByteSpan bytes_;
    size_t next_ = 0;
    uint32_t offset_ = 0, range_ = 0xffffffff;
};

}  // namespace kiln
