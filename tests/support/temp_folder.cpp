#include "support/temp_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include <tickwork/base/file.hpp>
#include <tickwork/base/sink.hpp>

namespace tw::test {

TempFolder::TempFolder() {
    std::string name = std::filesystem::temp_directory_path() / "tickwork-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
    path_ = name;
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(const std::filesystem::path& name, std::string_view content) const {
    auto file = path_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file;
}

std::string TempFolder::read(const std::filesystem::path& name) const {
    Work work;
    return std::string(to_text(read_file(path_ / name, work)));
}

}  // namespace tw::test
