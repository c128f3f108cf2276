#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <tickwork/tool/engine.hpp>
#include <tickwork/ui/asset_browser.hpp>

#include "driver.hpp"
#include "fake_previews.hpp"
#include "support/temp_folder.hpp"

namespace tw::test {

/// An asset browser alone in a window, with three tools: Shrink for images, Level for sounds, and Copy for any file.
class BrowserTest : public testing::Test {
protected:
    explicit BrowserTest(ImVec2 size = {1000, 500});

    /// Writes small images.
    void add_images(const std::vector<std::string>& names) const;
    /// Writes 0.png, 1.png and so on.
    void add_numbered_images(int count) const;
    /// Opens the project, and waits for its listing.
    void open();
    /// The names on show, in order.
    [[nodiscard]] std::vector<std::string> files();
    void until_files(const std::vector<std::string>& names);
    /// Waits for the browser to open a form.
    BatchRequest opened_form();

    TempFolder project;
    Registry tools;
    FakePreviews previews;
    Runner runner{{.workers = 2}};
    Engine engine{runner};
    std::optional<BatchRequest> form;
    AssetBrowser browser;
    /// Draws in the pane's place while it is set.
    std::function<void()> instead;
    Driver ui;
};

}  // namespace tw::test
