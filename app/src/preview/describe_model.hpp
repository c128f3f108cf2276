#pragma once

#include <filesystem>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/model.hpp>
#include <tickwork/platform/files.hpp>

#include "uploader.hpp"

namespace tw {

/// A file as it was when it was looked for.
struct TriedFile {
    std::filesystem::path path;
    FileStatus status;
};

struct OpenedModel {
    Held<Model> model;
    /// Where its buffers, materials and textures were looked for.
    std::vector<TriedFile> tried;
};

/// Of the files that it names, only those in `project` are opened or, for a model outside it, those beside the model.
[[nodiscard]] Task<OpenedModel> open_model(Workers workers, std::filesystem::path file, std::filesystem::path project);

// These are for a worker, and throw `FileError` for a damaged model.

/// One that is sound but can't be drawn has its facts, and a warning that says why.
[[nodiscard]] Preview describe_model(const OpenedModel& opened, const Workers& workers, const Uploader& upload,
                                     Work& work);
/// 8-bit RGBA with a clear background. It is empty if the model can't be drawn, or shows nothing.
[[nodiscard]] Image model_thumbnail(Model& model, int side, Work& work);

}  // namespace tw
