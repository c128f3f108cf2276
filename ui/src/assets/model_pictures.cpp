#include "model_pictures.hpp"

#include <algorithm>
#include <cmath>

namespace tw::ui::browser {
namespace {

using namespace std::chrono_literals;

/// Fewer pixels than this would save little, since the triangles cost the same at any size.
constexpr double fewest_pixels = 100'000;

int coarsest_for(PixelSize size) {
    return 1 + static_cast<int>(std::log2(std::max(1.0, 1.0 * size.width * size.height / fewest_pixels)));
}

ModelShot coarsened(ModelShot shot, int coarseness) {
    if (coarseness == 0) return shot;
    const double scale = std::exp2((1 - coarseness) / 2.0);
    const auto scaled = [&](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
    shot.size = {scaled(shot.size.width), scaled(shot.size.height)};
    shot.line_width = std::max(1.0F, static_cast<float>(shot.line_width * scale));
    shot.antialias = false;
    return shot;
}

}  // namespace

const std::vector<ModelPicture>& ModelPictures::update(std::vector<Order> orders) {
    if (orders.size() != wanted_.size()) clear();
    if (orders != wanted_) {
        // A draft is left to end, or else none would while the camera moves.
        const bool is_worth_ending =
            is_drafting_ && std::ranges::equal(orders, wanted_, {}, &Order::model, &Order::model);
        wanted_ = std::move(orders);
        if (!is_worth_ending) job_.start("Draw the model", catch_up());
    }
    if (std::exchange(has_news_, false)) shown_ = std::exchange(latest_, {});
    return shown_;
}

void ModelPictures::clear() {
    job_.cancel();
    wanted_.clear();
    latest_.clear();
    shown_.clear();
    has_news_ = is_drafting_ = false;
    error_.clear();
}

Task<> ModelPictures::catch_up() {
    error_.clear();
    is_drafting_ = true;
    try {
        int drawn_at = 0;
        for (std::vector<Order> drawn; drawn != wanted_;) {
            drawn = wanted_;
            drawn_at = std::min(coarseness_, coarsest_for(drawn.front().shot.size));
            const TimePoint start = runner_.now();
            co_await draw(drawn, drawn_at);
            const Duration took = runner_.now() - start;
            coarseness_ = std::max(0, drawn_at + (took > 30ms ? 1 : took < 12ms ? -1 : 0));
        }
        is_drafting_ = false;
        if (drawn_at == 0) co_return;
        co_await delay(100ms);
        co_await draw(wanted_, 0);
    } catch (const std::exception& error) {
        is_drafting_ = false;
        error_ = cause_of(error);
    }
}

Task<> ModelPictures::draw(std::vector<Order> orders, int coarseness) {
    std::vector<ModelPicture> pictures;
    pictures.reserve(orders.size());
    for (const Order& order : orders) pictures.push_back(co_await order.model->draw(coarsened(order.shot, coarseness)));
    latest_ = std::move(pictures);
    has_news_ = true;
}

}  // namespace tw::ui::browser
