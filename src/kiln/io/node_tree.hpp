#pragma once

#include "kiln/io/document.hpp"

namespace kiln {

/// A node of the scene that is shown, with what it inherits.
struct PlacedNode {
    uint32_t index = 0;
    dmat4 worldFromNode = dmat4(1);
    bool animated = false;  ///< It or an ancestor is moved by an animation, or it is skinned or morphs.
    std::shared_ptr<const std::map<std::string, Field>> tags;  ///< Its own "kiln_" extras, over its ancestors'.

    std::optional<Field> tag(const std::string& key) const;
    bool tagIsTrue(const std::string& key, bool fallback) const;
    bool isStill() const { return tagIsTrue("kiln_static", !animated); }
    bool receives() const { return tagIsTrue("kiln_receive", true); }
};

/// The nodes of the default scene, or of the first, or of the whole file if it has no scene. Parents come first.
std::vector<PlacedNode> placeNodes(const GltfDocument& document);

/// An object's own tag. Extras that are not an object hold none.
std::optional<Field> ownTag(const Field& object, const std::string& key);

dmat4 composeTransform(dvec3 translation, dvec4 rotation, dvec3 scale);

}  // namespace kiln
