"""The HTML pages, and the stable em-lab.js."""

import json
import re
from pathlib import PurePosixPath

from bundling.article import cut_font, write_articles
from bundling.course.navigation import add_navigation
from bundling.manual import write_manual
from bundling.runtime import Runtime
from bundling.scripts import WEB, Scripts
from bundling.stages import BuildError, Files, hashed_name

PAGES = WEB / "pages"
ENTRY = "em-lab.js"

# The value of a src or href attribute that is a plain relative path.
REFERENCE = re.compile(r'(?<=\s)(src|href)="(?:\./)?(\w[\w./-]*)"(?=[^<>]*>)')


# A worker needs the page's thread to come up and to get its first message, and that thread is soon busy with the first
# picture. So a page that always starts Python makes the worker at once, with its downloads in its name.
# web/transport/spawn.js takes it from there.
STARTS_PYTHON = '<script type="module" src="start-engine.js">'
EARLY_WORKER = """<script>if (origin !== "null") {
  window.emLabWorker = new Worker("%s", { type: "module", name: '%s' });
  emLabWorker.onerror = () => delete window.emLabWorker;
}</script>
"""

# A page names its parts relative to its folder. Some hosts serve index.html at the folder's address without the final
# slash, and some add a slash to the other pages. This puts the address right before any part is asked for. It cannot
# redirect, since the host would redirect back. A sandboxed frame may not change its address, and gets a <base>.
CHARSET = '<meta charset="utf-8">\n'
FIND_FOLDER = r"""<script data-page="%s">{
  const { page } = document.currentScript.dataset;
  const address = new URL(location);
  if (page !== "index") address.pathname = address.pathname.replace(RegExp(`(/${page}([.]html)?)/$`), "$1");
  else if (!/([/]|[/]index|[.]html?)$/.test(address.pathname)) address.pathname += "/";
  try {
    if (address.pathname !== location.pathname) history.replaceState(history.state, "", address);
  } catch {
    document.head.append(Object.assign(document.createElement("base"), { href: address }));
  }
}</script>
"""


def read_pages() -> dict[str, str]:
    """The source of each page, by file name, with the articles filled in and typeset, and the manual written."""
    pages = {path.name: path.read_text("utf-8") for path in sorted(PAGES.glob("*.html"))}
    pages |= write_articles(pages) | write_manual()
    cut_font("".join(pages.values()))
    return add_navigation(pages)


def local_references(html: str) -> list[str]:
    """The files in web/pages that a page refers to, except other pages."""
    names = (match[2] for match in REFERENCE.finditer(html))
    return [name for name in names if not name.endswith(".html") and (PAGES / name).is_file()]


def entry_script(scripts: Scripts) -> bytes:
    """em-lab.js names every chunk of the element, so that the browser asks for them all in one round trip."""
    imports = "".join(f'import "./{path}";\n' for path in scripts.element.imports)
    return f'// EM Lab. Licences: licenses.txt\n{imports}export * from "./{scripts.element.url}";\n'.encode()


def early_worker(scripts: Scripts, runtime: Runtime) -> str:
    worker, pyodide = (
        next(path for path in scripts.files if path.startswith(f"assets/{name}-")) for name in ("worker", "pyodide")
    )
    parts = {name: runtime.describe()[name] for name in ("wasm", "archives")}
    return EARLY_WORKER % (worker, json.dumps({"scripts": {"pyodide": {"url": pyodide}}, **parts}))


def link_page(name: str, html: str, scripts: Scripts, runtime: Runtime) -> Files:
    """The page with its references turned into hashed names, and any plain files, such as icons, that it uses."""
    files: Files = {}
    # Use the hashed name. A cached em-lab.js from another build would load a second copy of every module.
    urls = {ENTRY: scripts.element.url}
    preloads: list[str] = []
    for source in local_references(html):
        if bundle := scripts.page_bundles.get(source):
            urls[source] = bundle.url
            preloads += bundle.imports
        else:
            content = (PAGES / source).read_bytes()
            urls[source] = hashed_name(PurePosixPath(source).name, content)
            files[urls[source]] = content
    # The element comes last, so that the script that starts Python does not queue behind it.
    preloads += [scripts.element.url, *scripts.element.imports]
    html = html.replace(STARTS_PYTHON, early_worker(scripts, runtime) + STARTS_PYTHON)
    html = REFERENCE.sub(lambda match: f'{match[1]}="{urls[match[2]]}"' if match[2] in urls else match[0], html)

    if CHARSET not in html or "</head>" not in html:
        raise BuildError(f"web/pages/{name} needs {CHARSET.strip()} and </head>, between which the build adds to it.")
    html = html.replace(CHARSET, CHARSET + FIND_FOLDER % name.removesuffix(".html"), 1)
    head: list[str] = []
    if "<em-lab" in html:
        head += [f'<link rel="modulepreload" href="{url}">' for url in dict.fromkeys(preloads)]
        head.append(f'<script defer src="{scripts.file_fallback}" data-element="{scripts.classic_element}"></script>')
    return files | {name: html.replace("</head>", "\n".join([*head, "</head>"]), 1).encode()}
