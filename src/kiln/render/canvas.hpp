#pragma once

#include "kiln/gpu/uploader.hpp"
#include "kiln/render/frame.hpp"
#include "kiln/render/pipelines.hpp"

namespace kiln {

/// A colour image and a depth image to draw on.
struct Sheet {
    Sheet() = default;
    Sheet(gpu::Uploader& uploader, const Pipelines& pipelines, Target target, ivec2 size);

    gpu::DeviceImage colour, depth;
    gpu::Framebuffer framebuffer;
};

/// The images of a picture of one size.
struct Canvas {
    Canvas() = default;
    Canvas(gpu::Uploader& uploader, const Pipelines& pipelines, VkSampler sampler, ivec2 size);

    /// From `samples` to `display` and `linear`.
    void resolve(VkCommandBuffer commands, const Pipelines& pipelines, ToneMap toneMap) const;

    /// Records a copy of both pictures to a new buffer on the host, which `read` takes once that has run.
    gpu::Buffer copyOut(const gpu::Device& device, VkCommandBuffer commands) const;
    Picture read(const gpu::Buffer& copied) const;

    Sheet samples;
    Sheet mirror;  ///< Empty until there is one.
    gpu::DeviceImage display, linear;
    gpu::DescriptorSet resolving;
};

}  // namespace kiln
