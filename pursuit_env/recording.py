"""Saving a match of any world as a file, without a display."""

import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Frames = Sequence[NDArray[np.uint8]]

FPS = 12.5
# Pillow keeps a whole GIF in memory while it writes.
MAX_GIF_FRAMES = 2_001
_HOLD_SECONDS = 2
_FLAT_COLOURS, _EDGE_COLOURS, _PALETTE_SAMPLES = 23, 40, 6


class Recording(Protocol):
    def frames(self) -> Frames:
        """The match as `[y, x, rgb]` images of one size."""


def save(trace: Recording, path: str | os.PathLike[str], *, fps: float = FPS) -> None:
    """Save a match in the format that the path's suffix names."""
    save_frames(trace.frames(), path, fps=fps)


def save_frames(frames: Frames, path: str | os.PathLike[str], *, fps: float = FPS) -> None:
    """Save `[y, x, rgb]` images as a GIF that lingers on the last, or the last alone as a PNG."""
    path = Path(path)
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise ValueError(f"cannot save {path}: its name must end in {' or '.join(_WRITERS)}")
    with _replacing(path) as draft:
        write(frames, draft, fps)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A name to write to, so that a failure leaves an existing file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_gif(frames: Frames, path: Path, fps: float) -> None:
    count = len(frames)
    if count > MAX_GIF_FRAMES:
        raise ValueError(f"a GIF holds at most {MAX_GIF_FRAMES:,} frames, not {count:,}")
    # With one palette and no dithering, what stands still is stored once.
    palette = _palette(frames)
    images = (Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    milliseconds = [1000 / fps] * (count - 1) + [1000 * _HOLD_SECONDS]
    next(images).save(path, save_all=True, append_images=images, duration=milliseconds, loop=0, optimize=True)


def _palette(frames: Frames) -> Image.Image:
    """The commonest colours exactly, and a spread of the rest for the soft edges of shapes and text."""
    turns = np.linspace(0, len(frames) - 1, _PALETTE_SAMPLES, dtype=int)
    samples = Image.fromarray(np.concatenate([frames[turn] for turn in turns]))
    counts = sorted(samples.getcolors(samples.width * samples.height) or [], reverse=True)
    flat = np.ravel([colour for _, colour in counts[:_FLAT_COLOURS]]).tolist()
    palette = samples.quantize(_EDGE_COLOURS, Image.Quantize.MAXCOVERAGE)
    palette.putpalette(flat + palette.getpalette())
    return palette


def _write_png(frames: Frames, path: Path, fps: float) -> None:
    Image.fromarray(frames[-1]).save(path, optimize=True)


_WRITERS: dict[str, Callable[[Frames, Path, float], None]] = {".gif": _write_gif, ".png": _write_png}
