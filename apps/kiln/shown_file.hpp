#pragma once

#include "commands.hpp"
#include "kiln/io/file_ledger.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/render/renderer.hpp"

namespace kiln::cli {

/// A file that is being shown. `render` and `view` both draw this, so they cannot disagree. It throws a Failure.
class ShownFile {
public:
    explicit ShownFile(const ViewOptions& options);

    /// Gives the renderer the baked light, and meters the exposure unless one was given.
    void attach(Renderer& renderer);

    /// Replaces the baked light. `lighting` must have been baked from `model`'s scene, or be null.
    void relight(Renderer& renderer, std::shared_ptr<const BakedLighting> lighting);

    /// Poses the model, and the camera too if it is one of the file's.
    void setTime(double seconds);

    Enumeration enumeration() const {
        return [this](CasterSink& sink) {
            model.enumerate(sink, frame.wind);
            if (markers == Markers::Probes) sink.instanced(ball_, balls_);
            for (size_t i = 0; markers == Markers::Reflections && i < boxes_.size(); ++i) sink.rigid(boxes_[i]);
        };
    }
    const std::shared_ptr<const BakedLighting>& lighting() const { return lighting_; }
    const Bounds<dvec3>& bounds() const { return bounds_; }

    FileLedger ledger;  ///< Lists every file that was read.
    Model model;
    Frame frame;
    std::vector<GroupWeight> groups;  ///< A weight for each of the file's light groups.
    std::optional<size_t> camera;     ///< Index of the model's camera that the frame follows, if any.
    dvec3 target = dvec3(0);          ///< What the camera was first aimed at.
    Markers markers = Markers::None;
    bool hasDefaultDaylight = false;

private:
    void chooseCamera(const ViewOptions& options);
    void markReflections();
    void listGroups(std::span<const GroupWeight> given);

    std::shared_ptr<const BakedLighting> lighting_;
    Bounds<dvec3> bounds_;
    bool autoExposure_;
    Caster ball_;
    std::vector<BatchCopy> balls_;  // One at each probe.
    std::vector<Caster> boxes_;     // Of the reflection probes.
};

/// Throws a Failure that gives the cause, and says what to install.
[[noreturn]] void refuseWithoutVulkan(const Error& cause);

}  // namespace kiln::cli
