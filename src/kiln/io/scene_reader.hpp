#pragma once

#include "kiln/io/document.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// The scene that is shown. An instance's object is its node. Its part is its primitive, plus the mesh's count of
/// primitives for each GPU instance before it.
Scene readScene(const GltfDocument& document);

/// The primitive that an instance of readScene's was made from.
Field primitiveOf(const GltfDocument& document, InstanceId id);

}  // namespace kiln
