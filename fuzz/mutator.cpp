// libFuzzer's entry points. Changing bytes at random seldom leaves JSON whole, so a GLB is mostly changed value by
// value.
#include <random>

#include "samples/glb_parts.hpp"
#include "target.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace kiln::fuzz {
namespace {

using Random = std::minstd_rand;

void listValues(Json& value, std::vector<Json*>& values) {
    for (auto child = value.begin(); value.is_structured() && child != value.end(); ++child) {
        values.push_back(&*child);
        listValues(*child, values);
    }
}

Json awkwardValue(Random& random) {
    static const Json kValues = Json::parse(R"([0, 1, 2, 3, 4, 5, 6, -1, 0.5, 255, 65535, 16385, 4294967295, 4294967296,
        9007199254740992, 1e-40, 1e-20, 1e8, 3e38, -3e38, 1e300, 5120, 5121, 5122, 5123, 5125, 5126, "", "SCALAR", "VEC2",
        "VEC3", "VEC4", "MAT4", "MASK", "BLEND", "CUBICSPLINE", "mixed", true, null, [], {}, [0], [0, 0, 0]])");
    return kValues[random() % kValues.size()];
}

void mutate(Json& root, Random& random) {
    std::vector<Json*> values;
    listValues(root, values);
    if (values.empty()) return;
    Json& chosen = *values[random() % values.size()];
    const Json other = *values[random() % values.size()];
    const uint32_t way = random() % 4;
    if (way == 0 && chosen.is_structured() && !chosen.empty()) {
        chosen.erase(std::next(chosen.begin(), long(random() % chosen.size())));
    } else if (way == 1 && chosen.is_array() && !chosen.empty()) {
        chosen.push_back(Json(chosen[random() % chosen.size()]));
    } else if (way == 1 && chosen.is_object() && other.is_object()) {
        chosen.update(other);
    } else if (way <= 1 && chosen.is_number()) {
        chosen = chosen.get<double>() + (way == 0 ? 1 : -1);
    } else {
        chosen = way == 2 ? other : awkwardValue(random);
    }
}

size_t mutateFile(uint8_t* data, size_t size, size_t maxSize, Random random) {
    std::optional<samples::GlbParts> parts = samples::GlbParts::of({data, size});
    const uint32_t way = random() % 8;
    if (!parts || way == 0) return LLVMFuzzerMutate(data, size, maxSize);
    if (way <= 2 && !parts->binary.empty()) {
        LLVMFuzzerMutate(parts->binary.data(), parts->binary.size(), parts->binary.size());
    } else {
        mutate(parts->json, random);
    }
    const Bytes file = parts->join();
    if (file.size() > maxSize) return size;
    std::ranges::copy(file, data);
    return file.size();
}

}  // namespace
}  // namespace kiln::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
    return kiln::fuzz::mutateFile(data, size, maxSize, kiln::fuzz::Random(seed));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    (void)kiln::attempt([&] { kiln::onDocument([&] { kiln::fuzz::exercise({data, size}); }); });
    return 0;
}
// NOLINTEND(readability-identifier-naming)
