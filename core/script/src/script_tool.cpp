#include <any>

#include "declare.hpp"
#include "perform.hpp"

namespace tw::script {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_reports_of_an_item = 10'000;

/// What the items of one batch share.
struct BatchOptions {
    std::shared_ptr<Lane> lane;
    Message values;
};

struct ToolFacts {
    std::string name;
    std::string makes;
    fs::path project;

    [[nodiscard]] std::string extension_for(const Name& input) const {
        return makes == ".*" ? std::string(input.extension()) : makes;
    }
};

/// Passes on to the item what its script says.
struct ItemHandler {
    std::optional<Message> take(Message& message, Work& /*work*/) {
        const std::string& kind = message.front();
        if (kind == "note" || kind == "finding" || kind == "detail") flood.count(message);
        if (kind == "depends" || kind == "imports") {
            item.depends_on(path_of(message.at(1)));
        } else if (kind == "printed") {
            item.log(message.at(1));
        } else if (kind == "note") {
            item.note(std::move(message.at(1)));
        } else if (kind == "detail") {
            item.detail(message.at(1), unpack_value(message.at(2)));
        } else if (kind == "skip") {
            item.skip(std::move(message.at(1)));
            has_output = false;
        } else if (kind == "finding") {
            Finding finding = finding_of(message);
            const fs::path file = tidy(item.working_folder() / path_of(message.at(2)));
            if (!message.at(2).empty() && file != item.input())
                finding = {finding.severity, finding.kind, place_of(message.at(2), finding) + ": " + finding.message};
            if (finding.severity == Finding::Severity::error) has_output = false;
            item.add(std::move(finding));
        } else {
            return std::nullopt;
        }
        return Message{"ok"};
    }

    Item& item;
    std::atomic<bool> has_output;
    FloodGuard flood{most_reports_of_an_item};
};

Task<> run_item(const ToolFacts& tool, const BatchOptions& options, Item& item) {
    fs::path output;
    if (!tool.makes.empty()) output = co_await item.scratch_file(tool.extension_for(name_of(item.input())));
    ItemHandler handler{item, !output.empty()};
    CallSetup setup{.lane = options.lane,
                    .kind = "tool",
                    .folder = item.working_folder(),
                    .project = tool.project,
                    .arguments = {tool.name, name_of(item.input()).text(), name_of(output).text()},
                    .on_thread = std::bind_front(&ItemHandler::take, &handler)};
    setup.arguments.insert(setup.arguments.end(), options.values.begin(), options.values.end());
    (co_await this_job()).set_status("In Python");
    try {
        co_await perform(setup);
    } catch (const ScriptError& error) {
        item.log(error.traceback());
        throw;
    }
    if (handler.has_output) co_await item.keep(output.parent_path());
}

}  // namespace

Message packed_values(const std::vector<Parameter>& parameters, const Values& given) {
    Message packed;
    for (const Value& value : complete(parameters, given)) packed.push_back(pack_value(value));
    return packed;
}

ScriptOrigin origin_of(const Listing& listing, const fs::path& project) {
    ScriptOrigin origin{.project = project, .sources = {name_of(listing.place.file.parent_path())}};
    for (const auto& [file, digest] : listing.files) origin.sources.push_back(file);
    return origin;
}

Tool make_tool(const Declared& declared, const Listing& listing, const std::shared_ptr<Pool>& pool,
               const fs::path& project) {
    const auto facts = std::make_shared<const ToolFacts>(declared.entry.name, declared.facts.at(0), project);
    Tool tool;
    tool.info = {.name = declared.entry.name,
                 .menu = declared.entry.menu,
                 .help = declared.help,
                 .extensions = {declared.facts.begin() + 2, declared.facts.end()},
                 .is_safe_to_preview = declared.facts.at(1) == "1",
                 .libraries = listing.version,
                 .script = origin_of(listing, project)};
    for (const Parameter& parameter : declared.parameters) tool.add(parameter);
    if (tool.parameter("project") != nullptr)
        throw std::logic_error(tool.info.name + ": the option name 'project' is taken");
    tool.make_options = [parameters = tool.parameters, pool, code = listing.code](const Values& given) {
        return std::any(
            BatchOptions{std::make_shared<Lane>(pool, code, Lane::Use::batch), packed_values(parameters, given)});
    };
    tool.writes = !facts->makes.empty();
    if (tool.writes)
        tool.output_extension = [facts](const std::any&, const std::string& input) {
            return facts->extension_for(input);
        };
    tool.process = [facts](const std::any& options, Item& item) {
        return run_item(*facts, std::any_cast<const BatchOptions&>(options), item);
    };
    return tool;
}

}  // namespace tw::script
