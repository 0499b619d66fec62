"""The Python that runs in the page: what it needs to start, as bytecode, and the rest in packages fetched on demand."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bundling import pins
from bundling.archives import packed, tar_gz, unzipped, zipped
from bundling.imports import imported_with, module_name, numpy_names, outside_imports
from bundling.interpreter import WASM, trim_interpreter
from bundling.kernel import MODULE, compile_kernel
from bundling.library_edits import edited, numpy_homes
from bundling.pure_wheel import library_files, pure_wheel
from bundling.stages import BUILD, BUNDLING, ROOT, Files, hashed_name, read_files, run, stage, stamp_of, write_files
from bundling.tools import PYODIDE, install_npm_packages, node

RUNNER = BUNDLING / "run_in_bundle.mjs"
IN_PYODIDE = BUNDLING / "in_pyodide"

# What a first step imports, beside all that these import at their top. The rest of em_core is fetched just afterwards.
FIRST_STEP = (
    "sitecustomize",
    "deferred_imports",
    "bridge_adapter",
    "em_core.lab.bridge.run",
    "em_core.lab.bridge.session",
)

# Those modules name these too, but only for other families or for a note. Each would bring a module of NumPy.
LATER_IN_NUMPY = {"nanmin", "ndindex", "unique"}


@dataclass(frozen=True)
class Runtime:
    """The runtime's files by their path in the site, and which path is what. See web/transport/assets.js."""

    files: Files
    wasm: str
    archives: list[str]
    packages: dict[str, str]

    def describe(self) -> dict[str, Any]:
        def asset(path: str) -> dict[str, Any]:
            return {"url": path, "bytes": len(self.files[path])}

        return {
            "wasm": asset(self.wasm),
            "archives": [asset(path) for path in self.archives],
            "packages": {name: asset(path) for name, path in self.packages.items()},
        }


def build_runtime() -> Runtime:
    """The caller holds the build lock."""
    install_npm_packages()
    wheels = pins.download_wheels("wheels", pins.SHIPPED)
    upstream = {"stdlib": PYODIDE / "python_stdlib.zip", **wheels}
    libraries = {name: path for name, path in upstream.items() if name != "micropip"}
    interpreter = trim_interpreter(wheels.values())
    bytecode = compile_libraries(libraries)
    sources = {name: content for name, content in library_files().items() if name.endswith(".py")}
    # The Code tab runs only in the worker for the user's code, which installs the wheel.
    sources = {name: content for name, content in sources.items() if not name.startswith("em_core/lab/code/")}
    sources |= read_files(ROOT / "web" / "transport", "*.py")
    first = imported_with(FIRST_STEP, sources)
    trimmed = trim_libraries(libraries, bytecode, trace_imports(first, sources, bytecode))
    own = compile_own_modules(sources | {MODULE: compile_kernel()}, first, trimmed)

    files: Files = {}

    def add(name: str, content: bytes) -> str:
        path = hashed_name(name, content)
        files[path] = content
        return path

    def add_file(path: Path) -> str:
        return add(path.name, path.read_bytes())

    return Runtime(
        files,
        wasm=add("python.wasm", (interpreter / WASM).read_bytes()),
        # Two archives, so that the large one stays in browsers' caches when em_core changes. They are not named .gz,
        # because some servers would declare that as an encoding, and browsers would then decompress them.
        archives=[add_file(trimmed / "libraries.bin"), add_file(own / "em-core.bin")],
        packages={
            "more_libraries": add_file(trimmed / "more-libraries.bin"),
            "more_core": add_file(own / "more-core.bin"),
            "extras": add_file(trimmed / "extras.zip"),
            "em_lab": add(*pure_wheel()),
            **{name: add_file(path) for name, path in upstream.items()},
        },
    )


def install_folder(package: str) -> str:
    return pins.STDLIB if package == "stdlib" else pins.SITE_PACKAGES


def is_module(path: str) -> bool:
    """Whether this file of a library can be imported, and is not one of the library's own tests."""
    return path.endswith((".py", ".so")) and "/tests/" not in path


def is_data(path: str) -> bool:
    """Whether it is one of chardet's tables, the only files beside its modules that a library reads."""
    return "chardet/" in path and path.endswith(".bin")


def compile_libraries(libraries: dict[str, Path]) -> Path:
    """A folder with every module of the libraries as it would ship, under lib/ and again as everything.bin."""

    def make(folder: Path) -> None:
        modules = {
            f"{install_folder(package)}/{name}": content
            for package, path in libraries.items()
            for name, content in edited(unzipped(path)).items()
            if is_module(name) or is_data(name)
        }
        run_build_script([tar_gz(modules, level=0)], "compile_modules.py", folder)
        write_files(
            folder, {name: content for name, content in modules.items() if name.endswith(".so") or is_data(name)}
        )
        (folder / "everything.bin").write_bytes(tar_gz(read_files(folder), level=0))
        (folder / "numpy_homes.json").write_text(json.dumps(numpy_homes(unzipped(libraries["numpy"]))))

    inputs = [*libraries.values(), PYODIDE / "package.json", IN_PYODIDE / "compile_modules.py"]
    message = "Compiling Python's library and NumPy for the browser (once only)"
    return stage("bytecode", [*inputs, BUNDLING / "library_edits.py"], message, make)


