// The front door of the baker. The program, the window and the C API all bake through this.
#pragma once

#include "kiln/bake/bake.hpp"
#include "kiln/bake/plan.hpp"
#include "kiln/io/gltf.hpp"

namespace kiln {

namespace gpu {
struct HostDevice;
}

struct Job;
enum class JobStep;

struct DeviceChoice {
    enum class Kind {
        Auto,  ///< A real GPU, if it is the faster and the scene fits on it, and else the CPU.
        Cpu,
        Gpu,  ///< Also takes a software driver.
    };
    Kind kind = Kind::Auto;
    std::optional<size_t> index;  ///< Among gpu::listDevices().
};

/// What to bake with. For one device and traversal, none of it changes the result.
struct MachineOptions {
    DeviceChoice device;
    const gpu::HostDevice* hostDevice = nullptr;  ///< If set, the only GPU to consider.
    Traversal traversal = Traversal::Auto;
    int threads = 0;                      ///< 0 is one for each core.
    std::optional<uint64_t> memoryBytes;  ///< A cap, on the host and on the device alike.
    std::filesystem::path spillFolder;    ///< For what does not fit under the cap. Empty is the temporary folder.
    bool capsProcess = false;             ///< The cap also covers what the process already holds.
    bool exportsFiles = false;            ///< Leaves room under the cap for exportLighting.
};

/// Earlier work that a bake may start from.
struct Reuse {
    std::filesystem::path checkpoint;       ///< Light is saved there as it is traced, and taken from there if it is.
    const GltfContents* earlier = nullptr;  ///< A baked file. Only what has changed since is baked.
};

struct BakeOutcome {
    BakedLighting lighting;
    std::string device;
    GatherStatistics gathering;
    uint64_t resumedRays = 0;               ///< That the checkpoint spared.
    double keptTexels = 0, keptProbes = 0;  ///< The fractions that have the earlier bake's light.
};

struct MemoryNeeds {
    uint64_t bytes = 0;       ///< On the host, with no cap.
    uint64_t leastBytes = 0;  ///< The smallest cap that both the host and the device can keep to.
};

/// Chooses the device for the first scene that it is given, and keeps it. If a GPU fails, the bake finishes on the CPU.
/// For one thread at a time.
class BakeSession {
public:
    /// Starts the GPU in the background, which takes about as long as reading a scene. `progress` must outlive this.
    BakeSession(const MachineOptions& machine, Progress& progress);
    ~BakeSession();

    /// A checkpoint stays locked until this is destroyed, so another bake with the same one waits.
    Result<BakeOutcome> bake(const Scene& scene, const BakeSettings& settings, const Reuse& reuse = {},
                             const PictureListener& onPicture = {});

    /// Deletes the checkpoint. Call it once the result is saved.
    void discardCheckpoint();

    /// The chosen device, for planBake or a ProgressiveBake.
    Result<Gatherer*> gathererFor(const Scene& scene, const BakeSettings& settings);

    /// An estimate.
    Result<MemoryNeeds> memoryNeeds(const Scene& scene, const BakeSettings& settings);

    /// Frees the device's memory, which takes a while on a GPU. It may run beside other work, but no call may follow it
    /// except discardCheckpoint.
    void closeDevice();

    /// For the program's steps of a bake on many machines. The lighting is empty until the last.
    Result<BakeOutcome> runJobStep(const Job& job, JobStep step, uint32_t shard);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace kiln
