#include <tickwork/platform/sound_device.hpp>

#include <algorithm>
#include <string>

#include <SDL3/SDL_audio.h>
#include <SDL3/SDL_events.h>
#include <SDL3/SDL_hints.h>
#include <SDL3/SDL_init.h>
#include <uv.h>

namespace tw {
namespace {

/// SDL 3 is looked up by name and never linked. Dear ImGui's package links SDL 2, many of whose functions have the same
/// names, and the linker would take whichever library came first.
class Sdl {
    static uv_lib_t open() {
        uv_lib_t library{};
        if (uv_dlopen("libSDL3.so.0", &library) == 0) return library;
        const std::string cause = uv_dlerror(&library);
        uv_dlclose(&library);
        throw NoSoundDevice(cause);
    }

    template <class Function>
    Function* find(const char* name) {
        void* address = nullptr;
        if (uv_dlsym(&library_, name, &address) != 0) throw NoSoundDevice(uv_dlerror(&library_));
        return reinterpret_cast<Function*>(address);
    }

    uv_lib_t library_ = open();

public:
#define TICKWORK_SDL_FUNCTION(name) decltype(SDL_##name)* const name = find<decltype(SDL_##name)>("SDL_" #name)
    TICKWORK_SDL_FUNCTION(ClearAudioStream);
    TICKWORK_SDL_FUNCTION(DestroyAudioStream);
    TICKWORK_SDL_FUNCTION(FlushAudioStream);
    TICKWORK_SDL_FUNCTION(GetAudioDeviceFormat);
    TICKWORK_SDL_FUNCTION(GetAudioStreamQueued);
    TICKWORK_SDL_FUNCTION(GetError);
    TICKWORK_SDL_FUNCTION(InitSubSystem);
    TICKWORK_SDL_FUNCTION(LockAudioStream);
    TICKWORK_SDL_FUNCTION(OpenAudioDeviceStream);
    TICKWORK_SDL_FUNCTION(PollEvent);
    TICKWORK_SDL_FUNCTION(PutAudioStreamData);
    TICKWORK_SDL_FUNCTION(QuitSubSystem);
    TICKWORK_SDL_FUNCTION(ResumeAudioStreamDevice);
    TICKWORK_SDL_FUNCTION(SetAudioStreamFormat);
    TICKWORK_SDL_FUNCTION(SetHint);
    TICKWORK_SDL_FUNCTION(UnlockAudioStream);
#undef TICKWORK_SDL_FUNCTION
};

const Sdl& sdl() {
    static const Sdl functions;
    return functions;
}

void check(bool succeeded) {
    if (!succeeded) throw NoSoundDevice(sdl().GetError());
}

SDL_AudioSpec spec_of(SampleLayout layout) { return {SDL_AUDIO_F32, layout.channels, layout.rate}; }

SDL_AudioStream* open_stream(SampleLayout best) {
    // A sound server refuses the highest rates that files have.
    const SDL_AudioSpec spec = spec_of({std::min(best.rate, 192000), best.channels});
    SDL_AudioStream* stream = sdl().OpenAudioDeviceStream(SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, &spec, nullptr, nullptr);
    check(stream != nullptr);
    sdl().ResumeAudioStreamDevice(stream);
    return stream;
}

}  // namespace

SoundSystem::SoundSystem() {
    sdl().SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    sdl().SetHint(SDL_HINT_APP_NAME, "Tickwork");
    check(sdl().InitSubSystem(SDL_INIT_AUDIO));
    SDL_AudioSpec spec{};
    if (sdl().GetAudioDeviceFormat(SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, &spec, nullptr)) return;
    const std::string cause = sdl().GetError();
    sdl().QuitSubSystem(SDL_INIT_AUDIO);
    throw NoSoundDevice(cause);
}

SoundSystem::~SoundSystem() { sdl().QuitSubSystem(SDL_INIT_AUDIO); }

SoundDevice::SoundDevice(SampleLayout best) : best_(best), layout_(best), stream_(open_stream(best)) {}

SoundDevice::~SoundDevice() { sdl().DestroyAudioStream(stream_); }

bool SoundDevice::may_be_lost() {
    bool is_removed = false;
    for (SDL_Event event; sdl().PollEvent(&event);) {
        is_removed |= event.type == SDL_EVENT_AUDIO_DEVICE_REMOVED && !event.adevice.recording;
    }
    return is_removed;
}

void SoundDevice::reset(SampleLayout layout) {
    const SDL_AudioSpec spec = spec_of(layout);
    check(sdl().ClearAudioStream(stream_) && sdl().SetAudioStreamFormat(stream_, &spec, nullptr));
    layout_ = layout;
}

void SoundDevice::queue(std::span<const float> samples, bool are_last) {
    if (!samples.empty())
        check(sdl().PutAudioStreamData(stream_, samples.data(), static_cast<int>(samples.size_bytes())));
    if (are_last) check(sdl().FlushAudioStream(stream_));
}

std::size_t SoundDevice::queued_frames() const {
    const int bytes = sdl().GetAudioStreamQueued(stream_);
    check(bytes >= 0);
    return bytes / (sizeof(float) * layout_.channels);
}

void SoundDevice::lock() { sdl().LockAudioStream(stream_); }

void SoundDevice::unlock() { sdl().UnlockAudioStream(stream_); }

}  // namespace tw
