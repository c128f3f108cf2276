"""Sounds in the real window, judged by the samples that SDL's disk driver is given."""

import os
import select
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from sound_files import tone, wav
from window import open_window

RATE = 48000


class Recording:
    """All that is played, through a pipe, since the driver would empty a file each time that the device opens."""

    def __init__(self, pipe, channels):
        os.mkfifo(pipe)
        self.descriptor = os.open(pipe, os.O_RDWR)
        self.channels = channels
        self.data = bytearray()
        self.ended = threading.Event()

    def listen(self):
        while not self.ended.is_set():
            if select.select([self.descriptor], [], [], 0.05)[0]:
                self.data += os.read(self.descriptor, 1 << 20)
        os.close(self.descriptor)

    def frames(self):
        data = bytes(self.data)
        return np.frombuffer(data, "<f4", len(data) // (4 * self.channels) * self.channels).reshape(-1, self.channels)

    def heard(self):
        """Without the silence."""
        frames = self.frames()
        return frames[frames.any(axis=1)]


@contextmanager
def listening(tickwork, display, folder, channels=2):
    recording = Recording(tickwork.home / "speakers", channels)
    listener = threading.Thread(target=recording.listen)
    listener.start()
    tickwork.env |= {"SDL_AUDIO_DRIVER": "disk", "SDL_AUDIO_DISK_OUTPUT_FILE": str(tickwork.home / "speakers")}
    try:
        with open_window(tickwork, display, folder) as window:
            yield window, recording
    finally:
        recording.ended.set()
        listener.join()


def counting(frames):
    """Stereo of 16 bits that is never silent, in which each frame gives its own number."""
    number = np.arange(frames)
    return np.stack([number % 20000 + 1000, number // 20000 + 1000], axis=1) / 32768


def numbers(frames):
    whole = frames.astype(float) * 32768 - 1000
    assert np.array_equal(whole, whole.round())
    return (whole[:, 0] + whole[:, 1] * 20000).astype(int)


def jumps(played):
    """Each frame after which another than the next one was played, with that one."""
    return [(int(played[at]), int(played[at + 1])) for at in np.flatnonzero(np.diff(played) != 1)]


def hear_more(window, recording, frames):
    wanted = len(recording.heard()) + frames
    window.until(lambda: len(recording.heard()) >= wanted)


def device_is_open(window):
    with suppress(FileNotFoundError):
        return any(os.readlink(link).endswith("/speakers") for link in Path(f"/proc/{window.process.pid}/fd").iterdir())
    # Some file was closed meanwhile, so there is no telling.
    return True


def view(window, name):
    window.click(f"Assets/{name}", times=2)
    window.until(lambda: window.find("Viewer/Sound"))


def test_a_played_sound_is_the_files_samples_and_then_the_device_is_closed(tickwork, display, tmp_path):
    samples = np.random.default_rng(1).integers(1, 2**23, (RATE * 3 // 2, 2)) * [1, -1] / 2**23
    (tmp_path / "noise.wav").write_bytes(wav(samples, RATE, bits=24))
    with listening(tickwork, display, tmp_path) as (window, recording):
        window.click("Assets/noise.wav")
        window.click("Preview/Play")
        window.until(lambda: len(recording.heard()) and not device_is_open(window))
        assert window.find("Preview/Play") and window.paths("Preview/0.000 / 1.500 s")
        frames = recording.frames()
        start = np.flatnonzero(frames.any(axis=1))[0]
        assert np.array_equal(frames[start : start + len(samples)], samples)
        assert len(recording.heard()) == len(samples)


def test_seeking_and_pausing_lose_no_frame_and_playing_stops_with_the_preview(tickwork, display, tmp_path):
    (tmp_path / "long.wav").write_bytes(wav(counting(RATE * 120), RATE))
    with listening(tickwork, display, tmp_path) as (window, recording):
        view(window, "long.wav")
        window.press("Right")
        window.until_shown("0:05.0 / 2:00.0")
        for _ in range(2):
            window.press("space")
            hear_more(window, recording, 5000)
            window.press("space")
            window.until(lambda: window.find("Viewer/Play"))
        window.press("space")
        window.click("Viewer/Sound")
        window.until(lambda: numbers(recording.heard())[-1] > RATE * 59)
        window.press("Home")
        window.until(lambda: numbers(recording.heard())[-1] < RATE * 5)
        window.click("Back")
        window.click("Assets/Files")
        window.until(lambda: not device_is_open(window))
        played = numbers(recording.heard())
    assert played[0] == RATE * 5
    (_, clicked), (_, home) = jumps(played)
    assert clicked == pytest.approx(RATE * 60, abs=RATE / 4) and home == 0
    assert played[-1] < RATE * 100


def test_a_loop_is_played_to_the_sample_until_it_is_turned_off(tickwork, display, tmp_path):
    (tmp_path / "loop.wav").write_bytes(wav(counting(30000), RATE, loops=[(10007, 21010, 0)]))
    with listening(tickwork, display, tmp_path) as (window, recording):
        view(window, "loop.wav")
        assert window.find("Viewer/Looped part")
        window.press("l")
        window.press("space")
        hear_more(window, recording, 80000)
        window.press("l")
        window.until(lambda: not device_is_open(window))
        frames = recording.frames()
    played = numbers(np.trim_zeros(frames, axis=0))
    assert (played[0], played[-1]) == (0, 29999)
    assert len(jumps(played)) >= 6 and set(jumps(played)) == {(21010, 10007)}


@pytest.mark.parametrize("name", ["cut.ogg", "cut.opus", "cut.mp3", "cut.flac", "gsm.wav"])
def test_a_seek_in_a_compressed_sound_gives_the_samples_that_playing_through_does(tickwork, display, tmp_path, name):
    noise = np.random.default_rng(2).uniform(-0.1, 0.1, (RATE * 2, 1)) + tone(2, rate=RATE)
    (tickwork.home / "in.wav").write_bytes(wav(noise, RATE))
    make = ["ffmpeg", "-v", "error", "-i", tickwork.home / "in.wav"]
    try:
        subprocess.run(
            [*make, *(["-c:a", "gsm_ms", "-strict", "-1"] if "gsm" in name else []), tmp_path / name], check=True
        )
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"there is no ffmpeg that writes {name}")
    with listening(tickwork, display, tmp_path) as (window, recording):
        view(window, name)
        window.press("space")
        window.until(lambda: len(recording.heard()) and not device_is_open(window))
        whole = recording.heard()
        window.click("Viewer/Sound")
        window.press("space")
        window.until(lambda: len(recording.heard()) > len(whole) and not device_is_open(window))
        rest = recording.heard()[len(whole) :]
    assert len(rest) == pytest.approx(RATE, rel=0.03)
    assert np.abs(rest - whole[-len(rest) :]).max() < 1e-4


def test_each_channel_of_a_five_channel_sound_reaches_its_speaker(tickwork, display, tmp_path):
    # Left to itself, SDL would take the third of five channels for the subwoofer's.
    (tmp_path / "five.wav").write_bytes(wav(np.tile(np.arange(1, 6) / 8, (9000, 1)), RATE, mask=0x607))
    with listening(tickwork, display, tmp_path, channels=6) as (window, recording):
        window.click("Assets/five.wav")
        window.until_shown("5: FL FR FC SL SR")
        window.click("Preview/Play")
        window.until(lambda: len(recording.heard()) >= 9000)
        assert np.array_equal(recording.heard() * 8, np.tile([1, 2, 3, 0, 4, 5], (9000, 1)))


def compare(window, tmp_path, *ticked, **filled):
    window.click("Assets/voice.wav", button=3)
    window.click("Menu/Convert audio…")
    window.click("Form/format")
    window.click("format/wav")
    for name in ticked:
        window.click(f"Form/{name}")
    for name, value in {**filled, "output": tmp_path / "out"}.items():
        window.fill(f"Form/{name}", value)
    window.click("Form/Run")
    window.until_shown("Jobs/Convert audio/Done")
    window.click("Tabs/Results")
    window.click("Results/voice.wav/voice.wav")
    window.until(lambda: window.find("After/Waveform") and not window.paths("Lining up"))


def test_before_and_after_switch_at_the_same_frame_though_one_is_trimmed_and_mono(tickwork, display, tmp_path):
    (tmp_path / "in").mkdir()
    voice = counting(RATE * 60)
    (tmp_path / "in/voice.wav").write_bytes(wav(np.concatenate([np.zeros((12345, 2)), voice]), RATE, bits=24))
    with listening(tickwork, display, tmp_path / "in") as (window, recording):
        compare(window, tmp_path, "trim-silence", "mono")
        window.click("Before and after/Play")
        for side in ("Before", "After", "Before"):
            hear_more(window, recording, 5000)
            window.click(f"Before and after/{side}")
            window.until(lambda side=side: (np.ptp(recording.heard()[-2:], axis=1).max() == 0) == (side == "After"))
        heard = np.trim_zeros(recording.frames(), axis=0)
    voice = voice[: len(heard)]
    is_before = (heard == voice).all(axis=1)
    is_after = (heard == voice.mean(axis=1, keepdims=True)).all(axis=1)
    assert (is_before | is_after).all()
    assert np.count_nonzero(np.diff(is_before[is_before != is_after])) == 3


def test_before_and_after_switch_at_the_same_moment_though_their_rates_differ(tickwork, display, tmp_path):
    (tmp_path / "in").mkdir()
    # The mean of the channels rises with the time, whatever the rate, and only the source has a difference.
    ramp = 0.1 + np.arange(RATE * 60)[:, None] / (RATE * 100) + [0.05, -0.05]
    (tmp_path / "in/voice.wav").write_bytes(wav(np.concatenate([np.zeros((20000, 2)), ramp]), RATE, bits=32))
    with listening(tickwork, display, tmp_path / "in") as (window, recording):
        compare(window, tmp_path, "trim-silence", "mono", rate=22050)
        window.click("Before and after/Play")
        for side in ("Before", "After"):
            hear_more(window, recording, 10000)
            window.click(f"Before and after/{side}")
            window.until(lambda side=side: (np.ptp(recording.heard()[-1]) == 0) == (side == "After"))
        hear_more(window, recording, 10000)
        heard = recording.heard()
    lag = (heard.mean(axis=1, dtype=float) - 0.1) * RATE * 100 - np.arange(len(heard))
    parts = np.split(lag, np.flatnonzero(np.diff(heard[:, 0] == heard[:, 1])) + 1)
    assert len(parts) == 3
    assert np.ptp([np.median(part) for part in parts]) < RATE / 1000


def test_it_shows_loudness_and_true_peak_and_says_when_there_is_no_device(tickwork, display, tmp_path):
    # EBU Tech 3341's first case, long enough to be measured in several steps.
    (tmp_path / "tone.wav").write_bytes(wav(np.tile(tone(60, 1000, 10 ** (-23 / 20), RATE), 2), RATE, bits=24))
    tickwork.env["SDL_AUDIO_DRIVER"] = "pulseaudio"
    with open_window(tickwork, display, tmp_path) as window:
        window.click("Assets/tone.wav")
        for words in ("-23.0 LUFS", "-23.0 dBTP", "No sound device"):
            window.until_shown(f"Preview/{words}")
        window.click("Preview/Play")
        window.until(lambda: window.find("Preview/Play") and window.paths("Preview/No sound device"))


def test_playing_stops_and_says_why_when_the_device_fails(tickwork, display, tmp_path):
    (tmp_path / "long.wav").write_bytes(wav(tone(120, rate=8000), 8000))
    tickwork.env |= {"SDL_AUDIO_DRIVER": "disk", "SDL_AUDIO_DISK_OUTPUT_FILE": str(tickwork.home / "speakers")}
    os.mkfifo(tickwork.home / "speakers")
    with open_window(tickwork, display, tmp_path) as window:
        window.click("Assets/long.wav")
        window.click("Preview/Play")
        with (tickwork.home / "speakers").open("rb") as speakers:
            speakers.read(1)
        window.until(lambda: window.find("Preview/Play") and window.paths("An output was disconnected"))
