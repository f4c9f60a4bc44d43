#include "overlay.hpp"

#include <imgui.h>

namespace kiln::cli {
namespace {

constexpr uint32_t kVertex[] =
#include "overlay.vert.inc"
    ;
constexpr uint32_t kFragment[] =
#include "overlay.frag.inc"
    ;

static_assert(sizeof(ImDrawVert) == 20 && sizeof(ImDrawIdx) == 2);

std::span<ImDrawList*> drawLists() {
    return {ImGui::GetDrawData()->CmdLists, size_t(ImGui::GetDrawData()->CmdListsCount)};
}

}  // namespace

Overlay::Overlay(const gpu::Device& device, const gpu::RenderPass& pass)
    : device_(device),
      setLayout_(device, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}),
      layout_(device, {&setLayout_}, sizeof(vec2)),
      pipeline_(pass.makePipeline(layout_, {kVertex, kFragment, gpu::Blend::Over, false, false})),
      sampler_(gpu::makeClampedSampler(device)),
      uploader_(device, Presenter::kFramesInFlight),
      vertices_(uploader_, "panel"),
      indices_(uploader_, "panel") {
    for (gpu::DescriptorSet& set : sets_) set = {device, setLayout_};
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().Fonts->Build();
}

Overlay::~Overlay() { ImGui::DestroyContext(); }

bool Overlay::beginFrame(const Input& input, ivec2 size, float seconds) {
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {float(size.x), float(size.y)};
    io.DeltaTime = std::max(seconds, 1e-4f);
    io.MousePos = {input.cursor.x, input.cursor.y};
    io.MouseWheel = input.scrolled;
    for (size_t button = 0; button < input.buttons.size(); ++button) io.MouseDown[button] = input.buttons[button];
    ImGui::NewFrame();
    return io.WantCaptureMouse;
}

void Overlay::prepare(VkCommandBuffer commands) {
    ImGui::Render();
    uploader_.beginFrame(commands);
    if (!font_) {
        unsigned char* texels = nullptr;
        ivec2 size;
        ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&texels, &size.x, &size.y);
        font_ = uploader_.makeImage({VK_FORMAT_R8_UNORM, size}, "font");
        uploader_.write(font_, 0, {texels, size_t(size.x) * size_t(size.y)});
    }
    vertices_.clear();
    indices_.clear();
    for (const ImDrawList* list : drawLists()) {
        vertices_.append(std::span(list->VtxBuffer.begin(), list->VtxBuffer.end()));
        indices_.append(std::span(list->IdxBuffer.begin(), list->IdxBuffer.end()));
    }
    sets_.at(uploader_.slot()).setBuffer(0, vertices_.buffer());
    sets_.at(uploader_.slot()).setSampled(1, font_.view(), sampler_.get());
    device_.fullBarrier(commands);
}

void Overlay::draw(VkCommandBuffer commands) const {
    const gpu::Api& vk = device_.vk();
    const vec2 size(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y);
    vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_.get());
    vk.vkCmdBindIndexBuffer(commands, indices_.buffer().handle(), 0, VK_INDEX_TYPE_UINT16);
    layout_.bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, 0, sets_.at(uploader_.slot()));
    layout_.push(commands, bytesOfOne(size));
    int firstVertex = 0, firstIndex = 0;
    for (const ImDrawList* list : drawLists()) {
        for (const ImDrawCmd& part : list->CmdBuffer) {
            const vec2 low = glm::clamp({part.ClipRect.x, part.ClipRect.y}, vec2(0), size),
                       high = glm::clamp({part.ClipRect.z, part.ClipRect.w}, low, size);
            const VkRect2D scissor{{int(low.x), int(low.y)}, {uint32_t(high.x - low.x), uint32_t(high.y - low.y)}};
            vk.vkCmdSetScissor(commands, 0, 1, &scissor);
            vk.vkCmdDrawIndexed(commands, part.ElemCount, 1, firstIndex + part.IdxOffset, firstVertex, 0);
        }
        firstVertex += list->VtxBuffer.Size;
        firstIndex += list->IdxBuffer.Size;
    }
}

}  // namespace kiln::cli
