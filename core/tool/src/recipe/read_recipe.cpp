#include <tickwork/tool/recipe.hpp>

#include <toml++/toml.h>

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include <tickwork/base/text.hpp>

#include "plan/steps.hpp"
#include "scan/glob.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::int64_t recipe_format = 1;

std::string read_text(const fs::path& file) {
    try {
        Work work;
        return std::string(to_text(read_file(file, work)));
    } catch (const FileError& error) {
        throw UsageError(error.what());
    }
}

std::string mistake_in(const BatchRequest& request) {
    try {
        validate(request);
        return {};
    } catch (const UsageError& error) {
        return error.what();
    }
}

class Reader {
public:
    Reader(const fs::path& file, const Registry& tools) : recipe_{file}, tools_(tools) {}

    [[nodiscard]] Recipe read(std::string_view text) && {
        const toml::table document = parse(text);
        const toml::node* format = document.get("format");
        if (format != nullptr && format->value_exact<std::int64_t>() != recipe_format) {
            refuse(*format, "format must be the number 1, the only format that this Tickwork reads");
        }
        const Words keys{"format", "profiles", "step"};
        for (const auto& [key, value] : document) {
            if (std::ranges::count(keys, key.str()) > 0) continue;
            refuse(key, key == "override" ? "an override must start with [[step.override]]"
                                          : unknown_name("key", key, keys));
        }
        if (format == nullptr) refuse(document, "the recipe must start with format = 1");
        if (const toml::node* profiles = document.get("profiles")) read_profiles(*profiles);

        const toml::node* list = document.get("step");
        if (list == nullptr) return std::move(recipe_);
        if (!list->is_array_of_tables()) refuse(*list, "each step must start with [[step]]");
        for (const toml::node& step : *list->as_array()) recipe_.steps.push_back(read_step(*step.as_table()));
        std::vector<BatchRequest> named = recipe_.requests();
        make_titles_distinct(named);
        for (std::size_t index = 0; index < named.size(); ++index) recipe_.steps[index].title = named[index].name;
        return std::move(recipe_);
    }

private:
    [[noreturn]] void refuse_line(std::uint32_t line, std::string_view mistake) const {
        throw UsageError(std::format("{}:{}: {}", recipe_.file.string(), std::max(line, 1U), mistake));
    }
    [[noreturn]] void refuse(const auto& part, std::string_view mistake) const {
        refuse_line(part.source().begin.line, mistake);
    }
    /// Gives a mistake that `check` throws the line of that part.
    auto at(const toml::node& part, const auto& check) const {
        try {
            return check();
        } catch (const UsageError& error) {
            refuse(part, error.what());
        }
    }

    [[nodiscard]] toml::table parse(std::string_view text) const {
        try {
            return toml::parse(text);
        } catch (const toml::parse_error& error) {
            refuse(error, error.description());
        }
    }

    [[nodiscard]] Value value_of(const toml::node& node, const Parameter& parameter) const {
        Value value;
        if (const auto* flag = node.as_boolean()) value = flag->get();
        if (const auto* whole = node.as_integer()) value = whole->get();
        if (const auto* number = node.as_floating_point()) value = number->get();
        if (const auto* text = node.as_string()) value = text->get();
        if (const auto* list = node.as_array()) {
            auto& words = value.emplace<Words>();
            for (const toml::node& word : *list) words.push_back(text_of(word, parameter.name));
        }
        if (value == Value()) refuse(node, parameter.name + " must be " + parameter.allowed());
        if (parameter.about.trailing && !node.is_array()) {
            refuse(node, parameter.name + R"( must be a list of words, such as ["cp", "{in}", "{out}"])");
        }
        if (parameter.type == Parameter::Type::path) value = path_text_of(node, parameter.name);
        const bool is_typed_text = node.is_string() && parameter.type != Parameter::Type::list;
        return at(node, [&] {
            return is_typed_text ? parameter.parse(std::get<std::string>(value)) : parameter.accept(std::move(value));
        });
    }

    [[nodiscard]] std::string text_of(const toml::node& node, const std::string& key) const {
        return std::get<std::string>(value_of(node, {.name = key}));
    }

    [[nodiscard]] Words words_of(const toml::node& node, const std::string& key) const {
        return std::get<Words>(value_of(node, {.name = key, .type = Parameter::Type::list}));
    }

