"""The SIMD kernel, compiled from C into a module that Pyodide can load."""

from pathlib import Path

from bundling.stages import ROOT, run, stage
from bundling.tools import ZIG, zig

SOURCE = ROOT / "em_core" / "simd" / "simd.c"
MODULE = "em_core/simd/simd.wasm"

# Only the features named here are used, so that a new compiler cannot shut out an old browser.
TARGET = ("--target=wasm32-unknown-emscripten", "-mcpu=mvp", "-msimd128", "-mmutable-globals", "-fPIC")
# The source spells out its vectors and unrolling. More of either would make the module larger and no quicker.
OPTIONS = ("-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-ffreestanding", "-Wall", "-Werror")
LINKING = ("-shared", "--experimental-pic", "--strip-all")


def compile_kernel() -> bytes:
    """The caller holds the build lock."""

    def make(folder: Path) -> None:
        failure = f"{SOURCE.name} did not compile: see above."
        run([zig(), "clang", *TARGET, *OPTIONS, "-c", SOURCE, "-o", folder / "simd.o"], failure)
        run([zig(), "wasm-ld", *LINKING, folder / "simd.o", "-o", folder / "simd.wasm"], failure)

    folder = stage("kernel", [SOURCE, ZIG, *TARGET, *OPTIONS, *LINKING], "Compiling the SIMD kernel", make)
    return (folder / "simd.wasm").read_bytes()
