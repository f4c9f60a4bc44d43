#pragma once

#include "kiln/bake/groundwork.hpp"
#include "kiln/rebake/edit.hpp"

namespace kiln {

/// Loads the scene, and gives `work` an atlas in which what is unchanged has its old texels. Returns for each chart
/// whether it does. Returns nothing if none does, as when there is no room for the rest and the atlas is a fresh one.
std::optional<std::vector<bool>> loadAndKeepPlaces(Groundwork& work, const EarlierBake& earlier, const Edit& edit,
                                                   TextureCache& textures);

}  // namespace kiln
