#include <any>
#include <mutex>

#include <tickwork/tool/command_context.hpp>
#include <tickwork/tool/project_files.hpp>

#include "declare.hpp"
#include "perform.hpp"

namespace tw::script {
namespace {

constexpr std::size_t most_reports_of_a_command = 200'000;
constexpr std::size_t longest_question = 2000;
constexpr std::size_t most_choices = 20;

std::string packed_result(const Batch& batch, const ItemResult& item) {
    Message outputs;
    for (const std::string& output : item.outputs) outputs.push_back((name_of(batch.request().output) / output).text());
    Message fields{(name_of(batch.input_folder()) / item.input).text(), pack(outputs),
                   std::string(to_string(item.status)), item.message};
    for (const auto& [name, value] : item.details) fields.insert(fields.end(), {name, pack_value(value)});
    return pack(fields);
}

/// Moves the options that every run has out of the request's values.
void take_run_options(BatchRequest& request) {
    const auto take = [&](const char* name, Parameter::Type type) {
        const auto given = request.values.extract(name);
        return given ? Parameter{name, type}.accept(std::move(given.mapped())) : Value();
    };
    const auto take_list = [&](const char* name) {
        const Value list = take(name, Parameter::Type::list);
        return list == Value() ? std::vector<std::string>() : std::get<std::vector<std::string>>(list);
    };
    for (const RunFlag& flag : run_flags)
        request.run.*flag.member = take(flag.name, Parameter::Type::flag) == Value(true);
    request.include = take_list("include");
    request.exclude = take_list("exclude");
    for (const std::string& path : take_list("only")) {
        const Name name = name_of(tidy(path_of(path)));
        request.only.push_back(name.relative_to(name_of(request.input)).value_or(name));
    }
}

/// Does for a script what it asks of its command's context.
class CommandHandler {
public:
    explicit CommandHandler(CommandContext& context) : context_(context) {}

    std::optional<Message> on_thread(Message& message, Work& work) {
        const std::string& kind = message.front();
        if (kind == "files") return answer_with(matching_files(context_.project(), message.at(1), work));
        if (kind == "selection") {
            return answer_with(message.at(1) == "1" ? paths_of(context_.request().selection)
                                                    : selected_files(context_.request(), work));
        }
        if (kind != "note" && kind != "finding") return change_edit(message);
        flood_.count(message);
        if (kind == "note") context_.note(std::move(message.at(1)));
        if (kind == "finding") context_.add(path_of(message.at(2)), finding_of(message));
        return Message();
    }

    Task<Message> on_runner(const Message& message) {
        const std::string& kind = message.front();
        if (kind == "run") return run_tool(message);
        if (kind == "confirm" || kind == "ask") return ask_user(message);
        if (kind == "edit" || kind == "drop" || kind == "apply" || kind == "reveal") return act(message);
        return {};
    }

private:
    Edit& edit_of(const Message& message, bool closes = false) {
        const std::scoped_lock lock(mutex_);
        Edit*& edit = edits_.at(number_of(message.at(1)));
        if (edit == nullptr) throw std::runtime_error("this edit's with block has ended");
        return *(closes ? std::exchange(edit, nullptr) : edit);
    }

    std::optional<Message> change_edit(const Message& message) {
        const std::string& kind = message.front();
        const auto path = [&](std::size_t field) { return path_of(message.at(field)); };
        if (kind == "read-text") return Message{"ok", edit_of(message).read_text(path(2))};
        if (kind == "read-bytes") return Message{"ok", std::string(to_text(edit_of(message).read_bytes(path(2))))};
        if (kind == "write-text") {
            edit_of(message).write_text(path(2), message.at(3));
        } else if (kind == "write-bytes") {
            edit_of(message).write_bytes(path(2), to_bytes(message.at(3)));
        } else if (kind == "rename") {
            edit_of(message).rename(path(2), path(3));
        } else if (kind == "delete") {
            edit_of(message).remove(path(2));
        } else {
            return std::nullopt;
        }
        return Message{"ok"};
    }

