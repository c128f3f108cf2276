#include <tickwork/tool/recipe.hpp>

#include <toml++/toml.h>

#include <algorithm>
#include <format>
#include <sstream>
#include <system_error>

#include <tickwork/platform/user.hpp>
#include <tickwork/platform/whole_file.hpp>

#include "plan/steps.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t recipe_format = 1;

std::string read_text(const fs::path& file) {
    try {
        Work work;
        return std::string(to_text(read_file(file, work)));
    } catch (const FileError& error) {
        throw UsageError(error.what());
    }
}

fs::path folder_of(const fs::path& file) { return fs::absolute(file).lexically_normal().parent_path(); }

class Reader {
public:
    Reader(const fs::path& file, const Registry& tools) : file_(file), folder_(folder_of(file)), tools_(tools) {}

    [[nodiscard]] std::vector<BatchRequest> read(std::string_view text) const {
        const toml::table document = parse(text);
        const toml::node* format = document.get("format");
        if (format != nullptr && format->value_exact<std::int64_t>() != recipe_format) {
            refuse(format->source(), "format must be the number 1, the only format that this Tickwork reads");
        }
        for (const auto& [key, value] : document) {
            if (key != "format" && key != "step") refuse(key.source(), unknown_name("key", key, {"format", "step"}));
        }
        if (format == nullptr) refuse(document.source(), "the recipe must start with format = 1");

        std::vector<BatchRequest> steps;
        const toml::node* list = document.get("step");
        if (list == nullptr) return steps;
        if (!list->is_array_of_tables()) refuse(list->source(), "each step must start with [[step]]");
        for (const toml::node& step : *list->as_array()) steps.push_back(read_step(*step.as_table()));
        make_titles_distinct(steps);
        return steps;
    }

private:
    [[noreturn]] void refuse(const toml::source_region& place, std::string_view mistake) const {
        throw UsageError(std::format("{}:{}: {}", file_.string(), std::max(place.begin.line, 1U), mistake));
    }

    [[nodiscard]] toml::table parse(std::string_view text) const {
        try {
            return toml::parse(text);
        } catch (const toml::parse_error& error) {
            refuse(error.source(), error.description());
        }
    }

    [[nodiscard]] Value value_of(const toml::node& node, const Parameter& parameter) const {
        Value value;
        if (const auto* flag = node.as_boolean()) value = flag->get();
        if (const auto* whole = node.as_integer()) value = whole->get();
        if (const auto* number = node.as_floating_point()) value = number->get();
        if (const auto* text = node.as_string()) value = text->get();
        if (const auto* list = node.as_array()) {
            auto& words = value.emplace<std::vector<std::string>>();
            for (const toml::node& word : *list) words.push_back(text_of(word, parameter.name));
        }
        if (value == Value()) refuse(node.source(), parameter.name + " must be " + parameter.allowed());
        if (parameter.about.trailing && !node.is_array()) {
            refuse(node.source(), parameter.name + R"( must be a list of words, such as ["cp", "{in}", "{out}"])");
        }
        if (parameter.type == Parameter::Type::path) value = path_text_of(node, parameter.name);
        try {
            const bool is_typed_text = node.is_string() && parameter.type != Parameter::Type::list;
            return is_typed_text ? parameter.parse(std::get<std::string>(value)) : parameter.accept(std::move(value));
        } catch (const UsageError& error) {
            refuse(node.source(), error.what());
        }
    }

    [[nodiscard]] std::string text_of(const toml::node& node, const std::string& key) const {
        return std::get<std::string>(value_of(node, {.name = key}));
    }

    [[nodiscard]] std::vector<std::string> globs_of(const toml::node& node, const std::string& key) const {
        return std::get<std::vector<std::string>>(value_of(node, {.name = key, .type = Parameter::Type::list}));
    }

    /// A recipe from Windows may separate folders with backslashes.
    [[nodiscard]] std::string path_text_of(const toml::node& node, const std::string& key) const {
        std::string text = text_of(node, key);
        // In double quotes, "art\textures" holds a tab.
        if (std::ranges::any_of(text, [](unsigned char byte) { return byte < ' '; })) {
            refuse(node.source(), key + " holds a control character; separate folders with /");
        }
        try {
            std::ignore = parse_path(text, {});
        } catch (const UsageError& error) {
            refuse(node.source(), error.what());
        }
        std::ranges::replace(text, '\\', '/');
        return text;
    }

