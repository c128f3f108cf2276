#include "tiled_picture.hpp"

#include <algorithm>
#include <cmath>

#include <tickwork/ui/context.hpp>

#include "surface.hpp"

namespace tw::ui::browser {
namespace {

constexpr int tile_side = 256;

/// The smallest that still has a pixel for each of the screen's.
int reduction_for(const Picture& picture, const ImRect& frame) {
    const ImVec2 screen = frame.GetSize() * ImGui::GetIO().DisplayFramebufferScale;
    int reduction = 0;
    while (reduction + 1 < picture.reductions() && picture.size(reduction + 1).width >= std::floor(screen.x) &&
           picture.size(reduction + 1).height >= std::floor(screen.y)) {
        ++reduction;
    }
    return reduction;
}

PixelArea area_of(std::pair<int, int> place, PixelSize size) {
    const int x = place.first * tile_side;
    const int y = place.second * tile_side;
    return {x, y, std::min(tile_side, size.width - x), std::min(tile_side, size.height - y)};
}

std::vector<std::pair<int, int>> places_in(PixelSize size, const ImRect& frame, const ImRect& clip) {
    const ImVec2 pixels = to_vector(size);
    const auto tile_at = [&](ImVec2 point) {
        return ImClamp((point - frame.Min) / frame.GetSize() * pixels, {0, 0}, pixels - ImVec2(1, 1)) / tile_side;
    };
    const ImVec2 first = tile_at(clip.Min);
    const ImVec2 last = tile_at(clip.Max);
    std::vector<std::pair<int, int>> places;
    for (int column = static_cast<int>(first.x); column <= static_cast<int>(last.x); ++column) {
        for (int row = static_cast<int>(first.y); row <= static_cast<int>(last.y); ++row) {
            places.emplace_back(column, row);
        }
    }
    return places;
}

}  // namespace

void TiledPicture::draw(std::shared_ptr<const Picture> picture, PictureLook look, const ImRect& frame,
                        const ImRect& clip) {
    const int reduction = reduction_for(*picture, frame);
    // While the exposure is dragged, each sheet is finished before the next, or none would ever show.
    const bool is_behind = picture == wanted_.picture && !is_complete_ && look.exposure != wanted_.look.exposure;
    if (is_behind) {
        look.exposure = wanted_.look.exposure;
        request_redraw();
    }
    if (picture != wanted_.picture || look != wanted_.look || reduction != wanted_.reduction) {
        if (std::exchange(is_complete_, false)) stand_in_ = std::move(wanted_);
        wanted_ = {std::move(picture), look, reduction, {}};
    }
    // A margin is uploaded too, so that a pan finds its tiles ready.
    ImRect near = ImGui::GetCurrentWindow()->ClipRect;
    near.Expand(tile_side / 4.0F);
    const std::vector<Place> places = places_in(wanted_.picture->size(reduction), frame, near);
    std::erase_if(wanted_.tiles, [&](const auto& tile) { return !std::ranges::binary_search(places, tile.first); });
    missing_ = places;
    std::erase_if(missing_, [&](Place place) { return wanted_.tiles.contains(place); });
    if (missing_.empty()) {
        is_complete_ = true;
        stand_in_ = {};
    } else if (!job_.is_busy()) {
        job_.start("Upload the preview", upload_missing());
    }
    // A texture's id may be an old one's, which would make the frame look unchanged.
    if (std::exchange(has_uploaded_, false)) request_redraw();

    const Sheet& sheet = stand_in_.picture ? stand_in_ : wanted_;
    const PixelSize size = sheet.picture->size(sheet.reduction);
    const ImVec2 scale = frame.GetSize() / to_vector(size);
    ImGui::GetWindowDrawList()->PushClipRect(clip.Min, clip.Max, true);
    for (const auto& [place, image] : sheet.tiles) {
        const ImVec2 from = to_vector({place.first * tile_side, place.second * tile_side});
        const ImRect tile(frame.Min + from * scale, frame.Min + (from + to_vector(image.size)) * scale);
        if (tile.Overlaps(clip)) draw_image(image, tile.Min, tile.Max);
    }
    ImGui::GetWindowDrawList()->PopClipRect();
    if (is_complete_ && !is_behind) mark("Picture", clip.Min, clip.Max);
}

void TiledPicture::clear() {
    job_.cancel();
    wanted_ = stand_in_ = {};
    is_complete_ = false;
    missing_.clear();
}

Task<> TiledPicture::upload_missing() {
    while (!missing_.empty()) {
        const Place place = missing_.back();
        missing_.pop_back();
        const PixelArea area = area_of(place, wanted_.picture->size(wanted_.reduction));
        wanted_.tiles[place] = wanted_.picture->upload(wanted_.reduction, area, wanted_.look);
        has_uploaded_ = true;
        co_await slice();
    }
}

}  // namespace tw::ui::browser
