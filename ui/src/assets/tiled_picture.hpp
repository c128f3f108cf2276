#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <imgui_internal.h>

#include <tickwork/ui/previews.hpp>

#include "background.hpp"

namespace tw::ui::browser {

/// Draws a picture of any size from small textures, so that the cost follows the screen and not the picture.
/// A job uploads the ones in view, in slices. Until they are all there, what was drawn before stays.
class TiledPicture {
public:
    explicit TiledPicture(Runner& runner) : job_(runner) {}

    /// Stretches the picture over `frame`, and draws the part inside `clip`.
    void draw(std::shared_ptr<const Picture> picture, PictureLook look, const ImRect& frame, const ImRect& clip);
    void clear();

private:
    using Place = std::pair<int, int>;  ///< Column and row.
    struct Sheet {
        std::shared_ptr<const Picture> picture;
        PictureLook look;
        int reduction = 0;
        std::map<Place, GpuImage> tiles;
    };

    Task<> upload_missing();

    Sheet wanted_;
    Sheet stand_in_;
    bool is_complete_ = false;
    bool has_uploaded_ = false;
    std::vector<Place> missing_;
    JobSlot job_;
};

}  // namespace tw::ui::browser
