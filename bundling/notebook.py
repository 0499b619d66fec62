"""The one script of the lab in a notebook. Run as a module, this prints it. It needs none of the site's Python."""

import sys
from pathlib import Path

from bundling.scripts import BUNDLER, BUNDLER_INPUTS, WEB, write_generated
from bundling.stages import BuildError, build_lock, digest, read_files, run, stage, write_files
from bundling.tools import install_npm_packages, node


def notebook_script() -> bytes:
    with build_lock():
        install_npm_packages()
        write_generated()
        key = digest([read_files(WEB), *BUNDLER_INPUTS])

        def make(folder: Path) -> None:
            write_files(folder, {"plan.json": b'{"notebook": "%s"}' % key.encode()})
            run([node(), BUNDLER, folder], "The notebook's script did not bundle: see above.")

        return (stage("notebook", [key], "Bundling the notebook's script", make) / "lab.js").read_bytes()


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(notebook_script())
    except BuildError as error:
        sys.exit(str(error))
