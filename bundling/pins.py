"""The wheels that run in WebAssembly, pinned by hash. Pyodide itself is pinned in package-lock.json."""

from pathlib import Path

from bundling.installing import run_pip
from bundling.stages import stage

# What the pinned Pyodide is. The ABI also stands in web/transport/boot.js, and Pyodide refuses to start on another.
PYTHON = "3.14"
PLATFORM = "pyemscripten_2026_0_wasm32"
STDLIB = f"lib/python{PYTHON}"
SITE_PACKAGES = f"{STDLIB}/site-packages"

Pins = dict[str, str]

SHIPPED: Pins = {
    "numpy==2.6.0": "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "micropip==0.11.1": "768de165adb8e66906039d8fec4127a57f522dfdf8e6fbff877a4616941ecfd3",
    "chardet==7.8.0": "e3cb7e2dd1522269dc1ac66be97f7c15275d302d08038e43d1cf605fbc63bd11",
}


def download_wheels(name: str, pins: Pins) -> dict[str, Path]:
    """The wheels by the name of their package. pip refuses any whose SHA-256 differs from its pin."""
    requirements = "".join(f"{pin} --hash=sha256:{sha256}\n" for pin, sha256 in pins.items())

    def download(folder: Path) -> None:
        (folder / "requirements.txt").write_text(requirements)
        target = ["--only-binary", ":all:", "--python-version", PYTHON, "--platform", PLATFORM]
        wanted = ["--no-deps", "--require-hashes", "--requirement", str(folder / "requirements.txt")]
        run_pip("download", [*target, *wanted, "--dest", folder], "Could not download the wheels.")

    folder = stage(name, [requirements, PYTHON, PLATFORM], f"Downloading {', '.join(pins)} for WebAssembly", download)
    return {path.name.split("-")[0]: path for path in sorted(folder.glob("*.whl"))}