    [[nodiscard]] fs::path path_of(const toml::node& node, const std::string& key) const {
        const std::string text = path_text_of(node, key);
        return text.empty() ? fs::path() : tidy(folder_ / parse_path(text, user_folders().home));
    }

    [[nodiscard]] const Tool& tool_of(const toml::table& step) const {
        const toml::node* node = step.get("tool");
        if (node == nullptr) {
            for (const auto& [key, value] : step) {
                if (tools_.find(value.value_or(std::string_view())) == nullptr || key == "name") continue;
                refuse(key.source(), unknown_name("key", key, {"tool"}));
            }
            refuse(step.source(), "the step has no tool");
        }
        const std::string name = text_of(*node, "tool");
        const Tool* tool = tools_.find(name);
        if (tool == nullptr) refuse(node->source(), unknown_name("tool", name, tools_.names()));
        return *tool;
    }

    [[nodiscard]] BatchRequest read_step(const toml::table& step) const {
        const Tool& tool = tool_of(step);
        BatchRequest request{.tool = &tool, .working_folder = folder_};
        for (const auto& [key, node] : step) {
            const std::string name(key.str());
            if (name == "name") {
                request.name = text_of(node, name);
            } else if (name == "input") {
                request.input = path_of(node, name);
            } else if (name == "output") {
                if (!tool.writes) refuse(key.source(), tool.info.name + " writes nothing, so it takes no output");
                request.output = path_of(node, name);
            } else if (name == "include" || name == "exclude") {
                (name == "include" ? request.include : request.exclude) = globs_of(node, name);
            } else if (const Parameter* parameter = tool.parameter(name)) {
                request.values[name] = value_of(node, *parameter);
            } else if (name != "tool") {
                std::vector<std::string> valid{"name", "input", "output", "include", "exclude"};
                for (const Parameter& known : tool.parameters) valid.push_back(known.name);
                refuse(key.source(), unknown_name("key", name, valid));
            }
        }
        try {
            validate(request);
        } catch (const UsageError& error) {
            refuse(step.source(), error.what());
        }
        if (request.name.empty()) request.name = std::format("{}: {}", tool.title(), request.input.filename().string());
        return request;
    }

    const fs::path& file_;
    fs::path folder_;
    const Registry& tools_;
};

std::string toml_text(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        const toml::value<std::string> node(*text);
        std::ostringstream quoted;
        quoted << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
        return quoted.str();
    }
    const auto* words = std::get_if<std::vector<std::string>>(&value);
    if (words == nullptr) return to_string(value);
    std::string list;
    for (const std::string& word : *words) list += (list.empty() ? "" : ", ") + toml_text(word);
    return "[" + list + "]";
}

std::string step_text(const BatchRequest& request, const fs::path& folder, std::string_view line_end) {
    std::string text = std::format("{0}[[step]]{0}", line_end);
    const auto add = [&](std::string_view key, const Value& value) {
        text += std::format("{} = {}{}", key, toml_text(value), line_end);
    };
    const auto relative = [&](const fs::path& path) {
        return path_text(fs::absolute(path).lexically_normal().lexically_proximate(folder));
    };
    if (!request.name.empty()) add("name", request.name);
    add("tool", request.tool->info.name);
    add("input", relative(request.input));
    if (request.tool->writes) add("output", relative(request.output));
    if (!request.include.empty()) add("include", request.include);
    if (!request.exclude.empty()) add("exclude", request.exclude);
    const std::vector<Value> values = complete(request.tool->parameters, request.values);
    for (std::size_t index = 0; index < values.size(); ++index) {
        const Parameter& parameter = request.tool->parameters[index];
        if (values[index] != parameter.fallback) add(parameter.name, values[index]);
    }
    return text;
}

}  // namespace

std::vector<BatchRequest> load_recipe(const fs::path& file, const Registry& tools) {
    return Reader(file, tools).read(read_text(file));
}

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

void append_step(const fs::path& file, const BatchRequest& request, const Registry& tools) {
    validate(request);
    std::error_code unknown;
    std::string text = fs::status(file, unknown).type() == fs::file_type::not_found ? "" : read_text(file);
    if (text.empty()) text = std::format("format = {}\n", recipe_format);
    const std::string_view line_end = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    if (!text.ends_with('\n')) text += line_end;
    text += step_text(request, folder_of(file), line_end);
    std::ignore = Reader(file, tools).read(text);
    write_whole_file(file, text);
}

}  // namespace tw
