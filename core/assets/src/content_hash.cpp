#include <tickwork/assets/content_hash.hpp>

#include <cerrno>
#include <format>
#include <fstream>
#include <memory>
#include <new>
#include <system_error>

#include <xxhash.h>

#include <tickwork/base/file.hpp>

namespace tw {

std::string content_hash(const std::filesystem::path& file, Work& work) {
    const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(), XXH3_freeState);
    if (!state) throw std::bad_alloc();
    XXH3_128bits_reset(state.get());

    std::ifstream stream(file, std::ios::binary);
    std::string piece(1 << 16, '\0');
    while (stream) {
        work.check();
        stream.read(piece.data(), std::ssize(piece));
        XXH3_128bits_update(state.get(), piece.data(), stream.gcount());
    }
    if (!stream.eof()) throw FileError(file, std::generic_category().message(errno));
    const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
    return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace tw
