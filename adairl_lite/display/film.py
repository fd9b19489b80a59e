"""Films that play side by side, stored compactly."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image
from xxhash import xxh3_128_intdigest as fingerprint

from .panels import as_bytes, image_url

MAX_SIDE = 16_383  # of a WebP image, in pixels
_SHEETS: dict[tuple, str] = {}  # the last few sheets: many films share their first clip


class Film:
    """Clips `{name: frames}` under one play button. Frames are RGB or grey, bytes or 0 to 1.

    A clip that ends early stays on its last frame. Clips of one frame make a row of pictures.
    Later clips are stored as their differences from the first, so put the expert first.
    A clip must fit on one picture of 16,383 pixels a side: about 10,000 frames of the book's games.
    """

    def __init__(
        self, clips: Mapping[str, Any], title: str = "", *, fps: float = 10, wide: bool = True
    ) -> None:
        films = [_as_rgb(frames) for frames in clips.values()]
        encoded = [
            {"name": str(name), **_encode(frames, films[0] if i else None)}
            for i, (name, frames) in enumerate(zip(clips, films))
        ]
        self.data = {"kind": "Film", "title": title, "fps": fps, "wide": wide, "clips": encoded}
        self.last_frames = {name: frames[-1].copy() for name, frames in zip(clips, films)}


def _as_rgb(clip: Any) -> np.ndarray:
    frames = np.asarray(clip)
    if frames.ndim == 3:
        frames = np.stack([frames] * 3, axis=-1)
    if frames.ndim != 4 or frames.shape[-1] != 3 or not frames.size:
        raise ValueError(f"A clip is a list of RGB or grey frames, not of shape {np.shape(clip)}.")
    count, height, width, _ = frames.shape
    if count > (most := (MAX_SIDE // height) * (MAX_SIDE // width)):
        raise ValueError(
            f"A clip of {width}x{height} pixels holds at most {most:,} frames, not {count:,}. "
            "Shrink the frames, or show fewer."
        )
    return as_bytes(frames)


def _encode(frames: np.ndarray, base: np.ndarray | None) -> dict[str, Any]:
    """Lay the frames out on one sheet. Keep only the pixels that differ from `base`, if any."""
    count, height, width, _ = frames.shape
    top, left, patch = 0, 0, False
    if base is not None and base.shape[1:] == frames.shape[1:] and len(base) >= count:
        unequal = frames != base[:count]
        changed = unequal[..., 0] | unequal[..., 1] | unequal[..., 2]
        box = Image.fromarray(changed.any(axis=0)).getbbox() or (0, 0, 1, 1)
        left, top, patch = box[0], box[1], True
        crop = np.s_[:, top : box[3], left : box[2]]
        alpha = changed[crop][..., None].astype(np.uint8)
        frames = np.concatenate([frames[crop] * alpha, 255 * alpha], axis=-1)
    # Browsers balk at very tall images, so fill the width first.
    columns = min(math.ceil(count * frames.shape[1] / 4096), MAX_SIDE // frames.shape[2])
    rows = math.ceil(count / columns)
    return {
        "count": count,
        "size": [width, height],
        "patch": patch,
        "box": [left, top, frames.shape[2], frames.shape[1]],
        "rows": rows,
        "sheet": _sheet(frames, rows, columns),
    }


def _sheet(frames: np.ndarray, rows: int, columns: int) -> str:
    """One picture of all the frames, column by column, as a data URL."""
    key = frames.shape, fingerprint(np.ascontiguousarray(frames).data)
    url = _SHEETS.pop(key, None)
    if url is None:
        padded = np.pad(frames, [(0, rows * columns - len(frames)), (0, 0), (0, 0), (0, 0)])
        url = image_url(np.hstack(list(padded.reshape(columns, -1, *frames.shape[2:]))))
    _SHEETS[key] = url
    if len(_SHEETS) > 32:
        del _SHEETS[next(iter(_SHEETS))]
    return url
