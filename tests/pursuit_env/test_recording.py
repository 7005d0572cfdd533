import sys

import numpy as np
import pytest
from PIL import Image

from pursuit_env import parallel_env, recording, traces


@pytest.fixture(scope="module")
def trace():
    env = parallel_env(max_cycles=4)
    return traces.record(env, dict.fromkeys(env.possible_agents, lambda _: 2), seed=0)


def test_a_gif_has_every_turn_in_true_colours_and_lingers_on_the_result(trace, tmp_path):
    recording.save(trace, tmp_path / "new" / "match.GIF")
    with Image.open(tmp_path / "new" / "match.GIF") as gif:
        assert gif.n_frames == 5
        for turn, frame in enumerate(trace.frames()):
            gif.seek(turn)
            assert gif.info["duration"] == (2000 if turn == 4 else 80)
            assert np.abs(np.asarray(gif.convert("RGB"), int) - frame).mean() < 0.5


def test_a_png_is_the_last_turn(trace, tmp_path):
    recording.save(trace, str(tmp_path / "match.png"))
    with Image.open(tmp_path / "match.png") as png:
        assert np.array_equal(png, trace.frames()[4])


def test_an_unknown_suffix_is_refused(trace, tmp_path):
    with pytest.raises(ValueError, match=r"match\.avi.*\.gif"):
        recording.save(trace, tmp_path / "match.avi")
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "match.gif"
    path.write_text("old")
    with pytest.raises(ValueError, match="at most 2,001 frames"):
        recording.save_frames([np.zeros((2, 2, 3), np.uint8)] * 2002, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_mp4_plays_the_match_and_lingers(trace, tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    recording.save(trace, tmp_path / "a match.mp4", fps=5)
    header, *frames = ffmpeg.read_frames(str(tmp_path / "a match.mp4"))
    assert (header["size"], header["fps"], len(frames)) == ((768, 512), 5, 5 + 10)
    assert np.abs(np.frombuffer(frames[-1], np.uint8) - trace.frames()[-1].ravel().astype(int)).mean() < 4


def test_an_mp4_without_the_extra_names_it(trace, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(ValueError, match="video extra"):
        recording.save(trace, tmp_path / "match.mp4")


def test_a_place_that_cannot_be_written_is_named(trace, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match=r"cannot save .*match\.json"):
        recording.save(trace, tmp_path / "file" / "match.json")
