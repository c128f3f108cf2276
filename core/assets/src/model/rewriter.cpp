#include "model/rewriter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw::gltf {

void set_bounds(Json& accessor, const Elements& elements) {
    accessor.erase("min");
    accessor.erase("max");
    if (elements.type.columns > 1) return;

    Json lows, highs;
    const std::size_t count = elements.count();
    for (std::size_t row = 0; row < elements.type.rows; ++row) {
        double low = std::numeric_limits<double>::infinity();
        double high = -low;
        for (std::size_t index = 0; index < count; ++index) {
            const double value = elements.stored(index, row);
            low = std::min(low, value);
            high = std::max(high, value);
        }
        if (!std::isfinite(low) || !std::isfinite(high)) return;
        const bool is_real = elements.type.component == Component::float32;
        lows.push_back(is_real ? Json(low) : Json(static_cast<std::int64_t>(low)));
        highs.push_back(is_real ? Json(high) : Json(static_cast<std::int64_t>(high)));
    }
    accessor["min"] = std::move(lows);
    accessor["max"] = std::move(highs);
}

Target target_of(const Json& view) {
    const auto is_for = [&](Target target) {
        return optional_number(view, "target") == static_cast<std::size_t>(target);
    };
    if (view.contains("byteStride") || is_for(Target::vertices)) return Target::vertices;
    return is_for(Target::indices) ? Target::indices : Target::none;
}

Allowance::Allowance(const Document& document) : left_(256 << 20) {
    for (const auto& store : document.stores) left_ += 16 * store.size();
}

bool Allowance::take(std::size_t bytes) {
    if (bytes > left_) return false;
    left_ -= bytes;
    return true;
}

std::size_t unpacked_size(const Json& accessor) { return number(accessor, "count") * element_type(accessor).size(); }

std::size_t Rewriter::replace(std::optional<std::size_t> original, Elements elements, Target target) {
    const std::size_t own = replacements_.size();
    const std::size_t first = original ? first_replacements_.try_emplace(*original, own).first->second : own;
    // Exporters share an accessor between meshes of the same shape, and then their results are the same too.
    if (first != own) {
        const Replacement& earlier = replacements_[first];
        const bool is_same = earlier.target == target && earlier.elements.bytes == elements.bytes &&
                             earlier.elements.type.component == elements.type.component;
        if (is_same) return earlier.accessor;
    }
    Json& accessors = document_.json["accessors"];
    const bool is_in_place = original && taken_.insert(*original).second;
    const std::size_t index = is_in_place ? *original : accessors.size();
    if (!is_in_place) accessors.push_back(original ? Json(accessors[*original]) : Json{{"type", "SCALAR"}});

    Json& accessor = accessors[index];
    accessor["count"] = elements.count();
    accessor["componentType"] = static_cast<int>(elements.type.component);
    // Bounds must be exact, and dropping vertices can tighten them.
    if (accessor.contains("min") || accessor.contains("max")) set_bounds(accessor, elements);
    detach(index, std::move(elements), target);
    // The first replacement may have stripped the original, which a copy can't then tell from a sparse one.
    replacements_.back().was_sparse &= replacements_[first].was_sparse;
    return index;
}

void Rewriter::detach(std::size_t index, Elements elements, Target target) {
    Json& accessor = document_.json["accessors"][index];
    const std::optional<std::size_t> old_view = optional_number(accessor, "bufferView");
    const bool was_sparse = target == Target::vertices && (!old_view || accessor.contains("sparse"));
    replacements_.push_back({index, std::move(elements), target, old_view, was_sparse});
    for_each_member(accessor, [&](const std::string& key, const Json& value, bool /*in_extension*/) {
        if (key == "bufferView") document_.vacated_views.insert(to_number(value, key));
    });
    for (const char* const key : {"bufferView", "byteOffset", "sparse"}) accessor.erase(key);
}

/// An accessor that shares a view with replaced data would keep all that data in the file.
void Rewriter::evict_neighbours(Allowance& allowance, Work& work) {
    for (std::size_t index = 0; index < list(document_.json, "accessors").size(); ++index) {
        work.check();
        const Json& accessor = document_.get("accessors", index);
        const std::optional<std::size_t> view_index = optional_number(accessor, "bufferView");
        if (!view_index || !document_.vacated_views.contains(*view_index)) continue;
        if (!is_plain(document_, accessor) || !allowance.take(unpacked_size(accessor))) continue;
        detach(index, unpack(document_, accessor), target_of(document_.get("bufferViews", *view_index)));
    }
}

void Rewriter::finish(Allowance& allowance, Work& work) {
    evict_neighbours(allowance, work);
    free_views_ = document_.take_free_views();
    // Data goes back to its own view if it can, and so keeps that view's name.
    for (Replacement& replacement : replacements_) {
        const bool can_return = replacement.old_view && !replacement.was_sparse;
        if (!can_return || free_views_.erase(*replacement.old_view) == 0) replacement.old_view.reset();
    }
    for (Replacement& replacement : replacements_) {
        work.check();
        store(replacement);
    }
    document_.vacated_views = std::move(free_views_);
}

void Rewriter::store(Replacement& replacement) {
    if (replacement.was_sparse && store_sparse(replacement)) return;
    const std::size_t view = add_view(std::move(replacement.elements), replacement.target, replacement.old_view);
    document_.json["accessors"][replacement.accessor]["bufferView"] = view;
}

/// Returns false if that would take more room.
bool Rewriter::store_sparse(const Replacement& replacement) {
    const Elements& elements = replacement.elements;
    std::vector<std::uint32_t> changed;
    for (std::uint32_t index = 0, count = elements.count(); index < count; ++index) {
        if (!elements.is_zero(index)) changed.push_back(index);
    }
    // No data at all is valid, but some loaders refuse it.
    if (changed.empty()) changed.push_back(0);
    Elements places = from_indices(changed);
    Elements values = elements.gather(changed);
    if (places.bytes.size() + values.bytes.size() >= elements.bytes.size()) return false;

    Json& sparse = document_.json["accessors"][replacement.accessor]["sparse"];
    sparse["count"] = changed.size();
    sparse["indices"]["componentType"] = static_cast<int>(places.type.component);
    sparse["indices"]["bufferView"] = add_view(std::move(places), Target::none);
    sparse["values"]["bufferView"] = add_view(std::move(values), Target::none);
    return true;
}

std::size_t Rewriter::add_view(Elements elements, Target target, std::optional<std::size_t> reserved) {
    const std::size_t size = elements.type.size();
    const std::size_t stride = target == Target::vertices ? align(size, 4) : size;
    if (stride != size) {
        std::vector<std::uint8_t> padded(elements.count() * stride);
        copy_strided(elements.bytes.data(), size, padded.data(), stride, size, elements.count());
        elements.bytes = std::move(padded);
    }
    if (!reserved && !free_views_.empty()) reserved = free_views_.extract(free_views_.begin()).value();
    const std::size_t index = reserved.value_or(list(document_.json, "bufferViews").size());
    Json& view = document_.set_view(index, document_.keep(std::move(elements.bytes)));
    if (target != Target::none) view["target"] = static_cast<int>(target);
    // A view that two attributes read must state its stride, even if they read the same accessor.
    if (target == Target::vertices) view["byteStride"] = stride;
    return index;
}

}  // namespace tw::gltf
