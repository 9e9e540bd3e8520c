"""The signatures of a clip's frames, kept on disk once they are many."""

import tempfile

import numpy as np
from numpy.typing import NDArray

from framegate.delivery.signature import SIGNATURE_UNIT, SLOTS, Signature
from framegate.errors import FramegateError
from framegate.pixels.sequences import batches, runs_in

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_IN_MEMORY = 4 * 2**20
_SIGNATURE_BYTES = 4 * SLOTS
_BATCH = 512


class Spool:
    """Appended to during the pass, and read only after it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY, buffering=0)  # noqa: SIM115
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        self._file.close()

    def append(self, signature: Signature) -> None:
        try:
            unwritten = signature.tobytes()
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise FramegateError(f"cannot write a temporary file: {error.strerror}.") from error
        self._count += 1

    def read(self, indices: Indices) -> Floats:
        """Return one row for each index, scaled so that one luma code in one cell is 1."""
        parts = []
        for run in runs_in(indices):
            self._file.seek(int(run[0]) * _SIGNATURE_BYTES)
            parts.append(self._file.read(run.size * _SIGNATURE_BYTES))
        return np.frombuffer(b"".join(parts), np.int32).reshape(-1, SLOTS) / SIGNATURE_UNIT


def distances(rows: Floats, columns: Floats) -> Floats:
    """Return every squared distance. Sums of 32nds are exact, so every CPU gives the same."""
    products = np.einsum("ik,jk->ij", rows, columns)  # BLAS would spin on every core
    between: Floats = _energies(rows)[:, None] + _energies(columns) - 2 * products
    return between.clip(0)


def paired_distances(one: Spool, indices: Indices, other: Spool, partners: Indices) -> Floats:
    result = np.empty(indices.size)
    for batch in batches(np.arange(indices.size), _BATCH):
        result[batch] = _energies(one.read(indices[batch]) - other.read(partners[batch]))
    return result


def closest(
    one: Spool, indices: Indices, other: Spool, candidates: Indices
) -> tuple[Indices, Floats]:
    """Return the closest candidate for each index, and its squared distance."""
    found, least = np.zeros(indices.size, np.intp), np.full(indices.size, np.inf)
    for batch in batches(np.arange(indices.size), _BATCH):
        rows = one.read(indices[batch])
        for some in batches(candidates, _BATCH):
            between = distances(rows, other.read(some))
            closer = between.min(axis=1) < least[batch]
            found[batch] = np.where(closer, some[between.argmin(axis=1)], found[batch])
            least[batch] = np.minimum(least[batch], between.min(axis=1))
    return found, least


def _energies(rows: Floats) -> Floats:
    energies: Floats = np.einsum("ij,ij->i", rows, rows)
    return energies
