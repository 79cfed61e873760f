"""The filter of one block of text. Only this needs numpy, so a search never imports it."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # no algebra here, and its threads slow the import

import numpy as np

from sessctl.index.sieve import grams


def filter_of(text: bytes, scope: int, width: int) -> bytes:
    present = np.zeros(8 * grams.row_bytes(scope, width), np.uint16)  # numpy scatters single bytes more slowly
    caseless = np.frombuffer(text + b"\0\0\0", np.uint8) | grams.CASE_BIT
    # Four rows of whole words, each starting a byte later, are contiguous and so quick to copy.
    quads = np.ndarray((4, len(text) // 4), "<u4", caseless, strides=(1, 4)).copy().ravel()
    present[grams.quad_bit(quads, width).astype(np.intp)] = 1
    if scope == grams.TALK and len(text) >= 3:
        classes = np.frombuffer(text.translate(grams.LETTER_CLASSES), np.uint8).astype(np.uint16)
        present[8 * width :][grams.triple_bit(classes[:-2], classes[1:-1], classes[2:], width).astype(np.intp)] = 1
    return np.packbits(present == 0, bitorder="little").tobytes()
