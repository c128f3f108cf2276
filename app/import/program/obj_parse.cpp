#include "obj_parse.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include <tickwork/assets/model_words.hpp>

namespace tw::obj {
namespace {

/// Stands for a point's colour until it is known which number means full strength.
constexpr Float4 no_color{-1, -1, -1, 1};

/// A name may hold spaces, and "#" too, as in 3ds Max's "Material #25".
std::string to_name(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    return std::string(line.substr(0, line.find_last_not_of(" \t") + 1));
}

/// OBJ has no standard for vertex colours, and scanners write them from 0 to 255.
void scale_colors(std::vector<Float4>& colors) {
    const bool has_bytes =
        std::ranges::any_of(colors, [](const Float4& color) { return std::max({color[0], color[1], color[2]}) >= 2; });
    for (Float4& color : colors) {
        if (color == no_color) {
            color.fill(1);
        } else if (has_bytes) {
            color = {color[0] / 255, color[1] / 255, color[2] / 255, color[3] > 1 ? color[3] / 255 : color[3]};
        }
    }
}

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) {}

    File run() {
        if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
        while (!rest_.empty()) read_statement(take_statement());
        apply_paint();
        check_references();
        if (!file_.colors.empty()) file_.colors.resize(file_.points.size(), no_color);
        if (!file_.paint.empty()) file_.paint.resize(file_.points.size());
        scale_colors(file_.colors);
        return std::move(file_);
    }

private:
    /// The highest place that corners name in one list, and a line that names it.
    struct Highest {
        std::uint32_t place = 0;
        std::size_t line = 0;
    };

