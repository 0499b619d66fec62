/** The article's one control of its own: the buttons that choose which data set a figure shows. */

for (const picker of document.querySelectorAll(".picker")) {
  picker.addEventListener("change", ({ target }) => {
    const figure = picker.parentElement?.querySelector("em-lab");
    figure?.setAttribute("src", /** @type {HTMLInputElement} */ (target).value);
  });
}
