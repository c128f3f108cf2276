tickwork_library(assets)
target_link_libraries(tickwork_assets
    PUBLIC tickwork::base
    PRIVATE tickwork::platform hwy::hwy nlohmann_json::nlohmann_json lib::xxhash
            lib::png16 lib::z-ng lib::jpeg lib::webp lib::tiff lib::lcms2 lib::exif OpenEXR::OpenEXR lib::zstd
            lib::meshoptimizer lib::sndfile lib::FLAC lib::vorbisenc lib::vorbis lib::ogg lib::soxr)
target_precompile_headers(tickwork_assets PRIVATE ${tickwork_standard_headers})

# A fused multiply-add rounds differently, and outputs must be the same bytes on every processor.
target_compile_options(tickwork_assets PRIVATE -ffp-contract=off $<$<CONFIG:Debug>:-O1>)
# The block encoders keep small arrays of vectors in registers only if their loops are unrolled. And GCC would copy
# such arrays 16 bytes at a time, even in code for wider registers, which stalls the next load of each vector.
set(encoder_options -O3)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND encoder_options -mmove-max=512 -mstore-max=512)
endif()
set_source_files_properties(src/blocks/encode_bc1_to_bc5.cpp src/blocks/encode_bc6h.cpp src/blocks/encode_bc7.cpp
    src/blocks/encode_astc.cpp src/blocks/pack_astc.cpp src/blocks/uastc_hints.cpp
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:${encoder_options}>")
# A model is drawn many times a second, and nothing there reads errno or the processor's exception flags.
set(drawing band_colors draw facet pose projection texture_map)
list(TRANSFORM drawing REPLACE ".+" "src/scene/\\0.cpp")
# The same options let GCC vectorise the projection of a panorama.
set_source_files_properties(${drawing} src/cube/faces.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3;-fno-math-errno;-fno-trapping-math>")
# These loops over floats are left to the compiler to vectorise.
set_source_files_properties(src/image/light.cpp src/image/resample_floats.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3;-fno-math-errno;-fno-trapping-math>")
# Highway builds each kernel for SSE2, AVX2 and AVX-512. Its other x86 levels would only lengthen the build.
set(unused_levels "HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2")
target_compile_definitions(tickwork_assets PRIVATE "HWY_DISABLED_TARGETS=(${unused_levels})")
