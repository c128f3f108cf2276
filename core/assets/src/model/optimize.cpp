#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <format>
#include <future>
#include <numeric>
#include <thread>

#include <tickwork/assets/model_optimize.hpp>
#include <tickwork/base/text.hpp>

#include "model/geometry.hpp"
#include "model/meshopt.hpp"
#include "model/packer.hpp"
#include "model/rewriter.hpp"

namespace tw {
namespace {

using namespace gltf;

constexpr const char* extension_obstacle = "the extension ";
using namespace std::literals;
using Meaning = VertexStream::Meaning;

/// The primitives that have the same vertices, and so are rewritten together or not at all.
struct Group {
    struct Member {
        const Json* mesh = nullptr;
        Json* primitive = nullptr;
        std::size_t list = 0;
    };

    std::vector<Attribute> attributes;
    std::vector<Member> members;
    /// The accessor of each of the geometry's lists, unless it has none.
    std::vector<std::optional<std::size_t>> index_accessors;
    /// Why it passes through, or empty.
    std::string obstacle;
    Geometry geometry;
    MeshReport report;
};

std::vector<Group> find_groups(Document& document) {
    std::vector<Group> groups;
    std::map<std::string, std::size_t> by_attributes;
    std::map<std::pair<std::size_t, std::optional<std::size_t>>, std::size_t> by_indices;
    for (std::size_t mesh_index = 0; mesh_index < list(document.json, "meshes").size(); ++mesh_index) {
        Json& mesh = document.json["meshes"][mesh_index];
        for (std::size_t index = 0; index < list(mesh, "primitives").size(); ++index) {
            Json& primitive = mesh["primitives"][index];
            std::vector<Attribute> attributes = attributes_of(primitive);
            std::string key;
            for (const auto& [name, accessor, target] : attributes) {
                key += std::format("{} {} {}:{}", accessor, target ? *target + 1 : 0, name.size(), name);
            }
            const auto [found, is_new] = by_attributes.try_emplace(std::move(key), groups.size());
            if (is_new) groups.push_back({.attributes = std::move(attributes)});

            Group& group = groups[found->second];
            const std::optional<std::size_t> indices = optional_number(primitive, "indices");
            const auto [triangles, is_first] =
                by_indices.try_emplace({found->second, indices}, group.index_accessors.size());
            if (is_first) group.index_accessors.push_back(indices);
            group.members.push_back({&mesh, &primitive, triangles->second});
        }
    }
    return groups;
}

std::vector<std::size_t> accessors_of(const Group& group) {
    std::vector<std::size_t> accessors;
    accessors.reserve(group.attributes.size() + group.index_accessors.size());
    for (const Attribute& attribute : group.attributes) accessors.push_back(attribute.accessor);
    for (const std::optional<std::size_t>& indices : group.index_accessors) {
        if (indices) accessors.push_back(*indices);
    }
    return accessors;
}

Meaning meaning_of(const Attribute& attribute) {
    const std::string_view name = attribute.name;
    if (attribute.target) return Meaning::morph;
    if (name == "POSITION") return Meaning::position;
    if (name == "NORMAL") return Meaning::normal;
    if (name == "TANGENT") return Meaning::tangent;
    if (name.starts_with("COLOR_") || name.starts_with("TEXCOORD_")) return Meaning::color_or_uv;
    return name.starts_with("WEIGHTS_") ? Meaning::skin_weights : Meaning::other;
}

/// An extension may count on the order of vertices or triangles, unless it is known not to.
std::string find_obstacle(const Document& document, const Group& group, Allowance& allowance) {
    for (const Group::Member& member : group.members) {
        if (const auto name = unknown_extension_of(*member.mesh, *member.primitive)) return extension_obstacle + *name;
        if (optional_number(*member.primitive, "mode").value_or(triangles_mode) != triangles_mode) {
            return "points, lines, strips or fans";
        }
    }
    if (std::ranges::count(group.attributes, Meaning::position, meaning_of) == 0) return "no positions";

    std::size_t size = vertex_count(document, *group.members.front().primitive) * sizeof(std::uint32_t);
    for (const std::size_t index : accessors_of(group)) {
        const Json& accessor = document.get("accessors", index);
        if (!is_plain(document, accessor)) return "data that has an extension";
        size += unpacked_size(accessor);
    }
    return allowance.take(size) ? "" : "data far larger unpacked than in the file";
}

bool is_blended(const Document& document, const Json& primitive) {
    const std::optional<std::size_t> material = optional_number(primitive, "material");
    return material && text(document.get("materials", *material), "alphaMode") == "BLEND";
}

void check_finite(const Elements& positions) {
    for (std::size_t vertex = 0, count = positions.count(); vertex < count; ++vertex) {
        if (!std::isfinite(positions.stored(vertex, 0) + positions.stored(vertex, 1) + positions.stored(vertex, 2))) {
            throw Malformed("has a position that is infinite or not a number");
        }
    }
}

Geometry read_geometry(const Document& document, const Group& group, Work& work) {
    Geometry geometry;
    for (const Attribute& attribute : group.attributes) {
        work.check();
        geometry.streams.push_back(
            {meaning_of(attribute), unpack(document, document.get("accessors", attribute.accessor))});
        if (attribute.name == "POSITION") check_finite(geometry.streams.back().elements);
    }
    for (const std::optional<std::size_t>& accessor : group.index_accessors) {
        std::vector<std::uint32_t>& indices = geometry.lists.emplace_back().indices;
        if (accessor) {
            indices = unpack_indices(document, *accessor, geometry.vertex_count());
        } else {
            indices.resize(geometry.vertex_count());
            std::iota(indices.begin(), indices.end(), 0U);
        }
    }
    for (const Group::Member& member : group.members) {
        geometry.lists[member.list].keeps_order |= is_blended(document, *member.primitive);
    }
    return geometry;
}

/// What is done to a group's geometry. It refers to nothing, so it can outlive its document.
struct GeometryJob {
    Geometry geometry;
    MeshSettings settings;
    bool has_neighbours = false;
    /// How many primitives draw each of the geometry's lists.
    std::vector<std::uint64_t> draws;
    MeshReport report;

