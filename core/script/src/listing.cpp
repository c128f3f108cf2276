#include "listing.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include <tickwork/platform/whole_file.hpp>
#include <tickwork/tool/with_work.hpp>

#include "perform.hpp"
#include "pool.hpp"

// A listing is made from a list of messages, which is also how the cache keeps it. The first names the format.

namespace tw::script {
namespace {

namespace fs = std::filesystem;

constexpr const char* cache_format = "tickwork listing 1";
constexpr std::size_t most_entries = 500;
constexpr std::size_t most_files = 10'000;

/// A folder goes by the names in it.
Digest digest_of_file(const Name& file, Work& work) try {
    if (status_of(file).kind != FileKind::folder) return Folder({}).content(file, {}, work).digest;
    Message names;
    list_folder(path_of(file), [&](std::string_view leaf, FileKind /*kind*/) {
        if (!leaf.starts_with('.')) names.emplace_back(leaf);
    });
    std::ranges::sort(names);
    return digest_of(to_bytes(pack(names)));
} catch (const FileError&) {
    return {};
}

const fs::path& home_of(const ScriptPlace& place) { return place.project.empty() ? place.root : place.project; }

fs::path cache_file(const ScriptPlace& place, const fs::path& cache) {
    return cache /
           digest_of(to_bytes(pack(std::array{name_of(place.file).text(), name_of(place.project).text()}))).hex();
}

std::string packed_script(const ScriptPlace& place, const Message& sources) {
    Message search_path;
    for (const fs::path& folder :
         {place.file.parent_path(), place.root, place.project, script_data_folder() / "scripts"}) {
        if (!folder.empty() && std::ranges::count(search_path, name_of(folder).text()) == 0)
            search_path.push_back(name_of(folder).text());
    }
    Message fields{name_of(place.file).text(), name_of(home_of(place)).text(), pack(search_path)};
    fields.insert(fields.end(), sources.begin(), sources.end());
    return pack(fields);
}

/// The packages that take long to import, and that the sources mention.
std::vector<std::string> preloads_for(const Message& sources) {
    std::vector<std::string> modules;
    for (const auto& [word, module] : {std::pair("numpy", "numpy"), {"PIL", "PIL.Image"}}) {
        if (std::ranges::any_of(sources, [&](const std::string& text) { return text.find(word) != std::string::npos; }))
            modules.emplace_back(module);
    }
    return modules;
}

Parameter parameter_of(const Message& message) {
    constexpr auto types =
        std::to_array<std::string_view>({"flag", "integer", "number", "text", "choice", "list", "path"});
    const auto* type = std::ranges::find(types, message.at(2));
    if (type == types.end()) throw Garbled();
    const auto limit = [&](std::size_t field) -> std::optional<double> {
        const Value value = Parameter{"a range's end", Parameter::Type::number}.accept(unpack_value(message.at(field)));
        return value == Value() ? std::nullopt : std::optional(std::get<double>(value));
    };
    const auto choices = fields_from(message, 8);
    Parameter parameter{.name = message.at(1),
                        .type = static_cast<Parameter::Type>(type - types.begin()),
                        .about = {.help = message.at(3), .min = limit(6), .max = limit(7)},
                        .choices = {choices.begin(), choices.end()}};
    parameter.fallback = parameter.accept(unpack_value(message.at(5)));
    parameter.about.required = message.at(4) == "1";
    return parameter;
}

void add_declared(Listing& listing, const Message& message) {
    using Kind = ScriptEntry::Kind;
    const Kind kind = message.front() == "tool"      ? Kind::tool
                      : message.front() == "command" ? Kind::command
                                                     : Kind::panel;
    const auto facts = fields_from(message, 5);
    if (kind != Kind::panel && facts.size() < 2) throw Garbled();
    listing.declared.push_back(
        {{kind, message.at(1), message.at(2), static_cast<std::uint32_t>(number_of(message.at(4)))},
         message.at(3),
         {facts.begin(), facts.end()}});
}

Listing listing_of(const ScriptPlace& place, std::span<const Message> messages) {
    Listing listing{.place = place};
    const auto add_mistake = [&](std::int64_t line, const std::string& cause) {
        listing.mistakes.push_back(mistake_at(place.file, static_cast<std::uint32_t>(line), cause));
    };
    Message sources;
    Message version;
    bool is_dropped = false;
    for (const Message& message : messages) {
        const std::string& kind = message.at(0);
        if (kind == "tool" || kind == "command" || kind == "panel") {
            add_declared(listing, message);
            is_dropped = false;
        } else if (kind == "option" && !is_dropped && !listing.declared.empty()) {
            try {
                listing.declared.back().parameters.push_back(parameter_of(message));
            } catch (const UsageError& mistake) {
                add_mistake(listing.declared.back().entry.line, mistake.what());
                listing.declared.pop_back();
                is_dropped = true;
            }
        } else if (kind == "mistake") {
            add_mistake(number_of(message.at(1)), message.at(2));
        } else if (kind == "source") {
            sources.insert(sources.end(), {message.at(1), message.at(2)});
            listing.files[message.at(1)] = digest_of(to_bytes(message.at(2)));
        } else if (kind == "read") {
            listing.files.try_emplace(message.at(1), Digest{std::stoull(message.at(2)), std::stoull(message.at(3))});
        } else if (kind == "packages") {
            listing.package_folders.emplace_back(message.at(1));
        } else if (kind == "installed") {
            listing.packages = message.at(1);
        }
        if (kind == "python" || kind == "installed") version.push_back(message.at(1));
    }
    for (const auto& [file, digest] : listing.files) version.push_back(digest.hex());
    listing.version = "script " + digest_of(to_bytes(pack(version))).hex();
    if (!sources.empty())
        listing.code = std::make_shared<Code>(packed_script(place, sources), preloads_for(sources), place.root);
    if (listing.declared.size() > most_entries) {
        listing.declared.clear();
        add_mistake(1, std::format("a script can declare {} things at most", most_entries));
    }
    return listing;
}

/// What a script tells of its surroundings while its top level runs.
struct Notes {
    std::optional<Message> take(Message& message, Work& work) {
        const std::string& kind = message.front();
        if (kind == "reads" || kind == "imports") {
            if (read.size() >= most_files)
                throw std::runtime_error("its top level reads too many files: read them inside a function");
            read.try_emplace(message.at(1), digest_of_file(message.at(1), work));
        } else if (kind == "writes") {
            written.insert(message.at(1));
        } else if (kind == "packages" || kind == "python") {
            // The folders come first, and so are looked at before anything is imported from them.
            if (kind == "packages") package_folders.emplace_back(message.at(1));
            if (kind == "python") messages.push_back({"installed", installed_packages(package_folders)});
            messages.push_back(std::move(message));
        }
        return std::nullopt;
    }

