// The GLB container, accessors, compression and the rest of a glTF file, read and then written back.
#include "target.hpp"

void kiln::fuzz::exercise(ByteSpan input) {
    const GltfDocument document = parse(input);
    (void)attempt([&] { drawInputOf(document).model.pose(0.5); });
    expectToReadBack(withLighting(bakeInputOf(document, {}), {}));
}
