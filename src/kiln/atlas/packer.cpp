#include "kiln/atlas/packer.hpp"

namespace kiln {
namespace {

// Lengths within about a fifth of each other share a class; short ones have their own.
int classOfLength(int length) { return int(5 * std::log(float(length))); }

// The first gap that reaches as far as `end`, by branchless binary search.
template <class Gaps>
auto firstReaching(Gaps& gaps, int end) {
    auto first = gaps.begin();
    for (std::ptrdiff_t count = std::ssize(gaps); count > 0; count /= 2)
        first += (count - count / 2) * std::ptrdiff_t(first[count / 2].end < end);
    return first;
}

}  // namespace

Packer::Packer(ivec2 size) : size_(size), rows_(size_t(size.y), Row{{{0, size.x}}, size.x}) {}

Packer Packer::around(const Image<uint8_t>& taken) {
    Packer packer({taken.width, taken.height});
    for (int y = 0; y < taken.height; ++y) {
        Row& row = packer.rows_[y] = {{}, 0};
        for (int begin = 0, end = 0; begin < taken.width; begin = ++end) {
            while (end < taken.width && taken.at(end, y) == 0) ++end;
            if (end > begin) row.gaps.push_back({begin, end});
            row.longest = std::max(row.longest, end - begin);
        }
    }
    return packer;
}

// Slides right until every run lies in a gap: each run that does not jumps to the next gap that can hold it.
std::optional<int> Packer::leftmostFit(const Footprint& footprint, int y) const {
    const std::vector<Run>& runs = footprint.runs;
    for (const Run& run : runs) {
        if (rows_[y + run.row].longest < run.end - run.begin) return std::nullopt;
    }
    int x = 0;
    for (size_t i = 0, agreed = 0; agreed < runs.size(); i = i + 1 < runs.size() ? i + 1 : 0) {
        const Run& run = runs[i];
        const std::vector<Gap>& gaps = rows_[y + run.row].gaps;
        auto gap = firstReaching(gaps, x + run.end);
        while (gap != gaps.end() && gap->end - gap->begin < run.end - run.begin) ++gap;
        if (gap == gaps.end()) return std::nullopt;
        agreed = gap->begin <= x + run.begin ? agreed + 1 : 1;
        x = std::max(x, gap->begin - run.begin);
        if (x + footprint.size.x > size_.x) return std::nullopt;
    }
    return x;
}

void Packer::take(const Footprint& footprint, ivec2 corner) {
    for (const Run& run : footprint.runs) {
        Row& row = rows_[corner.y + run.row];
        const int begin = corner.x + run.begin, end = corner.x + run.end;
        auto gap = firstReaching(row.gaps, end);
        const Gap whole = *gap;
        gap = row.gaps.erase(gap);
        if (end < whole.end) gap = row.gaps.insert(gap, {end, whole.end});
        if (whole.begin < begin) row.gaps.insert(gap, {whole.begin, begin});
        if (whole.end - whole.begin < row.longest) continue;
        row.longest = 0;
        for (const Gap left : row.gaps) row.longest = std::max(row.longest, left.end - left.begin);
    }
    usedHeight_ = std::max(usedHeight_, corner.y + footprint.size.y);
}

std::optional<Packer::Fit> Packer::fitAbove(std::span<const Footprint> choices, int bottom) const {
    for (size_t choice = 0; choice < choices.size(); ++choice) {
        const int y = bottom - choices[choice].size.y;
        if (const std::optional<int> x = y >= 0 ? leftmostFit(choices[choice], y) : std::nullopt)
            return Fit{{*x, y}, int(choice)};
    }
    return std::nullopt;
}

std::optional<Packer::Fit> Packer::place(std::span<const Footprint> choices) {
    constexpr int kRowsScanned = 512;
    const ivec2 size = choices.front().size;
    const int shorter = std::min(size.x, size.y);
    int& resume = resumeRow_[std::minmax({classOfLength(size.x), classOfLength(size.y)})];
    // Scanning by the bottom edge favours the rotation that lies flattest. On a large page the scan skips rows, so that
    // its cost does not grow with the page, and then backs up.
    const int stride = std::max(std::min(shorter / 2, size_.x / kRowsScanned), 1);
    for (int next = std::max(resume, shorter); next < size_.y + stride; next += stride) {
        int bottom = std::min(next, size_.y);
        std::optional<Fit> fit = fitAbove(choices, bottom);
        if (!fit) continue;
        for (std::optional<Fit> higher; bottom > next - stride + 1 && (higher = fitAbove(choices, bottom - 1));
             --bottom)
            fit = higher;
        take(choices[size_t(fit->choice)], fit->corner);
        resume = bottom - std::max(size.x, size.y) / 4;
        return fit;
    }
    resume = size_.y - std::max(size.x, size.y) / 4;
    return std::nullopt;
}

}  // namespace kiln
