#include "bake_flags.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "kiln/core/file.hpp"
#include "kiln/core/spelling.hpp"
#include "kiln/platform/platform.hpp"
#include "values.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

// Returns the value as it would be typed after the flag. An array's elements are joined with commas.
std::string toFlagText(const toml::node& value) {
    if (value.is_string()) return value.value_or(std::string());
    if (value.is_boolean()) return value.value_or(false) ? "true" : "false";
    if (value.is_number()) return fmt::format("{}", value.value_or(0.0));
    if (!value.is_array()) refuse("expected text, a number, true or false");
    std::vector<std::string> parts;
    for (const toml::node& part : *value.as_array()) parts.push_back(toFlagText(part));
    return fmt::format("{}", fmt::join(parts, ","));
}

void addRules(const toml::node& tables, std::vector<TagRule>& rules) {
    if (!tables.is_array_of_tables()) refuse("expected [[tags]] tables");
    for (const toml::node& entry : *tables.as_array()) {
        const toml::table& table = *entry.as_table();
        if (!table["match"].is_string())
            refuse("the table on line {} needs a match, such as \"Tree*\"", table.source().begin.line);
        for (const auto& [key, value] : table) {
            if (key == "match") continue;
            TagRule rule{table["match"].value_or(std::string()), lowerCase(key.str()), toFlagText(value)};
            validate(rule).value();
            if (value.is_boolean()) rule.value = value.value_or(false);
            if (value.is_number()) rule.value = value.value_or(0.0);
            rules.push_back(std::move(rule));
        }
    }
}

// --size and --texels-per-metre both set the density, so either on the command line overrides both in the file.
bool isOverridden(const std::string& name, const std::set<std::string>& given) {
    const bool isDensity = name == "size" || name == "texels-per-metre";
    return isDensity ? given.contains("size") || given.contains("texels-per-metre") : given.contains(name);
}

void applyFlag(const std::string& name, const toml::node& value, const std::set<std::string>& given,
               BakeCommand& command) {
    const auto flag = std::ranges::find_if(bakeFlags(), [&](const BakeFlag& f) { return name == f.name; });
    if (flag == bakeFlags().end()) {
        std::vector<std::string> known{"tags"};
        for (const BakeFlag& each : bakeFlags()) known.emplace_back(each.name);
        refuse("there is no such setting; the nearest is '{}'", nearestName(name, known));
    }
    if (isOverridden(name, given)) return;
    if (!flag->repeats || !value.is_array()) return flag->apply(command, toFlagText(value));
    for (const toml::node& each : *value.as_array()) flag->apply(command, toFlagText(each));
}

toml::table parseFile(const fs::path& path) {
    const Bytes bytes = readFile(path).value();
    try {
        return toml::parse(textOf(bytes));
    } catch (const toml::parse_error& problem) {
        refuse("{}, line {}: {}", path.string(), problem.source().begin.line, problem.description());
    }
}

}  // namespace

void applySettingsFile(const fs::path& path, const std::set<std::string>& given, BakeCommand& command) {
    const toml::table settings = parseFile(path);
    for (const auto& entry : settings) {
        std::string name = lowerCase(entry.first.str());
        std::replace(name.begin(), name.end(), '_', '-');
        const toml::node& value = entry.second;
        const Status applied = attempt(
            [&] { name == "tags" ? addRules(value, command.reading.tags) : applyFlag(name, value, given, command); });
        if (!applied)
            refuse("{}, line {}: {}: {}", path.string(), value.source().begin.line, entry.first.str(),
                   applied.error().message);
    }
    command.settingsFile = path;
    fs::path* skyFile = std::get_if<fs::path>(&command.sky.source);
    for (fs::path* file : {&command.from, &command.output, &command.exportFolder, &command.report, &command.draft,
                           &command.reading.confineTo, skyFile}) {
        if (!file || file->empty()) continue;
        std::string name = file->string();
        std::replace(name.begin(), name.end(), '\\', '/');
        *file = path.parent_path() / platform::typedPath(name);
    }
}

}  // namespace kiln::cli
