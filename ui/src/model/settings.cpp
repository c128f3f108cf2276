#include <tickwork/ui/settings.hpp>

#include <algorithm>
#include <format>
#include <stdexcept>
#include <system_error>

#include <nlohmann/json.hpp>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/platform/whole_file.hpp>

#include "model/field.hpp"

namespace tw::ui {
namespace {

using Json = nlohmann::json;

constexpr int format_version = 1;

/// JSON strings must be UTF-8 and paths need not be, so such text is stored as a list of its bytes.
Json store_text(const std::string& text) {
    Json stored = text;
    const auto dump = [&](Json::error_handler_t handler) { return stored.dump(-1, ' ', false, handler); };
    if (dump(Json::error_handler_t::ignore) == dump(Json::error_handler_t::replace)) return stored;
    return std::vector<unsigned char>(text.begin(), text.end());
}

std::string read_text(const Json& stored) {
    if (!stored.is_array()) return stored.get<std::string>();
    const auto bytes = stored.get<std::vector<unsigned char>>();
    return {bytes.begin(), bytes.end()};
}

/// Calls `field(key, member)` for each flag and `field(key, member, least, most)` for each number.
void each_plain_field(auto& settings, auto field) {
    field("scale", settings.scale, Settings::least_scale, Settings::most_scale);
    field("budget_ms", settings.budget_ms, Settings::least_budget_ms, Settings::most_budget_ms);
    field("window_width", settings.window_width, 640, 16384);
    field("window_height", settings.window_height, 400, 16384);
    field("side_share", settings.layout.side, 0, 1);
    field("bottom_share", settings.layout.bottom, 0, 1);
    field("beside_share", settings.layout.beside, 0, 1);
    field("show_job_internals", settings.layout.show_job_internals);
    field("assets_as_list", settings.layout.assets.as_list);
    field("show_folders", settings.layout.assets.show_folders);
    field("show_preview", settings.layout.assets.show_preview);
    field("thumbnail_size", settings.layout.assets.thumbnail_size, 2, 32);
    field("folders_width", settings.layout.assets.folders_width, 2, 200);
    field("preview_width", settings.layout.assets.preview_width, 2, 200);
}

/// A key that is absent or null has its default.
template <class T>
T value_of(const Json& json, const char* key, const T& fallback) {
    try {
        return json.contains(key) && !json.at(key).is_null() ? json.at(key).get<T>() : fallback;
    } catch (const Json::type_error&) {
        throw std::runtime_error(std::format("\"{}\" must be of the type {}", key, Json(fallback).type_name()));
    }
}

Settings read_settings(const Json& json) {
    Settings settings;
    const std::string theme = ascii_lower(value_of<std::string>(json, "theme", "dark"));
    if (theme != "dark" && theme != "light") throw std::runtime_error("the theme is neither dark nor light");
    settings.theme = theme == "dark" ? Theme::dark : Theme::light;
    each_plain_field(settings, [&]<class T>(const char* key, T& member, auto... range) {
        if constexpr (sizeof...(range) == 0) {
            member = value_of(json, key, member);
        } else {
            member = static_cast<T>(std::clamp<double>(value_of<double>(json, key, member), range...));
        }
    });
    settings.layout.panels_beside = value_of(json, "panels_beside", settings.layout.panels_beside);
    for (const Json& project : value_of(json, "recent_projects", Json::array_t())) {
        settings.recent_projects.push_back(read_text(project));
    }
    for (const Json& project : value_of(json, "trusted_projects", Json::array_t()))
        settings.trusted_projects.push_back(read_text(project));
    settings.layout.open_panels = value_of(json, "open_panels", settings.layout.open_panels);
    settings.python = value_of(json, "python", settings.python);
    const bool is_one_text = json.contains("text_editor") && json.at("text_editor").is_string();
    settings.text_editor = is_one_text ? words_of(json.at("text_editor").get<std::string>())
                                       : value_of(json, "text_editor", settings.text_editor);
    for (const Json& entry : value_of(json, "profiles", Json::array_t()))
        settings.profiles[read_text(entry.at("project"))] = read_text(entry.at("profile"));
    for (const auto& [tool, form] : value_of(json, "forms", Json::object_t())) {
        FormMemory& memory = settings.forms[tool];
        memory.project = read_text(form.at("project"));
        for (const auto& [name, text] : form.at("fields").get<Json::object_t>()) memory.fields[name] = read_text(text);
    }
    return settings;
}

Json read_json(const std::filesystem::path& file) {
    Work work;
    return Json::parse(read_file(file, work), nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

StoredSettings left_alone(const std::filesystem::path& file, std::string_view cause) {
    return {.problem = std::format("{}: {}. Changes to the settings will not be saved.", file.string(), cause)};
}

StoredSettings set_aside(const std::filesystem::path& file, std::string_view cause) {
    const std::filesystem::path aside = file.string() + ".damaged";
    std::error_code error;
    std::filesystem::rename(file, aside, error);
    if (error) return left_alone(file, cause);
    return {.file = file,
            .problem = std::format("The settings were damaged and are now in {}: {}", aside.string(), cause)};
}

}  // namespace

StoredSettings load_settings(const std::filesystem::path& file) {
    std::error_code error;
    if (!std::filesystem::exists(file, error) && !error) return {.file = file};
    try {
        const Json json = read_json(file);
        if (json.at("format").get<double>() > format_version) return left_alone(file, "a newer Tickwork wrote it");
        return {.values = read_settings(json), .file = file};
    } catch (const FileError& failure) {
        return left_alone(file, failure.cause());
    } catch (const std::exception& failure) {
        return set_aside(file, failure.what());
    }
}

Settings peek_settings(const std::filesystem::path& file) try {
    return read_settings(read_json(file));
} catch (const std::exception&) {
    return {};
}

void save_settings(const Settings& settings, const std::filesystem::path& file) {
    Json json = {{"format", format_version}, {"theme", settings.theme == Theme::dark ? "dark" : "light"}};
    each_plain_field(settings, [&](const char* key, auto member, auto... /*range*/) { json[key] = member; });
    if (!settings.layout.panels_beside.empty()) json["panels_beside"] = settings.layout.panels_beside;
    for (const std::string& project : settings.recent_projects) json["recent_projects"].push_back(store_text(project));
    for (const std::string& project : settings.trusted_projects)
        json["trusted_projects"].push_back(store_text(project));
    if (!settings.layout.open_panels.empty()) json["open_panels"] = settings.layout.open_panels;
    json["python"] = settings.python;
    json["text_editor"] = settings.text_editor;
    for (const auto& [project, profile] : settings.profiles)
        json["profiles"].push_back({{"project", store_text(project)}, {"profile", store_text(profile)}});
    for (const auto& [tool, memory] : settings.forms) {
        Json& form = json["forms"][tool];
        form["project"] = store_text(memory.project);
        form["fields"] = Json::object();
        for (const auto& [name, text] : memory.fields) form["fields"][name] = store_text(text);
    }
    write_whole_file(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace tw::ui
