#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tickwork/ui/drawable_model.hpp>

#include "background.hpp"

namespace tw::ui::browser {

/// Keeps pictures of some models up to date, and in step with each other. While what is wanted keeps changing, they
/// are as fine as can be drawn smoothly. Once it rests they are drawn in full, and after that they cost nothing.
class ModelPictures {
public:
    struct Order {
        std::shared_ptr<const DrawableModel> model;
        ModelShot shot;

        bool operator==(const Order&) const = default;
    };

    explicit ModelPictures(Runner& runner) : runner_(runner), job_(runner) {}

    /// Call it once in each frame. It returns the latest pictures, one for each order, or none yet.
    const std::vector<ModelPicture>& update(std::vector<Order> orders);
    /// Whether the pictures are those that were last ordered, in full.
    [[nodiscard]] bool is_finished() const { return !job_.is_busy() && !has_news_ && error_.empty(); }
    [[nodiscard]] const std::string& error() const { return error_; }
    void clear();

private:
    Task<> catch_up();
    Task<> draw(std::vector<Order> orders, int coarseness);

    Runner& runner_;
    std::vector<Order> wanted_;
    std::vector<ModelPicture> latest_;
    /// Holding these keeps their textures from being used again, so a new picture always looks new to the window.
    std::vector<ModelPicture> shown_;
    bool has_news_ = false;
    bool is_drafting_ = false;
    /// 0 is in full, 1 is without antialiasing, and each further step has half the pixels.
    int coarseness_ = 1;
    std::string error_;
    JobSlot job_;
};

}  // namespace tw::ui::browser
