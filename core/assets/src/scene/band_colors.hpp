#pragma once

#include <vector>

#include "scene/facet.hpp"

namespace tw::scene {

/// The samples of one pixel that an element shows in.
struct Coverage {
    int x = 0;
    int y = 0;
    double centre_x = 0;  ///< Their middle, which is inside the element even at its edge.
    double centre_y = 0;
    float weight = 0;  ///< Their share of the pixel, less what nearer layers hide.
};

/// Adds up what some rows of pixels show. Layers blend as sRGB values, as they do in a browser.
class BandColors {
public:
    BandColors(const Projection& projection, const DrawOptions& options, Interval columns, Interval rows);

    /// Returns how much of what lies behind it the facet hides, from 0 to 1.
    float add(const Facet& facet, const Coverage& coverage);
    /// Lays the sums over the background, which the image already has.
    void write(Image& image);

private:
    struct Sum {
        Vec3 color;  ///< Premultiplied.
        float alpha = 0;
    };
    struct Waiting {
        Sum* sum = nullptr;
        float weight = 0;
    };

    void light_waiting();

    const Projection& projection_;
    const DrawOptions& options_;
    Interval columns_;
    Interval rows_;
    std::vector<Sum> sums_;
    SurfacePoints points_;
    std::array<Waiting, SurfacePoints::capacity> waiting_;
};

}  // namespace tw::scene
