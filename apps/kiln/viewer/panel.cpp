#include "panel.hpp"

#include <imgui.h>

#include "../terminal.hpp"

namespace kiln::cli {
namespace {

constexpr std::array kViews{"1 scene", "2 light", "3 texels", "4 charts", "5 cascades", "6 probes", "7 reflections"};

// The azimuth and elevation, in degrees, that the light comes from.
vec2 anglesOf(vec3 direction) {
    return glm::degrees(vec2(std::atan2(-direction.x, -direction.z), std::asin(std::clamp(-direction.y, -1.0f, 1.0f))));
}

vec3 directionOf(vec2 degrees) {
    const vec2 a = glm::radians(vec2(degrees.x, std::clamp(degrees.y, -89.9f, 89.9f)));
    return -vec3(std::sin(a.x) * std::cos(a.y), std::sin(a.y), std::cos(a.x) * std::cos(a.y));
}

}  // namespace

void Panel::run(const Input& input, double seconds) {
    handleKeys(input, seconds);
    if (playing_) shown_.setTime(shown_.frame.wind.timeSeconds + seconds);
    if (visible_) {
        ImGui::SetNextWindowPos({10, 10}, ImGuiCond_FirstUseEver);
        if (ImGui::Begin("Kiln (Tab hides)", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
            drawView();
            drawLight();
            drawGroups();
            drawBake();
        }
        ImGui::End();
    }
    if (std::exchange(lightMoved_, false) && (shown_.lighting() || liveBake_.isBaking())) liveBake_.restart();
}

void Panel::handleKeys(const Input& input, double seconds) {
    visible_ ^= input.pressed[GLFW_KEY_TAB];
    playing_ ^= input.pressed[GLFW_KEY_SPACE];
    navigation_.flies ^= input.pressed[GLFW_KEY_F];
    for (size_t view = 0; view < kViews.size(); ++view) {
        if (input.pressed[GLFW_KEY_1 + view]) show(view);
    }
    if (input.pressed[GLFW_KEY_B]) liveBake_.restart();
    if (input.pressed[GLFW_KEY_ENTER]) liveBake_.save();

    const auto down = input.held | input.pressed;
    const vec2 arrows(down[GLFW_KEY_RIGHT] - down[GLFW_KEY_LEFT], down[GLFW_KEY_UP] - down[GLFW_KEY_DOWN]);
    if (arrows == vec2(0) || shown_.model.scene.lights.empty()) return;
    Light& light = shown_.model.scene.lights.at(light_);
    if (light.type == LightType::Sun) {
        light.direction = directionOf(anglesOf(light.direction) + arrows * float(45 * seconds));
    } else {
        light.position += dvec3(arrows.x, 0, -arrows.y) * (0.5 * navigation_.metresPerSecond * seconds);
    }
    lightMoved_ = true;
}

void Panel::show(size_t view) { std::tie(shown_.frame.shading, shown_.markers) = viewOfNumber(view); }

void Panel::drawView() {
    int view = 0;
    while (viewOfNumber(size_t(view)) != std::pair(shown_.frame.shading, shown_.markers)) ++view;
    if (ImGui::Combo("View", &view, kViews.data(), kViews.size())) show(view);
    if (float stops = std::log2(shown_.frame.exposure);
        ImGui::DragFloat("Exposure", &stops, 0.02f, -30, 30, "%.1f stops"))
        shown_.frame.exposure = std::exp2(stops);
    ImGui::Checkbox("Fly (F)", &navigation_.flies);
    ImGui::SameLine();
    ImGui::Checkbox("Play (Space)", &playing_);
    ImGui::SameLine();
    ImGui::Text("%.0f fps", double(ImGui::GetIO().Framerate));
}

void Panel::drawLight() {
    std::vector<Light>& lights = shown_.model.scene.lights;
    if (lights.empty()) return;
    ImGui::Separator();
    if (lights.size() > 1)
        ImGui::SliderInt("Light", &light_, 0, int(lights.size()) - 1, "%d", ImGuiSliderFlags_AlwaysClamp);
    Light& light = lights.at(light_);
    ImGui::Text("%s (arrow keys move it)", printable(light.name).c_str());
    if (light.type != LightType::Sun)
        lightMoved_ |= ImGui::DragScalarN("Position", ImGuiDataType_Double, &light.position.x, 3,
                                          float(navigation_.metresPerSecond / 100), nullptr, nullptr, "%.2f");
    if (vec2 angles = anglesOf(light.direction);
        light.type != LightType::Point && ImGui::DragFloat2("From", &angles.x, 0.5f, 0, 0, "%.0f deg")) {
        light.direction = directionOf(angles);
        lightMoved_ = true;
    }
}

void Panel::drawGroups() {
    if (!shown_.groups.empty()) ImGui::Separator();
    for (GroupWeight& group : shown_.groups) {
        ImGui::PushID(&group);
        ImGui::DragFloat3("##weight", &group.weight.x, 0.01f, 0, 100, "%.2f");
        ImGui::SameLine();
        ImGui::TextUnformatted(printable(group.name).c_str());
        ImGui::PopID();
    }
}

void Panel::drawBake() {
    constexpr auto kQualities = namesOf(Quality());
    ImGui::Separator();
    if (int quality = int(liveBake_.settings.quality);
        ImGui::Combo("Quality", &quality, kQualities.data(), kQualities.size()))
        liveBake_.settings.quality = Quality(quality);
    if (ImGui::Button("Bake (B)")) liveBake_.restart();
    ImGui::SameLine();
    if (liveBake_.isBaking() && ImGui::Button("Cancel")) liveBake_.cancel();
    if (liveBake_.canSave() && ImGui::Button("Save (Enter)")) liveBake_.save();
    liveBake_.isBaking() ? ImGui::ProgressBar(float(liveBake_.fraction())) : ImGui::NewLine();
    ImGui::PushTextWrapPos(300);
    ImGui::TextUnformatted(printable(liveBake_.status()).c_str());
    ImGui::PopTextWrapPos();
}

}  // namespace kiln::cli