def compile_own_modules(sources: Files, first: Files, trimmed: Path) -> Path:
    """Our modules as bytecode: the `first` in em-core.bin, and the rest in more-core.bin. It runs after every edit."""

    def make(folder: Path) -> None:
        installed = {f"{pins.SITE_PACKAGES}/{name}": content for name, content in sources.items()}
        archives = [(trimmed / "libraries.bin").read_bytes(), tar_gz(installed, level=0)]
        run_build_script(archives, "compile_modules.py", folder)
        write_files(folder, {name: content for name, content in installed.items() if name.endswith(MODULE)})
        files = read_files(folder)
        rest = {module_name(name): f"{pins.SITE_PACKAGES}/{name}c" for name in sources.keys() - {*first, MODULE}}
        more = {path: files.pop(path) for path in rest.values()}
        index = index_file("core", {name: ("more_core", path, "/") for name, path in rest.items()})
        write_files(folder, {"em-core.bin": tar_gz(files | index), "more-core.bin": packed(more)})

    return stage("own", [sources, *first, stamp_of(BUILD / "bytecode")], "Compiling em_core for the browser", make)


def index_file(owner: str, places: dict[str, tuple[str, str, str]]) -> Files:
    """What web/transport/deferred_imports.py reads to find a module."""
    return {f"{pins.SITE_PACKAGES}/deferred_{owner}.json": json.dumps(places, sort_keys=True).encode()}


def trace_imports(first: Files, sources: Files, bytecode: Path) -> dict[str, list[str]]:
    """The library files that the "first" step needs, that `sources` need at their "start", and only "later"."""
    homes = json.loads((bytecode / "numpy_homes.json").read_bytes())
    names = numpy_names(first) - LATER_IN_NUMPY
    at_first = {*outside_imports(first)["start"], *(homes[name] for name in names & homes.keys())}
    wanted = json.dumps({"first": sorted(at_first), **outside_imports(sources)})
    site = {f"{pins.SITE_PACKAGES}/sitecustomize.py": sources["sitecustomize.py"]}

    def make(folder: Path) -> None:
        archives = [(bytecode / "everything.bin").read_bytes(), tar_gz(site)]
        run_build_script(archives, "trace_imports.py", folder, wanted)

    script = IN_PYODIDE / "trace_imports.py"
    folder = stage("trace", [wanted, site, stamp_of(bytecode), script], "Finding the modules that the lab uses", make)
    trace: dict[str, list[str]] = json.loads((folder / "trace.json").read_bytes())
    return trace


def trim_libraries(libraries: dict[str, Path], bytecode: Path, trace: dict[str, list[str]]) -> Path:
    """A folder with libraries.bin for the first step, more-libraries.bin for the rest, and extras.zip for tables."""

    def make(folder: Path) -> None:
        first, more, later = ({path: (bytecode / path).read_bytes() for path in paths} for paths in trace.values())
        later |= {path: content for path, content in read_files(bytecode, "*.bin").items() if is_data(path)}
        deferred = {}
        for package, archive in libraries.items():
            # Compiled extensions come last, so that one replaces a .py file of the same name, as in an import.
            for member in sorted(filter(is_module, unzipped(archive)), key=lambda name: name.endswith(".so")):
                path = f"{install_folder(package)}/{member}{'c' if member.endswith('.py') else ''}"
                if path in more or path in later:
                    deferred[module_name(member)] = ("more_libraries" if path in more else "extras", path, "/")
                elif path not in first:
                    deferred[module_name(member)] = (package, member, f"/{install_folder(package)}")
        (folder / "libraries.bin").write_bytes(tar_gz(first | index_file("libraries", deferred)))
        write_files(folder, {"more-libraries.bin": packed(more), "extras.zip": zipped(later)})

    inputs = [stamp_of(bytecode), Path(__file__), BUNDLING / "archives.py"]
    return stage("trimmed", [json.dumps(trace), *inputs], "Packing the modules that the lab uses", make)


def run_build_script(archives: Sequence[bytes], script: str, output: Path, *arguments: str) -> None:
    """Run one of in_pyodide/ in a Pyodide that holds just `archives`. It writes to `output`."""
    with tempfile.TemporaryDirectory() as name:
        files = {f"{number}.bin": archive for number, archive in enumerate(archives)}
        # Bytecode is a tenth smaller without the column numbers for tracebacks. The line numbers stay.
        description = {"archives": [os.path.join(name, path) for path in files], "env": {"PYTHONNODEBUGRANGES": "1"}}
        runtime = write_runtime(Path(name), files, description)
        command = [node(), str(RUNNER), runtime, str(IN_PYODIDE / script), output.relative_to(ROOT).as_posix()]
        run([*command, *arguments], "Python's modules did not compile or import in Pyodide: see above.")


def run_in_bundle(runtime: Runtime, arguments: Sequence[str], **options: Any) -> subprocess.CompletedProcess[Any]:
    """Run a script in a private copy of `runtime`. `options` are those of `subprocess.run`."""
    with tempfile.TemporaryDirectory() as name:
        description = {
            "archives": [os.path.join(name, path) for path in runtime.archives],
            "packages": {package: os.path.join(name, path) for package, path in runtime.packages.items()},
        }
        described = write_runtime(Path(name), runtime.files, description)
        return subprocess.run([node(), RUNNER, described, *arguments], **options)


def write_runtime(folder: Path, files: Files, description: dict[str, Any]) -> str:
    """Write what run_in_bundle.mjs reads, and return the path to give it."""
    write_files(folder, files | {"runtime.json": json.dumps(description).encode()})
    return str(folder / "runtime.json")
