#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "model/column.hpp"
#include "model/document.hpp"
#include "model/rewriter.hpp"

namespace tw::gltf {

/// Whether an extension of a primitive, or of its mesh, may count on its vertices being as they are. Gives its name.
[[nodiscard]] std::optional<std::string> unknown_extension_of(const Json& mesh, const Json& primitive);

/// The accessors that extensions seem to read, judged by the names of their members.
[[nodiscard]] std::set<std::size_t> accessors_of_extensions(const Document& document);

/// Gathers a document's accessors into a few compressed streams.
class Packer {
public:
    Packer(Document& document, Work& work);

    /// Whether nothing but glTF itself can name an accessor, a buffer view or a part of an animation by its index.
    [[nodiscard]] bool may_renumber() const { return may_renumber_; }

    /// An accessor's values. Null if it stays as it is: it is compressed already, has no data, or is huge unpacked.
    [[nodiscard]] const Elements* read(std::size_t accessor);

    /// Gives new data to the place in the JSON that names an accessor. The place must not move before `finish`.
    void put(const Json& place, ColumnRef column) { columns_[&place] = std::move(column); }

    /// Rewrites the accessors and the views. What was given no new data is compressed exactly.
    void finish();

private:
    struct Packed {
        std::size_t accessor = 0;
        ColumnRef column;
        bool has_bounds = false;
    };

    [[nodiscard]] bool is_worth_reading(const Json& accessor) const;
    [[nodiscard]] ColumnRef exact(std::size_t accessor, Use use);
    [[nodiscard]] std::vector<Packed> assign_accessors();
    void store(const std::vector<Packed>& packed);

    Document& document_;
    Work& work_;
    Allowance allowance_;
    bool may_renumber_ = true;
    std::unordered_map<std::size_t, std::optional<Elements>> elements_;
    std::map<std::pair<std::size_t, Use>, ColumnRef> exact_columns_;
    std::unordered_map<const Json*, ColumnRef> columns_;
};

}  // namespace tw::gltf
