// The one description of BakeSettings. Flags, help, the man page, completions, settings files, the C API's named
// settings, the stored JSON, range checks and a rebake's comparison are all made from it.
#pragma once

#include <span>
#include <vector>

#include "kiln/baked/settings.hpp"

namespace kiln {

struct Setting {
    enum class Type { Switch, Whole, Number, Choice };

    /// What a rebake cannot reuse once the setting has changed.
    enum class Affects { Layout, Light, Probes, Nothing };

    /// Reads and writes a member of BakeSettings as a number. A switch is 0 or 1, and a choice is its index.
    struct Member {
        Type type;
        std::vector<const char*> choices;
        std::optional<double> (*get)(BakeSettings);  ///< Empty if the setting is unset.
        void (*set)(BakeSettings&, double);
    };

    const char* flag;       ///< Without the leading dashes. In camel case, it is the key in a baked file.
    const char* valueName;  ///< For help. Null for a switch or a choice.
    const char* group;      ///< Its heading in help.
    Affects affects;
    Member member;
    double least, most;  ///< The valid range.
    const char* help;

    /// Sets the member from text that a user typed. Throws a Failure that says what was expected.
    void parse(std::string_view text, BakeSettings& settings) const;
};

std::span<const Setting> settingTable();

/// Whether all the settings that affect that part of a bake are equal.
bool haveSame(Setting::Affects part, const BakeSettings& a, const BakeSettings& b);

}  // namespace kiln