    Task<Message> act(const Message& message) {
        const std::string& kind = message.front();
        Message answer{"ok"};
        if (kind == "reveal") context_.reveal(path_of(message.at(1)));
        if (kind == "drop") context_.drop(edit_of(message, true));
        if (kind == "apply") answer.emplace_back(co_await context_.apply(edit_of(message, true)) ? "1" : "0");
        if (kind == "edit") {
            const std::scoped_lock lock(mutex_);
            answer.push_back(std::to_string(edits_.size()));
            edits_.push_back(&context_.edit(message.at(1).substr(0, longest_question)));
        }
        co_return answer;
    }

    Task<Message> ask_user(const Message& message) {
        std::string question = message.at(1).substr(0, longest_question);
        Message answer{"ok"};
        if (message.front() == "confirm") {
            const bool is_yes = co_await context_.confirm(std::move(question));
            answer.emplace_back(is_yes ? "1" : "0");
            co_return answer;
        }
        std::vector<std::string> choices;
        for (const std::string& choice : fields_from(message, 3)) choices.push_back(choice.substr(0, longest_question));
        if (choices.size() > most_choices)
            throw std::runtime_error("a question can have " + std::to_string(most_choices) + " choices at most");
        answer.push_back(
            std::to_string(co_await ask(std::move(question), std::move(choices), number_of(message.at(2)))));
        co_return answer;
    }

    Task<Message> run_tool(const Message& message) {
        BatchRequest request{.input = tidy(context_.project() / path_of(message.at(2))),
                             .output = path_of(message.at(3)),
                             .values = unpack_values(fields_from(message, 4))};
        take_run_options(request);
        request.tool = co_await context_.tool(message.at(1));
        const std::shared_ptr<Batch> batch = co_await context_.run(std::move(request));
        Message answer{"ok"};
        answer.reserve(batch->size() + 1);
        for (std::size_t index = 0; index < batch->size(); ++index) {
            answer.push_back(packed_result(*batch, batch->item(index)));
            co_await slice();
        }
        co_return answer;
    }

    CommandContext& context_;
    FloodGuard flood_{most_reports_of_a_command};
    std::mutex mutex_;
    std::vector<Edit*> edits_;  ///< Null once one is closed.
};

Task<> run_command(std::shared_ptr<Lane> lane, Message arguments, CommandContext& context) {
    CommandHandler handler(context);
    const CallSetup setup{.lane = std::move(lane),
                          .kind = "command",
                          .folder = context.project(),
                          .project = context.project(),
                          .arguments = std::move(arguments),
                          .on_thread = std::bind_front(&CommandHandler::on_thread, &handler),
                          .on_runner = std::bind_front(&CommandHandler::on_runner, &handler)};
    co_await perform(setup);
}

}  // namespace

Command make_command(const Declared& declared, const Listing& listing, const std::shared_ptr<Pool>& pool) {
    const std::string& use = declared.facts.at(1);
    Command command;
    command.info = {.name = declared.entry.name,
                    .menu = declared.entry.menu,
                    .help = declared.help,
                    .shortcut = declared.facts.at(0),
                    .extensions = {declared.facts.begin() + 2, declared.facts.end()},
                    .selection = use == "required" ? SelectionUse::required
                                 : use == "none"   ? SelectionUse::none
                                                   : SelectionUse::optional,
                    .is_script = true};
    for (const Parameter& parameter : declared.parameters) command.add(parameter);
    command.make_options = [parameters = command.parameters, name = command.info.name](const Values& given) {
        Message arguments = packed_values(parameters, given);
        arguments.insert(arguments.begin(), name);
        return std::any(std::move(arguments));
    };
    command.body = [pool, code = listing.code](const std::any& arguments, CommandContext& context) {
        return run_command(std::make_shared<Lane>(pool, code, Lane::Use::alone), std::any_cast<Message>(arguments),
                           context);
    };
    return command;
}

}  // namespace tw::script
