#include "model/item_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <optional>

#include <tickwork/base/text.hpp>

#include "model/job_text.hpp"

namespace tw::ui {
namespace {

struct Units {
    std::string_view word;    ///< The last of a name.
    std::string_view symbol;  ///< Bytes have none, since they pick their own.
};

constexpr auto known_units = std::to_array<Units>({{"bytes", ""},
                                                   {"db", " dB"},
                                                   {"lufs", " LUFS"},
                                                   {"hz", " Hz"},
                                                   {"px", " px"},
                                                   {"ms", " ms"},
                                                   {"seconds", " s"},
                                                   {"percent", " %"}});

std::string spaced(std::string_view name) { return replace_all(replace_all(name, "_", " "), "-", " "); }

std::string last_word(std::string_view name) { return ascii_lower(name.substr(name.find_last_of("_- ") + 1)); }

const Units* units_of(std::string_view name) {
    const auto* units = std::ranges::find(known_units, last_word(name), &Units::word);
    return units == known_units.end() ? nullptr : units;
}

/// "GPU memory" for "gpu_bytes", and "Gain" for "gain_db".
std::string subject_of(std::string_view name) {
    const Units* units = units_of(name);
    if (units != nullptr && name.size() > units->word.size()) name.remove_suffix(units->word.size() + 1);
    return name == "gpu" ? "GPU memory" : name == "bytes" ? "Size" : capitalised(spaced(name));
}

std::optional<double> number_in(const Value& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
    if (const auto* real = std::get_if<double>(&value)) return *real;
    return std::nullopt;
}

std::string number_text(double number) {
    const double size = std::abs(number);
    if (!(size < 1e15) || (size < 1000 && size != std::round(size))) return std::format("{:.4g}", number);
    return (number < 0 ? "-" : "") + with_commas(static_cast<std::uint64_t>(std::round(size)));
}

/// Words an item's details, each once: first those that go together, then the rest one by one.
class Wording {
public:
    explicit Wording(const ItemResult& item) : item_(item), is_told_(item.details.size()) {}

    std::string all() {
        say(item_.message);
        tell_image();
        tell_sound();
        tell_model();
        tell_atlas();
        tell_role();
        for (std::size_t index = 0; index < item_.details.size(); ++index) {
            if (!is_told_[index]) tell_plainly(item_.details[index].first, item_.details[index].second);
        }
        if (!item_.reason.empty()) say("Built because " + item_.reason);
        return std::move(text_);
    }

private:
    void say(const std::string& words) {
        if (words.empty()) return;
        if (!text_.empty()) text_ += ' ';
        // A file's name at the start keeps its case.
        const std::string_view first = std::string_view(words).substr(0, words.find(' '));
        text_ += first.find_first_of("./_:") == std::string_view::npos ? capitalised(words) : words;
        if (std::string_view(".!?").find(words.back()) == std::string_view::npos) text_ += '.';
    }

    [[nodiscard]] bool message_has(std::string_view words) const {
        return item_.message.find(words) != std::string::npos;
    }
    [[nodiscard]] bool has(std::string_view name) const {
        return std::ranges::any_of(item_.details, [&](const auto& detail) { return detail.first == name; });
    }

    /// Null unless the item has it and `fits` it. It then counts as told.
    const Value* take(std::string_view name, const auto& fits) {
        for (std::size_t index = 0; index < item_.details.size(); ++index) {
            const auto& [key, value] = item_.details[index];
            if (is_told_[index] || key != name || !fits(value)) continue;
            is_told_[index] = true;
            return &value;
        }
        return nullptr;
    }
    std::optional<double> number(std::string_view name) {
        const Value* value = take(name, number_in);
        return value != nullptr ? number_in(*value) : std::nullopt;
    }
    std::string word(std::string_view name) {
        const Value* value = take(name, [](const Value& any) { return std::holds_alternative<std::string>(any); });
        return value != nullptr ? to_string(*value) : "";
    }
    bool flag(std::string_view name) {
        const Value* value = take(name, [](const Value& any) { return std::holds_alternative<bool>(any); });
        return value != nullptr && std::get<bool>(*value);
    }
    std::string size(const std::string& prefix) {
        if (!has(prefix + "width") || !has(prefix + "height")) return {};
        const std::optional<double> width = number(prefix + "width");
        const std::optional<double> height = number(prefix + "height");
        return width && height ? std::format("{:.0f}×{:.0f} px", *width, *height) : "";
    }

    void tell_image() {
        std::string line = word("format");
        const auto add = [&](const std::string& part) { line += (line.empty() || part.empty() ? "" : ", ") + part; };
        const std::string now = size("");
        const std::string before = size("source_");
        add(now);
        if (!before.empty() && before != now && !message_has("Resized")) add("from " + before);
        if (std::string codec = word("codec"); !codec.empty()) {
            for (char& letter : codec) letter -= letter >= 'a' && letter <= 'z' ? 'a' - 'A' : 0;
            add(flag("srgb") ? codec + " in sRGB" : codec);
            if (const auto levels = number("levels"))
                add(*levels > 1 ? number_text(*levels) + " mip levels" : "no mips");
        }
        say(line);
        const std::optional<double> psnr = number("psnr");
        if (psnr && !message_has("PSNR") && !message_has("Nothing was lost")) say("PSNR " + number_text(*psnr) + " dB");
        if (flag("unchecked")) say("Its contents were not checked");
    }

