"""Having numba compile a function to an object file, and running that file without numba.

Importing numba takes longer than most jobs, and much memory. What it has compiled needs only LLVM's
loader and numba's small C library, as long as the function allocates no array.
"""

import builtins
import ctypes
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

lazy import numba
lazy from llvmlite import binding as llvm
lazy from numba.core.registry import CPUDispatcher

_ENTRY = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_engines: list[object] = []  # each owns the memory of one loaded file


def dispatcher_of(function: Callable[..., Any], **options: bool) -> Any:
    """Without numba's runtime (`_nrt`), a function that allocates fails to compile."""
    return CPUDispatcher(function, targetoptions=_OPTIONS | options)


def compiled(dispatcher: Any, arguments: Sequence[object]) -> bytes:
    """Return the names of two symbols and the object file, for arguments of these types."""
    dispatcher.compile(types := tuple(map(numba.typeof, arguments)))
    result = dispatcher.overloads[types]
    _, _, (object_file, _) = result.library.serialize_using_object_code()
    names = result.fndesc.llvm_cpython_wrapper_name, result.fndesc.env_name
    return b"\n".join([*map(str.encode, names), object_file])


def loaded(code: bytes) -> Callable[[tuple[object, ...]], Any]:
    """Return a function of a tuple of arguments. It does not check their types."""
    entry, environment, object_file = code.split(b"\n", 2)
    _prepare_llvm()
    machine = llvm.Target.from_default_triple().create_target_machine(jit=True)
    _engines.append(engine := llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine))
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    # The entry only checks that this is set. Python objects would be kept in it, and none are used.
    slot = engine.get_global_value_address(environment.decode())
    ctypes.c_void_p.from_address(slot).value = id(None)
    return partial(_call, _ENTRY(engine.get_function_address(entry.decode())))


def _call(entry: Any, arguments: tuple[object, ...]) -> Any:
    return entry(None, arguments, None)


@cache
def compiler_and_processor() -> tuple[str, ...]:
    """Spell out all that machine code depends on, besides its source and its arguments."""
    version = (_numba_folder() / "_version.py").read_text("utf-8")
    return version, llvm.get_host_cpu_name(), *sorted(processor_features())


def processor_features() -> set[str]:
    try:
        return {name for name, present in llvm.get_host_cpu_features().items() if present}
    except RuntimeError:  # LLVM cannot ask every system
        return set()


@cache
def _prepare_llvm() -> None:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    spec = PathFinder.find_spec("_helperlib", [str(_numba_folder())])
    assert spec
    for name, address in module_from_spec(spec).c_helpers.items():
        llvm.add_symbol(f"numba_{name}", address)
    # numba names these to LLVM itself, rather than count on every system to export them.
    llvm.add_symbol("_Py_NoneStruct", id(None))
    for name, value in vars(builtins).items():
        if isinstance(value, type) and issubclass(value, BaseException):
            llvm.add_symbol(f"PyExc_{name}", id(value))


def _numba_folder() -> Path:
    spec = find_spec("numba")
    assert spec
    return Path(str(spec.origin)).parent
