// The commands whose parts this build leaves out.
#include "commands.hpp"

namespace kiln::cli {

#if !KILN_VULKAN
void run(const RenderCommand& /*command*/) {
    refuse(ErrorKind::Device,
           "render needs Vulkan, which this build of Kiln lacks: use a native build, or kiln preview");
}
#endif

#if !KILN_WINDOW
void run(const ViewCommand& /*command*/) {
    refuse(ErrorKind::Device, "view needs a window, which this build of Kiln lacks: use kiln preview");
}
#endif

}  // namespace kiln::cli