    /// A file that the top level also writes is its own business, and would have it listed again without end.
    void finish() {
        for (const auto& [file, digest] : read) {
            if (!written.contains(file))
                messages.push_back({"read", file.text(), std::to_string(digest.low), std::to_string(digest.high)});
        }
    }

    std::vector<Message> messages;
    std::vector<Name> package_folders;
    std::map<Name, Digest> read;
    std::set<Name> written;
};

void store(const ScriptPlace& place, std::span<const Message> messages, const fs::path& cache) try {
    Message fields{cache_format, place.surroundings};
    for (const Message& message : messages) fields.push_back(pack(message));
    write_whole_file(cache_file(place, cache), pack(fields));
} catch (const FileError&) {
    return;  // Without it, the next start only takes longer.
}

}  // namespace

std::string installed_packages(const std::vector<Name>& folders) {
    Message names;
    for (const Name& folder : folders) {
        if (status_of(folder).kind != FileKind::folder) continue;
        try {
            list_folder(path_of(folder), [&](std::string_view leaf, FileKind /*kind*/) {
                if (leaf.ends_with(".dist-info") || leaf.ends_with(".egg-info")) names.emplace_back(leaf);
            });
        } catch (const FileError&) {
            continue;  // Python can import nothing from there either.
        }
    }
    std::ranges::sort(names);
    return pack(names);
}

bool Listing::is_current(Work& work) const {
    return std::ranges::all_of(files,
                               [&](const auto& file) { return digest_of_file(file.first, work) == file.second; }) &&
           installed_packages(package_folders) == packages;
}

Task<std::shared_ptr<const Listing>> list_script(std::shared_ptr<Pool> pool, ScriptPlace place, fs::path cache) {
    Notes notes;
    Message own_source;
    co_await with_work([&](Work& work) {
        notes.read[name_of(place.file)] = digest_of_file(name_of(place.file), work);
        try {
            own_source.emplace_back(to_text(read_file(place.file, work)));
        } catch (const FileError&) {
            return;  // Python says why.
        }
    });
    const auto code = std::make_shared<Code>(packed_script(place, {}), preloads_for(own_source), place.root);
    const CallSetup setup{.lane = std::make_shared<Lane>(std::move(pool), code, Lane::Use::alone),
                          .kind = "list",
                          .folder = home_of(place),
                          .project = place.project,
                          .on_thread = std::bind_front(&Notes::take, &notes)};
    std::optional<ScriptMistake> failure;
    Message result;
    try {
        result = co_await perform(setup);
    } catch (const ScriptError& error) {
        failure = mistake_of(error, place.file);
    }
    co_return co_await on_worker([&] {
        for (const std::string& packed : result) notes.messages.push_back(unpack(packed));
        notes.finish();
        Listing listing = listing_of(place, notes.messages);
        if (failure) listing.mistakes.push_back(std::move(*failure));
        if (!failure) store(place, notes.messages, cache);
        return std::make_shared<const Listing>(std::move(listing));
    });
}

std::shared_ptr<const Listing> cached_listing(const ScriptPlace& place, const fs::path& cache, Work& work) try {
    const Message fields = unpack(to_text(read_file(cache_file(place, cache), work)));
    if (fields.at(0) != cache_format || fields.at(1) != place.surroundings) return nullptr;
    std::vector<Message> messages;
    for (const std::string& packed : fields_from(fields, 2)) messages.push_back(unpack(packed));
    auto listing = std::make_shared<const Listing>(listing_of(place, messages));
    return listing->code && listing->is_current(work) ? listing : nullptr;
} catch (const std::runtime_error&) {
    return nullptr;
} catch (const std::logic_error&) {
    return nullptr;
}

}  // namespace tw::script
