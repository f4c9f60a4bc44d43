#pragma once

#include "kiln/io/document.hpp"

namespace kiln {

using Tags = std::map<std::string, Field>;

/// A node of the scene that is shown, with what it inherits.
struct PlacedNode {
    uint32_t index = 0;
    uint32_t parent = kNone;  ///< Its place among the placed nodes.
    dmat4 worldFromNode = dmat4(1);
    bool animated = false;             ///< It or an ancestor is moved by an animation, or it is skinned or morphs.
    std::shared_ptr<const Tags> tags;  ///< Its own "kiln_" extras, over its ancestors'.

    std::optional<Field> tag(const std::string& key) const;
    bool tagIsTrue(const std::string& key, bool fallback) const;
    bool isStill() const { return tagIsTrue("kiln_static", !animated); }
    bool receives() const { return tagIsTrue("kiln_receive", true); }
};

/// The nodes of the default scene, or of the first, or of the whole file if it has no scene. Parents come first.
std::vector<PlacedNode> placeNodes(const GltfDocument& document);

/// From an object's extras, if they are an object, and from the document's rules.
Tags ownTags(const GltfDocument& document, const Field& object);

}  // namespace kiln
