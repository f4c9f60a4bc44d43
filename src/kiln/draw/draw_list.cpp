#include "kiln/draw/draw_list.hpp"

namespace kiln {
namespace {

template <class T>
size_t keep(std::vector<T>& all, std::span<const T> more) {
    all.insert(all.end(), more.begin(), more.end());
    return more.size();
}

template <class T>
std::span<const T> take(std::span<const T>& rest, size_t count) {
    const std::span<const T> taken = rest.first(count);
    rest = rest.subspan(count);
    return taken;
}

}  // namespace

void DrawList::rigid(const Caster& caster) { draws_.push_back({Kind::Rigid, caster}); }

void DrawList::deformed(const Caster& caster, const Pose& pose) {
    draws_.push_back({Kind::Deformed, caster, 0, keep(joints_, pose.jointPalette), keep(weights_, pose.morphWeights)});
}

void DrawList::instanced(const Caster& batch, std::span<const BatchCopy> copies) {
    draws_.push_back({Kind::Instanced, batch, keep(copies_, copies)});
}

void DrawList::windBent(const Caster& batch, std::span<const BatchCopy> copies, const Wind& wind) {
    draws_.push_back({Kind::WindBent, batch, keep(copies_, copies), 0, 0, wind});
}

void DrawList::replay(CasterSink& sink) const {
    std::span<const BatchCopy> copies = copies_;
    std::span<const mat4> joints = joints_;
    std::span<const float> weights = weights_;
    for (const Draw& draw : draws_) {
        switch (draw.kind) {
            case Kind::Rigid: sink.rigid(draw.caster); break;
            case Kind::Deformed:
                sink.deformed(draw.caster, {take(joints, draw.joints), take(weights, draw.weights)});
                break;
            case Kind::Instanced: sink.instanced(draw.caster, take(copies, draw.copies)); break;
            case Kind::WindBent: sink.windBent(draw.caster, take(copies, draw.copies), draw.wind); break;
        }
    }
}

void DrawList::clear() {
    draws_.clear();
    copies_.clear();
    joints_.clear();
    weights_.clear();
}

}  // namespace kiln
