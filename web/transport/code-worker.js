/** The worker for the user's own code: the whole of Python and NumPy, and em_core.lab.code. */

import { EngineError, lastLine } from "./errors.js";
import { startFullPython } from "./full-python.js";
import { serve } from "./serve.js";

serve(async (assets, report) => {
  // There is no keyboard in here, so input() meets the end of its file.
  const pyodide = await startFullPython(assets, report, { stdin: () => null });
  const print = (/** @type {string} */ text) => postMessage({ type: "output", text });
  const { answer } = pyodide.pyimport("em_core.lab.bridge");
  const service = pyodide.pyimport("em_core.lab.code.service").Service(print, answer);

  return {
    call(request, buffers) {
      const given = pyodide.toPy(buffers);
      try {
        const answered = service.handle(request, given);
        const [reply, arrays] = answered.toJs({ dict_converter: Object.fromEntries, create_pyproxies: false });
        answered.destroy();
        return { reply, buffers: arrays };
      } catch (error) {
        if (!(error instanceof pyodide.ffi.PythonError)) throw error;
        throw new EngineError("internal", `Python failed: ${lastLine(error.message)}`, error.message);
      } finally {
        given.destroy();
      }
    },
    heapBytes: () => 0,
  };
});