    std::string_view take_line() {
        const auto end = std::ranges::find_if(rest_, [](char letter) { return letter == '\n' || letter == '\r'; });
        const std::string_view line(rest_.begin(), end);
        is_unended_ = end == rest_.end();
        rest_.remove_prefix(line.size());
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : is_unended_ ? 0 : 1);
        ++line_;
        return line;
    }

    /// A backslash at its end continues a line, unless that is a comment.
    std::string_view take_statement() {
        const std::string_view line = take_line();
        if (!line.ends_with('\\') || line.find('#') != std::string_view::npos) return line;
        joined_ = line;
        while (joined_.ends_with('\\')) {
            joined_.back() = ' ';
            joined_ += take_line();
        }
        return joined_;
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw std::runtime_error(is_unended_ ? std::format("it is cut short, inside line {}", line_)
                                             : std::format("line {} {}", line_, cause));
    }

    void read_statement(std::string_view line) {
        const std::string_view keyword = take_word(line);
        if (keyword == "v") {
            apply_paint();
            if (std::exchange(is_after_face_, false)) first_of_run_ = file_.points.size();
            read_point(line);
        } else if (keyword == "#MRGB") {
            read_paint(take_word(line));
        } else if (keyword == "vt") {
            read_numbers(line, is_unended_ ? 2 : 1);
            file_.uvs.push_back({static_cast<float>(numbers_[0]), static_cast<float>(numbers_[1])});
        } else if (keyword == "vn") {
            read_numbers(line, 3);
            file_.normals.push_back(to_floats({numbers_[0], numbers_[1], numbers_[2]}));
        } else if (keyword == "f" || keyword == "l" || keyword == "p") {
            read_element(keyword.front(), line);
            is_after_face_ = true;
        } else if (keyword == "o" || keyword == "g") {
            if (keyword == "o") object_ = to_name(line);
            group_ = keyword == "g" ? to_name(line) : "";
            part_ = nullptr;
        } else if (keyword == "usemtl") {
            const auto [entry, is_new] = materials_.try_emplace(to_name(line), file_.materials.size());
            if (is_new) file_.materials.push_back(entry->first);
            material_ = entry->second;
        } else if (keyword == "s") {
            smoothing_ = groups_.try_emplace(std::string(take_word(line)), groups_.size()).first->second;
        } else if (keyword == "cstype") {
            file_.has_free_forms = true;
        }
    }

    /// Fills `numbers_`, with zeros after those that the line has, and returns how many it has.
    std::size_t read_numbers(std::string_view line, std::size_t least) {
        numbers_.fill(0);
        std::size_t count = 0;
        while (count < numbers_.size()) {
            const std::string_view word = take_word(line);
            if (word.empty() || word.starts_with('#')) break;
            const std::optional<double> number = to_number(word);
            if (!number) fail(std::format("has \"{:.40}\" in place of a number", word));
            numbers_[count++] = *number;
            if (word.find('#') != std::string_view::npos && !std::isnan(*number)) break;
        }
        if (count < least) fail("has too few numbers");
        return count;
    }

    /// A fourth number alone is a weight, which only NURBS use.
    void read_point(std::string_view line) {
        const std::size_t count = read_numbers(line, 3);
        if (count >= 6) {
            file_.colors.resize(file_.points.size(), no_color);
            const Float3 color = to_floats({numbers_[3], numbers_[4], numbers_[5]});
            file_.colors.push_back({color[0], color[1], color[2], count > 6 ? static_cast<float>(numbers_[6]) : 1});
        }
        file_.points.emplace_back(numbers_[0], numbers_[1], numbers_[2]);
    }

    /// ZBrush keeps its polypaint in comments: eight hex digits for each vertex, of which the first two are a mask.
    void read_paint(std::string_view digits) {
        constexpr std::size_t width = 8;
        for (; !digits.empty(); digits.remove_prefix(width)) {
            const std::string_view word = digits.substr(0, width);
            const char* const start = word.data();
            std::uint32_t bits = 0;
            if (std::from_chars(start, start + word.size(), bits, 16).ptr - start != width)
                fail(std::format("has \"{}\" in place of a colour", word));
            const auto channel = [&](unsigned shift) { return static_cast<float>(bits >> shift & 255U) / 255; };
            paint_.push_back({channel(16), channel(8), channel(0), 1});
        }
    }

    /// A block of paint covers the vertices since the last block, or else the last run of them that no face breaks.
    void apply_paint() {
        if (paint_.empty()) return;
        const std::size_t unpainted = file_.points.size() - file_.paint.size();
        const std::size_t run = std::min(unpainted, file_.points.size() - first_of_run_);
        if (paint_.size() != unpainted && paint_.size() != run) {
            throw std::runtime_error(
                std::format("its polypaint covers {} vertices, in place of {}", paint_.size(), run));
        }
        file_.paint.resize(file_.points.size());
        std::ranges::copy_backward(paint_, file_.paint.end());
        paint_.clear();
    }

    /// Takes a corner's next index. A negative one counts back from the end of its list so far.
    std::uint32_t take_place(std::string_view& corner, std::size_t count, Highest& highest) const {
        std::string_view word = corner.substr(0, corner.find('/'));
        corner.remove_prefix(std::min(word.size() + 1, corner.size()));
        if (word.empty()) return 0;
        if (word.starts_with('+')) word.remove_prefix(1);
        std::int32_t index = 0;
        const char* const start = word.data();
        const auto [stop, error] = std::from_chars(start, start + word.size(), index);
        if (error != std::errc() || stop != start + word.size())
            fail(std::format("has \"{:.40}\" in place of an index", word));
        const std::int64_t place = index < 0 ? static_cast<std::int64_t>(count) + 1 + index : index;
        if (index < 0 && place < 1 && count > 0) fail("counts back past the first vertex");
        if (place > highest.place) highest = {static_cast<std::uint32_t>(place), line_};
        return static_cast<std::uint32_t>(std::max<std::int64_t>(place, 0));
    }

    void read_element(char kind, std::string_view line) {
        line = line.substr(0, line.find('#'));
        corners_.clear();
        std::string_view first;
        for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
            if (first.empty()) first = word;
            // A last line with no line break may be whole, so it is only refused if it lacks something.
            if (is_unended_ && (std::ranges::count(word, '/') != std::ranges::count(first, '/') ||
                                word.ends_with('/') != first.ends_with('/'))) {
                fail("lacks an index");
            }
            Corner& corner = corners_.emplace_back();
            corner.point = take_place(word, file_.points.size(), highest_[0]);
            corner.uv = take_place(word, file_.uvs.size(), highest_[1]);
            corner.normal = take_place(word, file_.normals.size(), highest_[2]);
            if (corner.point == 0) fail("names a vertex that the file doesn't have");
        }
        if (is_unended_ && kind == 'f' && corners_.size() < 3) fail("lacks a corner");
        const std::size_t size = kind == 'f' ? corners_.size() : kind == 'l' ? 2 : 1;
        for (std::size_t at = 0; size > 0 && at + size <= corners_.size(); ++at)
            add_face(std::span(corners_).subspan(at, size));
    }

    void add_face(std::span<const Corner> corners) {
        if (part_ == nullptr) {
            const auto [entry, is_new] = parts_.try_emplace({object_, group_}, file_.parts.size());
            if (is_new) file_.parts.push_back({.name = group_.empty() ? object_ : group_});
            part_ = &file_.parts[entry->second];
        }
        part_->faces.push_back(
            {static_cast<std::uint32_t>(part_->corners.size()), static_cast<std::uint32_t>(corners.size()), material_});
        part_->smoothing.push_back(corners.size() < 3 ? 0 : smoothing_);
        part_->corners.insert(part_->corners.end(), corners.begin(), corners.end());
    }

    /// A face may come before its vertices. People also delete all UVs or normals, and leave the faces as they are.
    void check_references() {
        const std::array sizes{file_.points.size(), file_.uvs.size(), file_.normals.size()};
        constexpr std::array names{"vertex", "UV", "normal"};
        for (std::size_t list = 0; list < sizes.size(); ++list) {
            const auto [place, line] = highest_[list];
            if (place <= sizes[list] || (list > 0 && sizes[list] == 0)) continue;
            throw std::runtime_error(
                std::format("line {} names {} {}, and the file has {}", line, names[list], place, sizes[list]));
        }
        for (Part& part : file_.parts) {
            for (Corner& corner : part.corners) {
                if (file_.uvs.empty()) corner.uv = 0;
                if (file_.normals.empty()) corner.normal = 0;
            }
        }
    }

    std::string_view rest_;
    std::size_t line_ = 0;
    /// Whether the line in hand is the last, and has no line break.
    bool is_unended_ = false;
    std::string joined_;
    std::array<double, 7> numbers_{};
    std::vector<Corner> corners_;
    std::vector<Float4> paint_;
    std::size_t first_of_run_ = 0;
    bool is_after_face_ = false;
    std::array<Highest, 3> highest_{};

    File file_;
    std::map<std::pair<std::string, std::string>, std::size_t> parts_;
    std::map<std::string, std::uint32_t> materials_{{"", 0}};
    std::map<std::string, std::uint32_t> groups_{{"", 0}, {"0", 0}, {"off", 0}};
    std::string object_;
    std::string group_;
    Part* part_ = nullptr;
    std::uint32_t material_ = 0;
    std::uint32_t smoothing_ = 0;
};

}  // namespace

File parse(std::string_view text) { return Parser(text).run(); }

}  // namespace tw::obj