    std::uint64_t cache_misses() {
        const std::vector<std::uint64_t> misses = count_cache_misses(geometry);
        return std::inner_product(misses.begin(), misses.end(), draws.begin(), std::uint64_t{0});
    }

    void run(Work& work) {
        report.cache_misses_before = cache_misses();
        merge_equal_vertices(geometry, work);
        if (settings.simplify.value_or(1) < 1) report.error = simplify(geometry, settings, has_neighbours, work);
        order_for_gpu(geometry, settings.for_compression, work);
        report.cache_misses_after = cache_misses();
    }
};

/// A call into meshoptimizer can't be interrupted, and takes a second on a million triangles. So a large job gets a
/// thread that a cancel needn't wait for: it ends by itself, once that call returns.
GeometryJob run_aside(GeometryJob job, const Work& work) {
    std::packaged_task<GeometryJob()> task([job = std::move(job), stop = work.stop_token()]() mutable {
        Work serial(stop);
        job.run(serial);
        return std::move(job);
    });
    std::future<GeometryJob> done = task.get_future();
    std::thread(std::move(task)).detach();
    while (done.wait_for(5ms) != std::future_status::ready) work.check();
    return done.get();
}

void optimize_group(const Document& document, Group& group, const MeshSettings& settings, Work& work) {
    constexpr std::size_t most_corners_in_place = 100'000;
    GeometryJob job{.geometry = read_geometry(document, group, work),
                    .settings = settings,
                    .draws = std::vector<std::uint64_t>(group.index_accessors.size())};
    for (const Group::Member& member : group.members) {
        ++job.draws[member.list];
        job.has_neighbours |= list(*member.mesh, "primitives").size() > 1;
    }
    std::size_t corners = 0;
    for (const TriangleList& triangles : job.geometry.lists) corners += triangles.indices.size();
    if (corners > most_corners_in_place) {
        job = run_aside(std::move(job), work);
    } else {
        job.run(work);
    }
    group.geometry = std::move(job.geometry);
    group.report = std::move(job.report);
}

/// The accessors that something other than a rewritten primitive reads.
std::set<std::size_t> find_needed_accessors(const Document& document, const std::vector<Group>& groups) {
    std::set<std::size_t> needed = accessors_of_extensions(document);
    const auto add = [&](const Json& owner, const char* key) {
        if (const std::optional<std::size_t> accessor = optional_number(owner, key)) needed.insert(*accessor);
    };
    for (const Json& skin : list(document.json, "skins")) add(skin, "inverseBindMatrices");
    for (const Json& animation : list(document.json, "animations")) {
        for (const Json& sampler : list(animation, "samplers")) {
            add(sampler, "input");
            add(sampler, "output");
        }
    }
    for (const Group& group : groups) {
        if (group.obstacle.empty()) continue;
        for (const std::size_t accessor : accessors_of(group)) needed.insert(accessor);
    }
    return needed;
}

void write_back(Group& group, Rewriter& rewriter) {
    for (std::size_t stream = 0; stream < group.attributes.size(); ++stream) {
        const auto& [name, original, target] = group.attributes[stream];
        const std::size_t accessor =
            rewriter.replace(original, std::move(group.geometry.streams[stream].elements), Target::vertices);
        for (const Group::Member& member : group.members) {
            Json& owner = target ? member.primitive->at("targets").at(*target) : member.primitive->at("attributes");
            owner.at(name) = accessor;
        }
    }
    std::vector<std::size_t> accessors;
    for (const TriangleList& triangles : group.geometry.lists) {
        const std::optional<std::size_t> original = group.index_accessors[accessors.size()];
        accessors.push_back(rewriter.replace(original, from_indices(triangles.indices), Target::indices));
    }
    for (const Group::Member& member : group.members) (*member.primitive)["indices"] = accessors[member.list];
    group.geometry = {};
}

MeshReport sum_up(const std::vector<Group>& groups, bool will_round) {
    MeshReport total;
    std::map<std::string, std::size_t> passed_through;
    for (const Group& group : groups) {
        total.cache_misses_before += group.report.cache_misses_before;
        total.cache_misses_after += group.report.cache_misses_after;
        total.error = std::max(total.error, group.report.error);
        if (!group.obstacle.empty()) passed_through[group.obstacle] += group.members.size();
    }
    for (const auto& [obstacle, count] : passed_through) {
        const bool is_rounded = will_round && !obstacle.starts_with(extension_obstacle);
        const std::string_view fate = is_rounded ? "went straight to rounding" : "passed through unchanged";
        total.notes.push_back(std::format("{} with {} {}", counted(count, "primitive"), obstacle, fate));
    }
    return total;
}

std::vector<std::string> describe_files_of_extensions(const Document& document) {
    std::vector<std::string> notes;
    for_each_member(document.json, [&](const std::string& key, const Json& value, bool in_extension) {
        if (!in_extension || key != "uri" || !value.is_string()) return;
        const auto& uri = value.get_ref<const std::string&>();
        if (uri.starts_with("data:")) return;
        notes.push_back(std::format("an extension names \"{}\", which is not embedded", uri));
    });
    return notes;
}

}  // namespace

MeshReport optimize_meshes(Model& model, const MeshSettings& settings, Work& work) {
    Document& document = model.document();
    document.require_buffers();
    MeshReport report;
    blaming(document.file, [&] {
        Allowance allowance(document);
        std::vector<Group> groups = find_groups(document);
        // Whatever compressed a model has ordered it too.
        const bool stays = settings.simplify.value_or(1) >= 1 &&
                           (settings.for_compression ? is_compressed_and_rounded(document) : is_compressed(document));
        const bool will_round = !stays && (settings.for_compression || is_compressed(document));
        for (Group& group : groups) {
            group.obstacle = stays ? "data that is compressed already" : find_obstacle(document, group, allowance);
            document.has_new_meshes |= group.obstacle.empty();
        }

        // With many animations, a walk through the document takes longer than all the meshes.
        constexpr std::size_t walks = 2;
        std::set<std::size_t> needed;
        std::vector<std::string> file_notes;
        std::atomic<std::size_t> done = 0;
        work.for_range(walks + groups.size(), [&](std::size_t task) {
            if (task == 0) {
                needed = find_needed_accessors(document, groups);
            } else if (task == 1) {
                file_notes = describe_files_of_extensions(document);
            } else {
                Group& group = groups[task - walks];
                if (group.obstacle.empty()) optimize_group(document, group, settings, work);
                work.progress(static_cast<double>(++done) / groups.size());
            }
        });

        Rewriter rewriter(document, std::move(needed));
        for (Group& group : groups) {
            work.check();
            if (group.obstacle.empty()) write_back(group, rewriter);
        }
        rewriter.finish(allowance, work);
        report = sum_up(groups, will_round);
        std::ranges::move(file_notes, std::back_inserter(report.notes));
    });
    return report;
}

}  // namespace tw
