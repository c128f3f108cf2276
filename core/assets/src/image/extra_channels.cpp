#include "image/extra_channels.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "image/packed_pixels.hpp"

namespace tw {
namespace {

using Kind = ExtraChannel::Kind;

std::string subject_of(const ExtraChannel& channel, int index) {
    const char* const noun = channel.kind == Kind::spot ? "Spot channel" : "Extra channel";
    return channel.name.empty() ? std::format("{} {}", noun, index + 1) : std::format("{} \"{}\"", noun, channel.name);
}

}  // namespace

ExtraChannels::ExtraChannels(std::size_t count, std::optional<std::size_t> transparency,
                             std::vector<ExtraChannel> saved, Kind rest)
    : channels_(std::move(saved)) {
    if (transparency && *transparency <= channels_.size() && channels_.size() < count) {
        channels_.emplace(channels_.begin() + static_cast<std::ptrdiff_t>(*transparency));
    }
    channels_.resize(count, {.kind = rest});
    if (transparency && *transparency < count) channels_[*transparency].kind = Kind::transparency;
    for (const Kind kind : {Kind::painted, Kind::transparency}) {
        const auto found = std::ranges::find(channels_, kind, &ExtraChannel::kind);
        if (found != channels_.end()) alpha_ = static_cast<int>(found - channels_.begin());
    }
}

bool ExtraChannels::has_transparency() const { return alpha_ && channels_[*alpha_].kind == Kind::transparency; }

void ExtraChannels::settle(Decoded& decoded, Work& work) const {
    for (int index = 0; index < std::ssize(channels_); ++index) {
        const ExtraChannel& channel = channels_[index];
        if (channel.kind == Kind::transparency) continue;
        const char* fate = "was left out";
        if (index == alpha_) {
            fate = fill_unused_alpha(decoded.image, work) ? "is empty, so the image is opaque" : "was taken as alpha";
        }
        decoded.notes.push_back(std::format("{} {}.", subject_of(channel, index), fate));
    }
}

}  // namespace tw
