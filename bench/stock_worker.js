/** The peer of the start-up benchmark: Pyodide and NumPy as their manuals load them, then one textbook step. */

self.onmessage = async ({ data: { pyodideUrl, numpyUrl, step } }) => {
  try {
    const { loadPyodide } = await import(`${pyodideUrl}pyodide.mjs`);
    const pyodide = await loadPyodide({ indexURL: pyodideUrl, packages: [numpyUrl] });
    postMessage({ answer: pyodide.runPython(step) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
