"""Numba decorators, with a compile cache that is safe to share, to damage and to do without.

Numba's own cache misses changes in other files, raises when no folder is writable, and can mix up
the entries of processes that start together.
"""

import contextlib
import hashlib
import inspect
import logging
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.base import BaseContext
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., object])

_OWN_IMPORT = re.compile(r"^from ((?:pursuit_env|coevolution)[\w.]*) import", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def inlined(function: Function) -> Function:
    """Make a plain function callable from kernels too. It may not allocate.

    Without reference counts, passing arrays between such functions is free.
    """
    register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)
    return function


def kernel(function: Function) -> Function:
    """Compile a function on its first call, release the GIL while it runs, and cache it on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


@cache
def _sources(module: str) -> frozenset[str]:
    """The text of a module, and of every module of this project that it imports names from.

    Packages are left out, so import what a kernel uses from the module that defines it.
    """
    if hasattr(sys.modules[module], "__path__"):
        return frozenset()
    text = inspect.getsource(sys.modules[module])
    return frozenset([text]).union(*map(_sources, _OWN_IMPORT.findall(text)))


class _KernelCache(caching.NullCache):
    """One checksummed file for each kernel, signature, processor and state of the sources."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function

    def _path(self, signature: object, context: BaseContext) -> Path:
        sources = sorted(_sources(self._function.__module__))
        key = repr((sources, signature, context.codegen().magic_tuple(), numba.__version__, sys.version))
        folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("pursuit-coevolution")
        return Path(folder, f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:32]}")

    def load_overload(self, signature: object, context: BaseContext) -> compiler.CompileResult | None:
        stored = b""
        with contextlib.suppress(OSError):
            stored = self._path(signature, context).read_bytes()
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            logging.getLogger(__name__).info("compiling %s", self._function.__name__)
            return None
        # Numba's cache refreshes the whole context here, which imports half a second of compiler.
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: object, result: compiler.CompileResult) -> None:
        payload = serialize.dumps(result._reduce())
        path = self._path(signature, result.target_context)
        draft = path.with_name(uuid.uuid4().hex)
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(payload).digest() + payload)
            draft.replace(path)
        with contextlib.suppress(OSError):
            draft.unlink()  # Left by a full disk, it would keep the disk full.
