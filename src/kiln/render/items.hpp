#pragma once

#include "kiln/baked/light_groups.hpp"
#include "kiln/render/baked_textures.hpp"
#include "kiln/render/materials.hpp"

namespace kiln {

/// One placed mesh of this frame.
struct Item {
    Bounds<vec3> bounds;
    const Mesh* source = nullptr;
    const GpuMesh* mesh = nullptr;
    const GpuMaterial* material = nullptr;
    uint32_t firstIndex = 0;  ///< Among the baked textures' indices if it is lightmapped, and else the geometry's.
    uint64_t look = 0;        ///< A hash of its mesh, material, place and tint.
    bool lightmapped = false;
    bool still = true, casts = true, drawn = true;
    bool mirrored = false;  ///< By its transform, so that its front faces wind the other way.
};

/// The renderer's sink. What it lists in one enumeration serves every pass of the frame.
class Items : public CasterSink {
public:
    Items(Geometry& geometry, Materials& materials, const BakedTextures& baked)
        : geometry_(geometry), materials_(materials), baked_(baked) {}

    /// Positions will be measured from `origin`.
    void begin(dvec3 origin, std::span<const GroupWeight> groups);

    void rigid(const Caster& caster) override;
    void deformed(const Caster& caster, const Pose& pose) override;
    void instanced(const Caster& batch, std::span<const BatchCopy> copies) override;
    void windBent(const Caster& batch, std::span<const BatchCopy> copies, const Wind& wind) override;

    /// What has no triangles, or a place that is not finite, is left out.
    std::vector<Item> all;
    std::vector<kernel::InstanceRecord> records;  ///< For each.
    std::vector<vec4> poses;

    Bounds<vec3> bounds, stillBounds;
    uint64_t stillLook = 0;  ///< Changes when anything still does, and not with the order of arrival.

private:
    void add(const Caster& caster, const BatchCopy& copy, uint32_t number, const Pose* pose, const Wind* wind);
    Bounds<vec3> applyPose(const Item& item, const Pose& pose, kernel::InstanceRecord& record);

    Geometry& geometry_;
    Materials& materials_;
    const BakedTextures& baked_;
    dvec3 origin_ = dvec3(0);
    std::span<const GroupWeight> groups_;
};

}  // namespace kiln
