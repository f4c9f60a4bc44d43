#include "kiln/jobs/bake_key.hpp"

#include <nlohmann/json.hpp>

#include "kiln/core/hash.hpp"
#include "kiln/core/version.hpp"
#include "kiln/io/settings_json.hpp"
#include "kiln/scene/content_hash.hpp"

namespace kiln {

BakeKey BakeKey::ofVersion() { return {hashBytes(bytesOf(std::string_view(kiln::version())))}; }

BakeKey BakeKey::of(const Scene& scene, const BakeSettings& settings) {
    return {ofVersion().version, hashBytes(bytesOf(settingsToJson(settings).dump())), hashOfScene(scene)};
}

}  // namespace kiln
