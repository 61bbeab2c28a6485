
// Everything that came from one instruction of the input has the same data-origin.
document.addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-origin]");
  if (!clicked) return;
  const wasChosen = clicked.classList.contains("chosen");
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  if (wasChosen) return;

  const kin = `[data-origin="${clicked.dataset.origin}"]`;
  for (const element of document.querySelectorAll(kin)) element.classList.add("chosen");
  for (const column of document.querySelectorAll("details[open]")) {
    const first = column.querySelector(kin);
    if (!first || column.contains(clicked)) continue;
    const top = first.getBoundingClientRect().top - column.getBoundingClientRect().top;
    if (top < 30 || top > column.clientHeight - 30) column.scrollTop += top - column.clientHeight / 2;
  }
});
