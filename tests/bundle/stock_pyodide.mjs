/** Somebody else's Pyodide. Arguments: a server, the URL of our wheel, then wheels that its own CDN would supply. */

import { loadPyodide } from "pyodide";

const [server, wheel, ...supplied] = process.argv.slice(2);
const pyodide = await loadPyodide({ packageBaseUrl: server, packageCacheDir: "." });
await pyodide.loadPackage(supplied, { messageCallback() {} });
await pyodide.pyimport("micropip").install.callKwargs(wheel, { index_urls: server });
console.log(pyodide.runPython("import em_core; float(em_core.fit([[1], [2], [6]], 1).means[0][0])"));
