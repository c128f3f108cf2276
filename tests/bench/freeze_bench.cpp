// An editor with one more menu, whose two items do the same work: halve every image under the folder that
// TICKWORK_IMAGES names. Each prints the longest time between two frames while it ran, and how long it took.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/resample.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/host/host.hpp>
#include <tickwork/ui/widgets.hpp>

namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

void halve(const fs::path& file) {
    tw::Work work;
    const tw::Texture texture = tw::read_texture(file, std::nullopt, work);
    tw::MemorySink sink;
    tw::write_png(tw::next_mip(texture.image, texture.role, {}, work), sink, work);
}

tw::Task<> halve_on_worker(fs::path file) {
    co_await tw::on_worker([&] { halve(file); });
}

class WorkPanel {
public:
    explicit WorkPanel(const fs::path& folder) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
            if (tw::has_image_extension(entry.path())) files_.push_back(entry.path());
        }
    }

    void operator()(tw::EditorContext& editor) {
        if (began_) time_frame();
        if (tw::ui::button("Work")) ImGui::OpenPopup("Work");
        if (!ImGui::BeginPopup("Work")) return;
        if (tw::ui::menu_item("Straight from the menu")) {
            begin();
            std::ranges::for_each(files_, halve);
        }
        if (tw::ui::menu_item("On the runner")) {
            begin();
            job_ =
                editor.runner.start("Halve", tw::for_each(files_, 2 * editor.runner.workers().size(), halve_on_worker));
        }
        ImGui::EndPopup();
    }

private:
    void begin() {
        began_ = last_frame_ = Clock::now();
        longest_gap_ = {};
    }

    void time_frame() {
        const Clock::time_point now = Clock::now();
        longest_gap_ = std::max<Milliseconds>(longest_gap_, now - std::exchange(last_frame_, now));
        // As for a user who keeps the pointer moving, frames come at the display's rate.
        tw::ui::request_redraw(0.001F);
        if (!job_.is_finished()) return;
        std::printf("gap %.1f total %.1f\n", longest_gap_.count(), Milliseconds(now - *began_).count());
        std::fflush(stdout);
        began_.reset();
    }

    std::vector<fs::path> files_;
    tw::AnyJob job_;
    std::optional<Clock::time_point> began_;
    Clock::time_point last_frame_;
    Milliseconds longest_gap_{};
};

}  // namespace

int main(int argc, char** argv) {
    const char* folder = std::getenv("TICKWORK_IMAGES");
    tw::Host host;
    host.panels.push_back({"Freeze", WorkPanel(folder != nullptr ? folder : ".")});
    return host.run(argc, argv);
}
