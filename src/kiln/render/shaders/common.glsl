// The buffers that every shader of the scene's passes may read.
#extension GL_EXT_scalar_block_layout : require

#include "kiln/render/records.h"

layout(scalar, push_constant) uniform DrawBlock { DrawConstants draw; };
layout(scalar, binding = kSlotInstances) readonly buffer InstanceBlock { InstanceRecord instanceRecords[]; };
layout(scalar, binding = kSlotViews) readonly buffer ViewBlock { ViewRecord views[]; };
layout(scalar, binding = kSlotMaterials) readonly buffer MaterialBlock { MaterialRecord materialRecords[]; };
layout(scalar, binding = kSlotFrame) readonly buffer FrameBlock { FrameRecord frame; };

#define view views[draw.view]
#define drawMaterial materialRecords[draw.material]

// Applies the exposure, and clamps to a half float's range.
vec3 exposed(vec3 nits) { return clamp(nits * view.exposure, 0.0f, 60000.0f); }