    /// A recipe from Windows may separate folders with backslashes.
    [[nodiscard]] std::string path_text_of(const toml::node& node, const std::string& key) const {
        std::string text = text_of(node, key);
        // In double quotes, "art\textures" holds a tab.
        if (std::ranges::any_of(text, [](unsigned char byte) { return byte < ' '; })) {
            refuse(node, key + " holds a control character; separate folders with /");
        }
        if (recipe_.profiles.empty() && text.find(profile_mark) != std::string::npos) {
            refuse(node,
                   R"({profile} needs profiles; list them before the first step, as in profiles = ["pc", "web"])");
        }
        at(node, [&] { std::ignore = parse_path(text, {}); });
        std::ranges::replace(text, '\\', '/');
        return text;
    }

    void read_profiles(const toml::node& node) {
        recipe_.profiles = words_of(node, "profiles");
        std::set<std::string> folded;
        for (const std::string& name : recipe_.profiles) {
            const bool is_plain = !name.empty() && name.front() != '.' && name.front() != ' ' && name.back() != ' ' &&
                                  std::ranges::none_of(name, [](unsigned char byte) { return byte < ' '; }) &&
                                  name.find_first_of("/\\:,~$%{}[]*?") == std::string::npos;
            if (!is_plain) {
                refuse(node, std::format(R"('{}' can't name a folder; list plain names, as in ["pc", "web"])", name));
            }
            if (!folded.insert(fold_case(name)).second) refuse(node, "the profile '" + name + "' is there twice");
        }
    }

    [[nodiscard]] const Tool& tool_of(const toml::table& step) const {
        const toml::node* node = step.get("tool");
        if (node == nullptr) {
            for (const auto& [key, value] : step) {
                if (tools_.find(value.value_or(std::string_view())) == nullptr || key == "name") continue;
                refuse(key, unknown_name("key", key, {"tool"}));
            }
            refuse(step, "the step has no tool");
        }
        const std::string name = text_of(*node, "tool");
        const Tool* tool = tools_.find(name);
        if (tool == nullptr) refuse(*node, unknown_name("tool", name, tools_.names()));
        return *tool;
    }

    /// For a key that both a step and an override may have. `valid` has the table's other keys.
    [[nodiscard]] Value setting_of(const toml::key& key, const toml::node& node, const Tool& tool, Words valid) const {
        const std::string name(key.str());
        if (const Parameter* parameter = tool.parameter(name)) return value_of(node, *parameter);
        if ((name == "output" || name == "rename") && !tool.writes)
            refuse(key, std::format("{} writes nothing, so it takes no {}", tool.info.name, name));
        if (name == "input" || name == "output") return path_text_of(node, name);
        if (name == "include" || name == "exclude") return words_of(node, name);
        if (name == "enabled") return value_of(node, {.name = name, .type = Parameter::Type::flag});
        if (name == "rename") {
            std::string pattern = text_of(node, name);
            const std::string filled = recipe_.profiles.empty() ? pattern : replace_all(pattern, profile_mark, "p");
            at(node, [&] { check_rename(filled); });
            return pattern;
        }
        valid.insert(valid.end(), {"input", "output", "include", "exclude", "rename", "enabled"});
        for (const Parameter& known : tool.parameters) valid.push_back(known.name);
        refuse(key, unknown_name("key", name, valid));
    }

    [[nodiscard]] Words profiles_of(const toml::node& node) const {
        Words names = words_of(node, "profile");
        if (recipe_.profiles.empty()) refuse(node, "the recipe has no profiles; list them before the first step");
        if (names.empty()) refuse(node, "profile names none");
        for (const std::string& name : names) {
            if (std::ranges::count(recipe_.profiles, name) == 0)
                refuse(node, unknown_name("profile", name, recipe_.profiles));
        }
        return names;
    }

    [[nodiscard]] Override read_override(const toml::table& table, const Tool& tool) const {
        Override read{.line = table.source().begin.line};
        for (const auto& [key, node] : table) {
            if (key == "profile") {
                read.profiles = profiles_of(node);
            } else if (key == "files") {
                read.files = words_of(node, "files");
                if (read.files.empty() || std::ranges::count(read.files, "") > 0) refuse(node, "files has no glob");
                for (const std::string& text : read.files) at(node, [&] { std::ignore = Glob(text); });
            } else if (key == "tool" || key == "name") {
                refuse(key, std::format("an override can't set {}; a new step starts with [[step]]", key.str()));
            } else if (table.contains("files") && is_key_of_whole_step(key.str())) {
                refuse(key, std::format("{} is for a whole step, so an override with files can't set it", key.str()));
            } else {
                read.keys[std::string(key.str())] = setting_of(key, node, tool, {"profile", "files"});
            }
        }
        if (read.profiles.empty() && read.files.empty()) refuse(table, "an override needs a profile, files or both");
        if (read.keys.empty()) refuse(table, "the override sets nothing");
        return read;
    }

