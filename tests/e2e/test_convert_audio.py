"""convert-audio, checked with Python's own WAV parsing and with ffmpeg."""

import re
import struct

import numpy as np
import pytest
from peers import decode, ebur128, ffmpeg
from sound_files import Wav, aiff, chunk, ogg_frames, tone, wav


@pytest.fixture
def convert(tickwork, tmp_path):
    """Writes files under tmp_path/in, runs the tool, and returns the report's items."""
    (tmp_path / "in").mkdir()

    def run(files, *options, source="in", target="out", status=0):
        for name, content in files.items():
            (tmp_path / "in" / name).write_bytes(content)
        return tickwork.items("convert-audio", tmp_path / source, tmp_path / target, *options, status=status)

    return run


@pytest.fixture
def encode(tmp_path):
    """Has ffmpeg encode a WAV: to a file or, with `piped`, to where it can't go back to fill in sizes."""

    def run(content, kind, *options, piped=False):
        (tmp_path / "source.wav").write_bytes(content)
        target = "-" if piped else tmp_path / "encoded"
        result = ffmpeg("-y", "-i", tmp_path / "source.wav", *options, "-f", kind, target)
        return result.stdout if piped else target.read_bytes()

    return run


def noise(frames, channels=2, level=0.2):
    return np.random.default_rng(3).uniform(-level, level, (frames, channels))


def looped_aiff(sustain=0, release=0, note=60, detune=0, notes=(0, 127), gain=0):
    """Each loop that has a mode runs from frame 100 to 900."""
    instrument = struct.pack(">Bb4Bh6H", note, detune, *notes, 1, 127, gain, sustain, 1, 2, release, 1, 2)
    return aiff(noise(1000, 1), MARK=struct.pack(">HHI4pHIH", 2, 1, 100, b"in", 2, 900, 0), INST=instrument)


def warnings(item):
    return {finding["kind"]: finding["message"] for finding in item.get("findings", [])}


def layout_of(file):
    """ffmpeg's name for it."""
    log = ffmpeg("-guess_layout_max", 0, "-i", file, "-f", "null", "-", level="info").stderr.decode()
    return re.search(r" Hz, ([^,]+),", log)[1]


@pytest.mark.parametrize(("bits", "channels"), [(16, 2), (24, 1), (16, 6), (32, 2)])
def test_lossless_formats_keep_every_sample_and_the_loop(convert, tmp_path, bits, channels):
    samples = noise(5001, channels, level=1)
    convert({"a.wav": wav(samples, 22050, bits, loops=[(100, 4000, 0)])}, "--format", "wav")
    convert({}, "--format", "flac", source="out", target="flac")
    convert({}, "--format", "wav", source="flac", target="back")
    source, copy, back = (Wav(tmp_path / folder / "a.wav") for folder in ("in", "out", "back"))
    assert np.array_equal(copy.samples, source.samples)
    assert np.abs(back.samples - source.samples).max() <= (2**-23 if bits == 32 else 0)
    assert (copy.rate, copy.bits, copy.loops) == (22050, bits, [(100, 4000, 0)])
    assert (back.rate, back.bits, back.loops) == (22050, min(bits, 24), [(100, 4000, 0)])
    assert np.array_equal(decode(tmp_path / "flac/a.flac", channels), back.samples)


