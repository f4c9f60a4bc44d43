#include "commands.hpp"
#include "kiln/atlas/lookup.hpp"
#include "kiln/io/gltf.hpp"
#include "values.hpp"

namespace kiln::cli {

void run(const SampleCommand& command) {
    GltfContents file = readGltf(command.file, command.reading).value();
    if (!file.lighting) refuse("{} is not baked: it has no KILN_lighting", command.file.string());
    checkGroups(command.groups, file.lighting->groups);
    if (!command.groups.empty()) mixGroups(*file.lighting, command.groups);
    const ProbeGrid& grid = file.lighting->probes;
    if (command.probes && grid.empty()) refuse("{} has no probes", command.file.string());
    const std::optional<vec3> lux = command.probes
                                        ? irradiance(sampleProbes(grid, command.position), command.normal)
                                        : lookUpLightmap(file.scene, *file.lighting, command.position, command.normal);
    if (!lux) refuse("{}: no lightmapped surface faces that way", command.file.string());
    fmt::print("{:.6g} {:.6g} {:.6g}\n", lux->r, lux->g, lux->b);
}

}  // namespace kiln::cli