    [[nodiscard]] RecipeStep read_step(const toml::table& table) const {
        const Tool& tool = tool_of(table);
        RecipeStep step{.tool = &tool, .line = table.source().begin.line};
        for (const auto& [key, node] : table) {
            const std::string name(key.str());
            const bool is_option = tool.parameter(name) != nullptr;
            if (name == "name") {
                step.keys[name] = step.title = text_of(node, name);
            } else if (name == "override" && node.is_array_of_tables()) {
                for (const toml::node& each : *node.as_array())
                    step.overrides.push_back(read_override(*each.as_table(), tool));
            } else if (!is_option && (name == "override" || name == "profile" || name == "files")) {
                refuse(key, name == "override" ? "each override must start with [[step.override]]"
                                               : name + " belongs in an override, after [[step.override]]");
            } else if (!is_option && name == "profiles") {
                refuse(key, "profiles belongs before the first step");
            } else if (name != "tool") {
                step.keys[name] = setting_of(key, node, tool, {"name", "override"});
            }
        }
        for (const std::string& profile : recipe_.profiles.empty() ? Words{""} : recipe_.profiles) check(step, profile);
        if (step.title.empty()) {
            fs::path input = tidy(recipe_.folder() / to_string(Values(step.keys)["input"]));
            if (input.filename() == profile_mark) input = input.parent_path();
            step.title = std::format("{}: {}", tool.title(), input.filename().string());
        }
        return step;
    }

    void check(const RecipeStep& step, const std::string& profile) const {
        const BatchRequest request = recipe_.request_for(step, profile);
        // Where it doesn't run, it may lack what only another profile gives it.
        if (!request.is_enabled() && !step.overrides.empty()) return;
        const auto refuse_if_any = [&](std::uint32_t line, const std::string& mistake) {
            if (mistake.empty()) return;
            refuse_line(line, step.overrides.empty() || profile.empty() ? mistake : mistake + ", in '" + profile + "'");
        };
        if (const std::string mistake = mistake_in(request); !mistake.empty()) {
            // It is the fault of the override that first makes it so.
            BatchRequest so_far = recipe_.request_for({.tool = step.tool, .keys = step.keys}, profile);
            std::uint32_t line = step.line;
            for (const Override& each : request.overrides) {
                if (!each.files.empty() || mistake_in(so_far) == mistake) continue;
                so_far.set(each.keys);
                line = each.line;
            }
            refuse_if_any(line, mistake);
        }
        // Which overrides meet in a file is known only to a build, so each may count on one other.
        const auto places = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(request.overrides.size()));
        for (const std::uint32_t place : places) {
            const std::string mistake = mistake_in(request.with_overrides({place}));
            const auto mends_it = [&](std::uint32_t other) {
                return mistake_in(request.with_overrides({place, other})).empty();
            };
            if (!mistake.empty() && std::ranges::none_of(places, mends_it))
                refuse_if_any(request.overrides[place].line, mistake);
        }
    }

    Recipe recipe_;
    const Registry& tools_;
};

}  // namespace

Recipe parse_recipe(std::string_view text, const fs::path& file, const Registry& tools) {
    return Reader(file, tools).read(text);
}

Recipe load_recipe(const fs::path& file, const Registry& tools) { return parse_recipe(read_text(file), file, tools); }

std::vector<std::string> script_tools_in(const fs::path& file, const Registry& tools) try {
    const toml::table document = toml::parse(read_text(file));
    std::vector<std::string> names;
    const toml::array* steps = document["step"].as_array();
    for (std::size_t index = 0; steps != nullptr && index < steps->size(); ++index) {
        const auto name = document["step"][index]["tool"].value<std::string>();
        const Tool* tool = name ? tools.find(*name) : nullptr;
        if (name && (tool == nullptr || tool->info.script)) names.push_back(*name);
    }
    return names;
} catch (const std::runtime_error&) {
    return {};
}

}  // namespace tw
