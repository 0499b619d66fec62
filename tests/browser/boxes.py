"""Scripts that judge where the parts of a panel lie. The checks of other browsers, in compat/, use them too."""

# Each control or picture of a panel that lies outside it, is clipped or is covered, as a line of text.
FAULTS = """(panel) => {
  const SLACK = 1.5;
  const root = panel.getRootNode();
  const faults = [];
  const parts = [...panel.querySelectorAll(
    "button, input, select, textarea, summary, a[href], canvas, img, svg:not(.icon, svg *), table, .cm-editor",
  )].filter((part) => {
    const { width, height } = part.getBoundingClientRect();
    return part.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && width > 2 && height > 2;
  });
  const sides = { X: ["left", "right"], Y: ["top", "bottom"] };

  function overflows(part, axis) {
    const [low, high] = sides[axis];
    let box = part.getBoundingClientRect();
    for (let around = part.parentElement; ; around = around.parentElement) {
      const overflow = getComputedStyle(around)[`overflow${axis}`];
      const outer = around.getBoundingClientRect();
      // What scrolls can be reached, if the box that scrolls it can.
      if (overflow === "auto" || overflow === "scroll") box = outer;
      const outside = box[low] < outer[low] - SLACK || box[high] > outer[high] + SLACK;
      if (around === panel) return outside && "lies outside its panel";
      if (outside && overflow !== "visible") return `is clipped by .${around.className}`;
    }
  }

  function covered(part) {
    const isOnTop = () => {
      const { x, y, width, height } = part.getBoundingClientRect();
      const top = root.elementFromPoint(x + width / 2, y + height / 2);
      return part.contains(top) || top?.contains(part) || part.closest("label")?.contains(top);
    };
    if (isOnTop()) return false;
    return ["center", "end"].every((block) => {
      part.scrollIntoView({ block, inline: "center" });
      return !isOnTop();
    }) && "is covered";
  }

  for (const part of parts) {
    const isControl = part.matches("button, input, select, textarea, summary");
    const fault = overflows(part, "X") || overflows(part, "Y") || (isControl && covered(part));
    const name = part.ariaLabel ?? part.textContent.trim().slice(0, 30);
    if (fault) faults.push(`<${part.localName} class="${part.getAttribute("class") ?? ""}"> ${name} ${fault}`);
  }
  const { left, right } = panel.getBoundingClientRect();
  if (left < 0 || right > document.documentElement.clientWidth) faults.push("the panel is wider than the window");
  return faults;
}"""

MAIN_PARTS = ".log, .cm-editor, .account, canvas, svg:not(.icon)"
# How many pixels of the height of a tab's first picture, table or editor are in the window, and how many it has.
MAIN_CONTENT = """(panel, selector) => {
  const main = [...panel.querySelectorAll(selector)]
    .map((part) => part.getBoundingClientRect())
    .find(({ width, height }) => width > 30 && height > 30);
  return [Math.min(main.bottom, innerHeight) - Math.max(main.top, 0), main.height];
}"""

IS_ON_TOP = """(node) => {
  const { x, y, width, height } = node.getBoundingClientRect();
  return [[0.1, 0.1], [0.5, 0.5], [0.9, 0.9]].every(([a, b]) =>
    node.contains(node.getRootNode().elementFromPoint(x + a * width, y + b * height)));
}"""
