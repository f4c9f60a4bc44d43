#pragma once

#include "navigation.hpp"
#include "studio.hpp"

namespace kiln::cli {

/// The window's controls, and their keys.
class Panel {
public:
    Panel(Stage& stage, Studio& studio, Navigation& navigation, bool shown)
        : stage_(stage),
          studio_(studio),
          navigation_(navigation),
          shown_(shown),
          plays_(!stage.model.scene.fires.empty()) {}

    /// Between ImGui's NewFrame and Render.
    void run(const Input& input, double seconds);

private:
    void takeKeys(const Input& input, double seconds);
    void show(size_t view);
    void drawView();
    void drawLight();
    void drawGroups();
    void drawBake();

    Stage& stage_;
    Studio& studio_;
    Navigation& navigation_;
    bool shown_;
    bool plays_;
    int light_ = 0;
    bool lightMoved_ = false;
};

}  // namespace kiln::cli
