#include <tickwork/coro/workers.hpp>

#include "pool.hpp"

namespace tw {
namespace {

struct Disposal final : detail::Chore {
    explicit Disposal(std::unique_ptr<detail::Garbage> value) : garbage(std::move(value)) {
        lane = detail::Lane::high;  // Memory goes back before a batch's next item asks for more.
    }
    void run(std::size_t /*worker*/) override { delete this; }

    std::unique_ptr<detail::Garbage> garbage;
};

}  // namespace

std::size_t Workers::size() const { return pool_->size(); }

void Workers::for_range(std::size_t count, const std::function<void(std::size_t)>& body) const {
    pool_->for_range(count, body);
}

void Workers::discard(std::unique_ptr<detail::Garbage> garbage) const {
    detail::Chain<detail::Chore> chores;
    chores.push(*new Disposal(std::move(garbage)));
    pool_->post(chores, false);
}

}  // namespace tw
