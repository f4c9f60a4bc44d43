#include "kiln/scene/caster_sink.hpp"

namespace kiln {

void CasterSink::deformed(const Caster& caster, const Pose& /*pose*/) { rigid(caster); }

void CasterSink::instanced(const Caster& batch, std::span<const BatchCopy> copies) {
    for (uint32_t i = 0; i < copies.size(); ++i) {
        Caster one = batch;
        one.id.part += i;
        one.worldFromMesh = batch.worldFromMesh * dmat4(copies[i].batchFromMesh);
        if (copies[i].tint != vec4(1)) {
            Material tinted = batch.material ? *batch.material : Material{};
            tinted.baseColour *= copies[i].tint;
            one.material = std::make_shared<const Material>(std::move(tinted));
        }
        rigid(one);
    }
}

void CasterSink::windBent(const Caster& batch, std::span<const BatchCopy> copies, const Wind& /*wind*/) {
    instanced(batch, copies);
}

}  // namespace kiln
