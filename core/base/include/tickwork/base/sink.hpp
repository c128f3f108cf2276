#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tw {

using Bytes = std::span<const std::uint8_t>;

[[nodiscard]] inline Bytes to_bytes(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

[[nodiscard]] inline std::string_view to_text(Bytes bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Where a writer puts a file's bytes. A write that fails throws.
class Sink {
public:
    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    virtual void write(Bytes bytes) = 0;
    void write(std::string_view text) { write(to_bytes(text)); }

    /// Replaces bytes already written, for a header that holds the file's length.
    virtual void overwrite(std::uint64_t offset, Bytes bytes) = 0;

    /// How many bytes have been written.
    [[nodiscard]] virtual std::uint64_t size() const = 0;
};

class MemorySink final : public Sink {
public:
    using Sink::write;
    void write(Bytes bytes) override;
    void overwrite(std::uint64_t offset, Bytes bytes) override;
    [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }

    [[nodiscard]] const std::vector<std::uint8_t>& bytes() const { return bytes_; }

private:
    std::vector<std::uint8_t> bytes_;
};

}  // namespace tw
