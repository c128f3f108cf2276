#pragma once

#include <string>
#include <string_view>

#include <tickwork/base/sink.hpp>
#include <tickwork/tool/parameter.hpp>

namespace tw {

/// Writes JSON piece by piece, so that a document of any length takes little memory.
/// Bytes that aren't UTF-8 become U+FFFD.
class JsonWriter {
public:
    explicit JsonWriter(Sink& sink) : sink_(sink) {}

    /// `bracket` is `{` or `[`.
    JsonWriter& open(char bracket);
    JsonWriter& close();
    JsonWriter& key(std::string_view name);
    JsonWriter& text(std::string_view text);
    JsonWriter& value(const Value& value);

private:
    void separate();

    Sink& sink_;
    std::string buffer_;
    std::string closers_;
    bool needs_comma_ = false;
};

}  // namespace tw
