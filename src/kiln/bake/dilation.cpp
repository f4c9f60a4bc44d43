#include "kiln/bake/dilation.hpp"

namespace kiln {

void dilate(Image<vec3>& image, Image<uint8_t> filled) {
    std::vector<ivec2> front, next;
    const auto spreadFrom = [&](ivec2 from) {
        for (const ivec2 step : {ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1)}) {
            const ivec2 to = from + step;
            if (to.x < 0 || to.y < 0 || to.x >= image.width || to.y >= image.height || filled.at(to.x, to.y)) continue;
            image.at(to.x, to.y) = image.at(from.x, from.y);
            filled.at(to.x, to.y) = 2;
            next.push_back(to);
        }
    };
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            if (filled.at(x, y) == 1) spreadFrom({x, y});
        }
    }
    while (!next.empty()) {
        front.swap(next);
        next.clear();
        for (const ivec2 from : front) spreadFrom(from);
    }
}

}  // namespace kiln
