// One listener serves every figure, including those that a notebook adds later.
window.graderSlider ??= ({ target }) => {
  if (!target.matches?.(".grader-report .slider input")) return;
  const figure = target.closest(".figure");
  const [caption, onLandscape, onConvergence, hasTangent] = JSON.parse(target.dataset.stops)[target.value];
  const cursors = figure.querySelectorAll(".cursor");
  cursors[0].setAttribute("transform", onLandscape);
  cursors[1].setAttribute("transform", onConvergence);
  cursors[0].querySelector(".tangent")?.setAttribute("visibility", hasTangent ? "visible" : "hidden");
  figure.querySelector("output").textContent = caption;
  target.setAttribute("aria-valuetext", caption);
};
document.addEventListener("input", window.graderSlider, true);
