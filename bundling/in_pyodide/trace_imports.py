"""Runs inside Pyodide: list the files of the library modules that the lab uses, by when it first needs them.

Arguments: the folder to write to, and what bundling/imports.py found, as JSON.
"""

import encodings
import io
import json
import os
import sys
import traceback
from collections import Counter
from importlib import import_module


def use_at_first() -> None:
    """Reporting a fault must not depend on a download."""
    try:
        import_module("numpy").nothing  # noqa: B018
    except AttributeError:
        traceback.format_exc()


def use_at_start() -> None:
    """Call the functions of NumPy and the standard library that import further modules when they run."""
    np = import_module("numpy")
    for package in (np, np.lib):
        for name in package._WAITING:  # See bundling/library_edits.py.
            getattr(package, name)
    import_module("pickle").dumps([import_module("platform").system(), import_module("sysconfig").get_python_version()])
    import_module("dis").Bytecode(use_later)
    sample = np.arange(8.0).reshape(4, 2)
    for function in (np.unique, np.median, np.nanmedian, np.cov, np.linalg.svd, repr):
        function(sample)
    np.quantile(sample, 0.5)
    Counter("sample").most_common(2)

    # deferred_imports cannot fetch what it needs itself in order to open a zip file.
    zipfile, buffer = import_module("zipfile"), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("name", "content")
    zipfile.ZipFile(buffer).extract("name", "/tmp")


def use_later() -> None:
    """Import what reading a table can need."""
    import_module("chardet").detect("Größe;Maß\n".encode("cp1252") * 20)
    codecs = {name.partition(".")[0] for name in os.listdir(encodings.__path__[0])} - {"__init__"}
    import_if_present(["_strptime", *(f"encodings.{codec}" for codec in sorted(codecs))])


def import_if_present(names: list[str]) -> None:
    for name in names:
        try:
            import_module(name)
        except ImportError:
            continue  # scikit-learn, matplotlib and the codecs of Windows are not in the browser.


def loaded_files() -> set[str]:
    """The files behind the library modules imported so far. Frozen modules are in the interpreter, and need none."""
    specs = (
        getattr(module, "__spec__", None) for name, module in sys.modules.copy().items() if name != "sitecustomize"
    )
    return {spec.origin[1:] for spec in specs if spec and spec.has_location and spec.origin.startswith("/lib/")}


def main(output: str, wanted: dict[str, list[str]]) -> None:
    trace, seen = {}, set[str]()
    for when, use in (("first", use_at_first), ("start", use_at_start), ("later", use_later)):
        import_if_present(wanted[when])
        use()
        trace[when] = sorted(loaded_files() - seen)
        seen |= loaded_files()
    with open(f"{output}/trace.json", "w") as file:
        json.dump(trace, file)


main(sys.argv[1], json.loads(sys.argv[2]))