    void tell_sound() {
        if (!has("rate") || !has("channels") || !has("frames")) return;
        const double rate = std::max(number("rate").value_or(0), 1.0);
        const double channels = number("channels").value_or(0);
        const std::string layout = channels == 1   ? "mono"
                                   : channels == 2 ? "stereo"
                                                   : number_text(channels) + " channels";
        const double loops = number("loops").value_or(0);
        say(std::format("{} of {} at {:g} kHz{}", duration_text(number("frames").value_or(0) / rate), layout,
                        rate / 1000,
                        loops < 1   ? ""
                        : loops < 2 ? ", with a loop"
                                    : ", with " + number_text(loops) + " loops"));
        if (const double trimmed = number("trimmed_frames").value_or(0); trimmed > 0)
            say("Trimmed " + duration_text(trimmed / rate) + " of silence");
        const std::optional<double> before = number("loudness_before");
        const std::optional<double> after = number("loudness_after");
        if (before && after) say(std::format("Loudness went from {:.1f} to {:.1f} LUFS", *before, *after));
        if (message_has("true peak")) number("true_peak_db");
        if (message_has("Lowered by")) number("gain_db");
    }

    void tell_model() {
        if (!has("triangles_before") || !has("triangles_after")) return;
        for (const char* name : {"triangles", "vertices", "cache_misses"}) tell_change(name);
        if (const auto error = number("error")) say(std::format("The error is {:.2g} % of its size", *error * 100));
    }

    void tell_atlas() {
        if (!has("sprites") || !has("pages") || !has("fill") || !message_has("% full")) return;
        for (const char* name : {"sprites", "pages", "fill"}) number(name);
        if (const double repeats = number("duplicates").value_or(0); repeats >= 1)
            say(repeats < 2 ? "1 duplicate takes no room" : number_text(repeats) + " duplicates take no room");
    }

    void tell_role() {
        const std::string role = word("role");
        if (role.empty()) return;
        const std::string reason = word("role_reason");
        word("role_variant");
        if (message_has("Taken as ")) return;
        const std::string name = role == "color" ? "colour" : role == "normal" ? "a normal map" : role;
        say("Taken as " + name + (reason.empty() ? "" : ": " + reason));
    }

    /// Returns whether the item has both NAME_before and NAME_after.
    bool tell_change(const std::string& name) {
        if (!has(name + "_before") || !has(name + "_after")) return false;
        const auto any = [](const Value&) { return true; };
        const Value* before = take(name + "_before", any);
        const Value* after = take(name + "_after", any);
        if (before == nullptr || after == nullptr) return true;
        const std::string now = value_text(name, *after);
        say(subject_of(name) +
            (*before == *after ? " stayed at " + now : " went from " + value_text(name, *before) + " to " + now));
        return true;
    }

    void tell_plainly(const std::string& name, const Value& value) {
        const std::string last = last_word(name);
        if (last == "hash" || last == "digest" || last == "checksum") return;
        const bool is_half = name.ends_with("_before") || name.ends_with("_after");
        if (is_half && tell_change(name.substr(0, name.rfind('_')))) return;
        if (name == "gpu_bytes" && number_in(value) == 0) return;
        const std::string words = value_text(name, value);
        if (!words.empty()) say((number_in(value) ? subject_of(name) : capitalised(spaced(name))) + ": " + words);
    }

    const ItemResult& item_;
    std::vector<bool> is_told_;
    std::string text_;
};

}  // namespace

std::string notes_of(const ItemResult& item) {
    return item.status == ItemStatus::failed ? item.message : Wording(item).all();
}

std::string value_text(std::string_view name, const Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "yes" : "no";
    if (const auto* list = std::get_if<std::vector<std::string>>(&value)) {
        std::string words;
        for (const std::string& word : *list) words += (words.empty() ? "" : ", ") + word;
        return words;
    }
    const std::optional<double> number = number_in(value);
    if (!number) return to_string(value);
    const Units* units = units_of(name);
    if (units == nullptr) return number_text(*number);
    if (!units->symbol.empty() || !(std::abs(*number) < 1e18)) return number_text(*number).append(units->symbol);
    return (*number < 0 ? "-" : "") + size_text(static_cast<std::uint64_t>(std::abs(*number)));
}

bool is_clean_check(const Batch& batch) {
    return !batch.request().tool->writes && !batch.request().run.dry_run && batch.state() == State::done &&
           batch.count(ItemStatus::done) != 0 && batch.count(ItemStatus::failed) == 0 &&
           batch.count(ItemStatus::cancelled) == 0 && batch.with_findings().empty();
}

}  // namespace tw::ui