@pytest.mark.parametrize("frames", [1, 100, 1024, 30001])
def test_ogg_keeps_rate_channels_length_and_the_loop(convert, tmp_path, frames):
    convert({"a.wav": wav(tone(channels=2)[:frames], 32000, loops=[(frames // 2, frames - 1, 0)])})
    assert f"LOOPSTART={frames // 2}".encode() in (tmp_path / "out/a.ogg").read_bytes()
    convert({}, "--format", "wav", source="out", target="back")
    back = Wav(tmp_path / "back/a.wav")
    assert (back.rate, back.samples.shape, back.loops) == (32000, (frames, 2), [(frames // 2, frames - 1, 0)])
    assert ogg_frames(tmp_path / "out/a.ogg") == frames


def test_each_speaker_keeps_its_own_sound_through_ogg(convert, tmp_path):
    samples = tone(hertz=30, channels=6)
    convert({"a.wav": wav(samples)})
    convert({}, "--format", "wav", source="out", target="back")
    for decoded in (decode(tmp_path / "out/a.ogg", 6), Wav(tmp_path / "back/a.wav").samples):
        assert np.abs(decoded[:40000] - samples[:40000]).mean(axis=0).max() < 0.08


def test_wav_keeps_every_loop_and_ogg_says_that_it_cannot(convert, tmp_path):
    loops = [(10, 99, 1), (200, 299, 2)]
    item = convert({"a.wav": wav(tone(0.1), loops=loops)})["a.wav"]
    assert "holds one loop" in item["findings"][0]["message"]
    convert({}, "--format", "wav")
    assert Wav(tmp_path / "out/a.wav").loops == loops


def test_loops_are_read_from_aiff_markers_and_from_other_programs_tags(convert, encode, tmp_path):
    files = {"a.aiff": looped_aiff(sustain=1)}
    files["b.flac"] = encode(wav(tone(0.1)), "flac", "-metadata", "loop_start=100", "-metadata", "LoopEnd=900")
    convert(files, "--format", "wav")
    assert [Wav(tmp_path / f"out/{name}.wav").loops for name in "ab"] == [[(100, 899, 0)]] * 2


def test_aiff_loops_keep_their_direction_and_a_release_loop_is_named(convert, tmp_path):
    files = {"pingpong.aif": looped_aiff(2), "release.aif": looped_aiff(release=1), "both.aif": looped_aiff(1, 2)}
    items = convert(files, "--format", "wav")
    loops = [Wav(tmp_path / f"out/{name}.wav").loops for name in ("pingpong", "release", "both")]
    assert loops == [[(100, 899, 1)], [(100, 899, 0)], [(100, 899, 0), (100, 899, 1)]]
    assert warnings(items["pingpong.aif"]) == {}
    assert "release loop" in warnings(items["release.aif"])["loops"]
    assert "holds one loop" in warnings(convert({})["pingpong.aif"])["loops"]


def test_wav_keeps_tuning_and_key_range_and_ogg_names_them(convert, tmp_path):
    sampler = struct.pack("<9I", 0, 0, 22675, 57, 1 << 30, 0, 0, 20, 0)
    sampler += b"".join(struct.pack("<6I", index, 0, index, 500, 1 << 31, 3) for index in range(20))
    plain = wav(noise(1000), before=chunk(b"smpl", sampler))
    sizes = chunk(b"ds64", struct.pack("<3QI", len(plain) + 28, 4000, 1000, 0))
    files = {"plain.wav": plain, "long.wav": b"RF64\xff\xff\xff\xffWAVE" + sizes + plain[12:]}
    files["apple.aif"] = looped_aiff(1, note=57, detune=-25, notes=(50, 60), gain=-3)
    convert(files, "--format", "wav")
    assert [Wav(tmp_path / f"out/{name}.wav").chunks[b"smpl"] for name in ("plain", "long")] == [sampler] * 2
    # A sampler is to lower it by 25 cents, so it was recorded that much above its note.
    chunks = Wav(tmp_path / "out/apple.wav").chunks
    assert struct.unpack_from("<2I", chunks[b"smpl"], 12) == (57, 1 << 30)
    assert struct.unpack("<7b", chunks[b"inst"]) == (57, -25, -3, 50, 60, 1, 127)
    assert convert({})["apple.aif"]["message"] == "Left out: fine tuning, key range and gain, root note."


def test_loop_tags_are_read_as_times_and_from_id3(convert, encode, tmp_path):
    def tagged(kind, *options, **tags):
        pairs = [part for name, value in tags.items() for part in ("-metadata", f"{name}={value}")]
        return encode(wav(tone(rate=48000), 48000), kind, *options, *pairs)

    files = {"clock.ogg": tagged("ogg", LOOPSTART="0:00.250", LOOPEND="00:00:00.75")}
    files["seconds.flac"] = tagged("flac", LOOP_START="0.25", LOOP_LENGTH="0.5")
    files["opus.opus"] = tagged("opus", "-ar", 24000, LOOPSTART=12000, LOOPLENGTH=24000)
    files |= {f"v{n}.mp3": tagged("mp3", "-id3v2_version", n, LOOPSTART=12000, LOOPLENGTH=24000) for n in (3, 4)}
    texts = [
        b"\1" + f"{name}\0".encode("utf-16") + value.encode("utf-16")
        for name, value in [("LOOPSTART", "12000"), ("LOOPEND", "36000")]
    ]
    frames = b"".join(b"TXXX" + struct.pack(">IH", len(text), 0) + text for text in texts)
    files["wide.mp3"] = b"ID3\3\0\0" + struct.pack(">I", len(frames)) + frames + tagged("mp3", "-id3v2_version", 0)
    for name, item in convert(files, "--format", "wav", "--rate", 48000).items():
        assert Wav(tmp_path / "out" / item["outputs"][0]).loops == [(12000, 35999, 0)], name
        assert warnings(item) == {}

    files = {"word.ogg": tagged("ogg", LOOPSTART="soon"), "late.ogg": tagged("ogg", LOOPSTART=50000)}
    files["over.ogg"] = tagged("ogg", LOOPSTART=10, LOOPEND=50000, title="Theme")
    items = convert(files)
    for name, cause in {"word.ogg": "neither", "late.ogg": "outside", "over.ogg": "past the end"}.items():
        assert cause in warnings(items[name])["loops"]
    assert items["over.ogg"]["message"] == "Left out: tags."


@pytest.mark.parametrize(
    ("layout", "mask", "in_ogg"),
    [
        ("6.0", 0x707, None),
        ("3.1", 0xF, None),
        ("2.1", 0xB, None),
        ("7.1(wide)", 0xFF, None),
        ("5.1(side)", 0x60F, "5.1"),
        ("quad", 0x33, "quad"),
        ("7.1", 0x63F, "7.1"),
    ],
)
def test_a_layout_is_kept_or_the_item_fails(convert, tmp_path, layout, mask, in_ogg):
    source = wav(noise(3000, mask.bit_count()), mask=mask)
    convert({"a.wav": source}, "--format", "flac", target="flac")
    convert({}, "--format", "wav", source="flac", target="back")
    assert layout_of(tmp_path / "flac/a.flac") == layout
    assert (tmp_path / "back/a.wav").read_bytes() == source
    item = convert({}, status=0 if in_ogg else 1)["a.wav"]
    assert layout_of(tmp_path / "out/a.ogg") == in_ogg if in_ogg else "Ogg can't hold" in item["message"]


def test_channels_in_apples_order_or_opuss_reach_their_speakers(convert, encode, tmp_path):
    samples = tone(0.5, hertz=20, channels=6)
    stored = samples[:, [0, 2, 1, 4, 5, 3]]
    labels = b"".join(struct.pack(">I16x", label) for label in (1, 3, 2, 5, 6, 4))
    files = {"tag.aif": aiff(stored, CHAN=struct.pack(">3I", 123 << 16 | 6, 0, 0))}
    files["labels.aif"] = aiff(stored, CHAN=struct.pack(">3I", 0, 0, 6) + labels)
    files["opus.opus"] = encode(wav(samples, mask=0x3F), "opus")
    for name, item in convert(files, "--format", "wav", "--rate", 44100).items():
        output = tmp_path / "out" / item["outputs"][0]
        assert np.abs(Wav(output).samples[:20000] - samples[:20000]).mean(axis=0).max() < 0.08, name
        assert layout_of(output).startswith("5.1")


def test_a_guessed_subwoofer_keeps_its_treble_and_the_guess_is_named(convert, tmp_path):
    item = convert({"a.wav": wav(tone(0.5, hertz=1000, channels=6))})["a.wav"]
    assert "taken as FL FR FC LFE BL BR" in item["message"]
    assert decode(tmp_path / "out/a.ogg", 6)[:20000].std(axis=0) == pytest.approx([0.25 / 2**0.5] * 6, rel=0.1)


def test_each_speaker_has_the_weight_of_bs_1770_4(convert):
    weights = {0x63F: [1, 1, 1, 0, 1, 1, 1.41, 1.41], 0x3F: [1, 1, 1, 0, 1.41, 1.41], 0x707: [1, 1, 1, 1, 1.41, 1.41]}
    files, expected = {}, {}
    for mask, row in weights.items():
        for channel, weight in enumerate(row):
            name = f"{mask}-{channel}.wav"
            files[name] = wav(tone(0.5, hertz=997, level=0.1) * np.eye(len(row))[channel], mask=mask)
            expected[name] = pytest.approx(-23.01 + 10 * np.log10(weight), abs=0.05) if weight else None
    items = convert(files, "--format", "wav", "--loudness", -20)
    assert {name: item.get("loudness_before") for name, item in items.items()} == expected


def test_mono_leaves_out_only_a_true_subwoofer_and_warns_of_what_cancels(convert, tmp_path):
    fourth = tone(0.1, level=0.6) * np.eye(6)[3]
    files = {"6.0.wav": wav(fourth, mask=0x707), "5.1.wav": wav(fourth, mask=0x3F), "wide.wav": wav(noise(9000))}
    files |= {"opposite.wav": wav(tone() * [1, -1]), "nearly.wav": wav(tone() * [1, -0.8])}
    items = convert(files, "--format", "wav", "--mono")
    assert Wav(tmp_path / "out/6.0.wav").samples.max() == pytest.approx(0.1, abs=0.001)
    assert not Wav(tmp_path / "out/5.1.wav").samples.any()
    assert {name for name, item in items.items() if warnings(item)} == {"opposite.wav", "nearly.wav"}
    assert "silent" in warnings(items["opposite.wav"])["phase"]
    # The mix is 0.1, and the channels' mean power 0.82.
    assert "19.1 dB quieter" in warnings(items["nearly.wav"])["phase"]


def test_resampling_keeps_pitch_and_loop_and_lets_nothing_alias(convert, tmp_path):
    samples = tone(hertz=1000, rate=48000) + tone(hertz=15000, rate=48000)
    convert({"a.wav": wav(samples, 48000, loops=[(4800, 47999, 0)])}, "--format", "wav", "--rate", 22050)
    result = Wav(tmp_path / "out/a.wav")
    assert (result.rate, len(result.samples), result.loops) == (22050, 22050, [(2205, 22049, 0)])
    assert np.abs(result.samples - tone(hertz=1000, rate=22050))[500:-500].max() < 1e-4


def test_mono_is_the_mean_of_the_channels(convert, tmp_path):
    samples = tone(channels=2)
    convert({"a.wav": wav(samples, bits=32)}, "--format", "wav", "--mono")
    assert np.allclose(Wav(tmp_path / "out/a.wav").samples, samples.mean(axis=1, keepdims=True), atol=1e-7)


def test_trimming_cuts_both_ends_but_no_loop_no_pause_and_no_quiet_sound(convert, tmp_path):
    body = np.vstack([np.full((500, 2), 0.25), np.zeros((9000, 2)), np.full((500, 2), -0.25)])
    padded = np.vstack([noise(5000, level=0.0005), body, np.zeros((7000, 2))])
    files = {"plain.wav": wav(padded), "looped.wav": wav(padded, loops=[(4000, 15999, 0)])}
    files |= {"quiet.wav": wav(padded / 500, bits=32), "silent.wav": wav(padded * 0)}
    convert(files, "--format", "wav", "--trim-silence")
    results = {name: Wav(tmp_path / "out" / name) for name in files}
    assert np.array_equal(results["plain.wav"].samples, body)
    assert (len(results["looped.wav"].samples), results["looped.wav"].loops) == (12000, [(0, 11999, 0)])
    assert (len(results["quiet.wav"].samples), len(results["silent.wav"].samples)) == (10000, 22000)


def test_loudness_is_one_linear_gain_for_a_tone_a_click_and_silence(convert, tmp_path):
    click = noise(8820, 1, level=0.05) * np.exp(-np.arange(8820) / 40)[:, None]
    sources = {"tone": tone(hertz=997, level=0.01, channels=1), "click": click, "silence": click * 0}
    files = {f"{name}.wav": wav(samples, bits=32) for name, samples in sources.items()}
    items = convert(files, "--format", "wav", "--loudness", -16)
    results = {name: Wav(tmp_path / f"out/{name}.wav").samples for name in sources}
    for name in ("tone", "click"):
        assert np.allclose(results[name], sources[name] * 10 ** (items[f"{name}.wav"]["gain_db"] / 20), rtol=1e-3)
    # By the standard, a full-scale tone of 997 Hz in one channel is -3.01 LUFS.
    assert 20 * np.log10(results["tone"].max()) == pytest.approx(-16 + 3.01, abs=0.05)
    assert 0.5 < np.abs(results["click"]).max() <= 10 ** (-1 / 20)
    assert "true peak" in items["click.wav"]["message"]
    miss = -16 - items["click.wav"]["loudness_after"]
    assert f"{miss:.1f} LU under the -16 LUFS" in warnings(items["click.wav"])["loudness"]
    assert warnings(items["tone.wav"]) == {}
    assert not results["silence"].any()


@pytest.mark.parametrize("quality", [0, 5])
def test_the_peak_is_under_the_ceiling_after_lossy_encoding_too(convert, tmp_path, quality):
    files = {"square.wav": wav(np.sign(tone(0.5)) * 0.1 * (np.arange(22050) % 4000 < 300)[:, None])}
    files["noise.wav"] = wav(np.sign(noise(22050, 1)) * 0.1)
    convert(files, "--loudness", -5, "--quality", quality)
    for _, peak in ebur128(sorted(tmp_path.glob("out/*.ogg"))):
        assert -3 < peak <= -1


def test_headroom_in_a_float_file_is_not_clipped_off(convert, tmp_path):
    item = convert({"a.wav": wav(tone(level=2), bits=32)}, "--format", "flac")["a.wav"]
    assert "Lowered by 6.0 dB" in item["message"]
    assert np.abs(decode(tmp_path / "out/a.flac", 1) - tone(level=1)).max() < 0.01


def test_bytes_repeat_with_any_number_of_workers(convert, tmp_path):
    files = {"a.wav": wav(noise(70000), bits=32)}
    for kind in ("ogg", "flac", "wav"):
        for jobs in (1, 3):
            convert(files, "--format", kind, "--loudness", -14, "--rate", 48000, "--jobs", jobs, target=f"{jobs}")
        assert (tmp_path / f"1/a.{kind}").read_bytes() == (tmp_path / f"3/a.{kind}").read_bytes()


def test_files_as_programs_save_them_give_the_same_bytes(convert, encode, tmp_path):
    clean = wav(noise(9001))
    tag = b"ID3\3\0\0\0\0\0\x14" + bytes(20)
    files = {"clean.wav": clean, "LOUD.WAV": clean, "misnamed.ogg": clean, "tail.wav": clean + b"TAG" + bytes(125)}
    files["chunks.wav"] = wav(noise(9001), before=chunk(b"JUNK", b"odd"))
    files["rf64.wav"] = encode(clean, "wav", "-rf64", "always")
    files["tagged.flac"] = tag + encode(clean, "flac")
    files["apple.aif"] = encode(clean, "aiff")
    files |= {f"piped-{kind}.{kind}": encode(clean, kind, piped=True) for kind in ("wav", "flac", "aiff")}
    convert(files, "--format", "wav")
    assert [file.read_bytes() == clean for file in tmp_path.glob("out/*.wav")] == [True] * len(files)


def test_mp3_and_opus_are_read_to_their_ends(convert, encode, tmp_path):
    # A loud start and a silent end make the first frames a poor guide to the length.
    source = wav(np.vstack([noise(9600), np.zeros((86400, 2))]), 48000)
    headed = encode(source, "mp3", "-q:a", 2)
    files = {"headed.mp3": headed + b"TAG" + bytes(125), "joined.mp3": headed * 2, "opus.opus": encode(source, "opus")}
    files["bare.mp3"] = encode(source, "mp3", "-q:a", 2, "-write_xing", 0, "-id3v2_version", 0)
    frames = {name: item["frames"] for name, item in convert(files, "--format", "wav").items()}
    assert frames["headed.mp3"] == frames["opus.opus"] == 96000
    assert 96000 <= frames["bare.mp3"] < 99000
    assert 192000 <= frames["joined.mp3"] < 199000


def test_a_bad_file_fails_alone_with_its_cause(convert, encode, tmp_path):
    good = wav(noise(88200))
    wholes = {"wav": good} | {kind: encode(good, kind) for kind in ("aiff", "flac", "ogg", "mp3")}
    cases = {f"half-{kind}.{kind}": (whole[: len(whole) // 2], "after") for kind, whole in wholes.items()}
    ogg = wholes["ogg"]
    middle = len(ogg) // 3
    cases["page.ogg"] = (ogg[: ogg.rindex(b"OggS")], "before the end of its Ogg stream")
    cases["flipped.ogg"] = (ogg[:middle] + bytes([ogg[middle] ^ 1]) + ogg[middle + 1 :], "lost or corrupt")
    cases["chained.ogg"] = (ogg * 2, "several Ogg streams")
    cases["loop.wav"] = (wav(noise(100), loops=[(0, 50, 0)])[:-10], "inside its loop points")
    cases["nan.wav"] = (wav(np.float32([[0], [np.nan]]), bits=32), "not a number")
    cases["slow.wav"] = (wav(noise(100), rate=1), "rate of 1 Hz")
    cases |= {"empty.wav": (b"", "is empty"), "none.wav": (wav(noise(0)), "no sound"), "text.mp3": (b"hi", "is not a")}
    items = convert({name: content for name, (content, _) in cases.items()} | {"good.wav": good}, status=1)
    for name, (_, cause) in cases.items():
        assert items[name]["status"] == "failed", name
        assert cause in items[name]["message"]
    assert [file.name for file in tmp_path.glob("out/*.ogg")] == ["good.ogg"]


@pytest.mark.parametrize("kind", ["ogg", "wav"])
def test_real_sounds_agree_with_ffmpegs_meter(tickwork, assets, tmp_path, kind):
    items = tickwork.items("convert-audio", assets / "audio", tmp_path / "out", "--format", kind, "--loudness", -16)
    assert len(items) == 50
    before = ebur128([assets / "audio" / name for name in items])
    after = ebur128([tmp_path / "out" / item["outputs"][0] for item in items.values()])
    for (name, item), (was, _), (loudness, peak) in zip(items.items(), before, after, strict=True):
        assert item["loudness_before"] == pytest.approx(was, abs=0.2), name
        assert item["loudness_after"] == pytest.approx(loudness, abs=0.2), name
        assert peak <= -1, name
        assert loudness == pytest.approx(-16, abs=0.2) or (loudness < -16 and peak > -2), name
