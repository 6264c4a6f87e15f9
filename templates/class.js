// Only a page of rows is in the document at a time, which keeps a class of thousands quick.
const PAGE = 500;
const form = document.getElementById("filters");
const more = document.getElementById("more");
const table = document.getElementById("marks");
const body = table.tBodies[0];
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...body.rows].map((element) => ({ element, text: fold(element.textContent) }));
let limit = PAGE;

function show() {
  const { text, exercise, mistake, flagged, count } = form.elements;
  const words = fold(text.value).split(/\s+/);
  const matching = rows.filter(
    ({ element, text }) =>
      words.every((word) => text.includes(word)) &&
      (!exercise.value || element.dataset.exercise === exercise.value) &&
      (!mistake.value || element.dataset.mistakes.split(" ").includes(mistake.value)) &&
      (!flagged.checked || element.classList.contains("flagged")),
  );
  body.replaceChildren(...matching.slice(0, limit).map((row) => row.element));
  table.classList.add("paged");
  count.value = `${matching.length} of ${rows.length}`;
  more.hidden = matching.length <= limit;
  more.textContent = `Show the other ${matching.length - limit}`;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const isNumber = heading.classList.contains("number");
  const compare = isNumber ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
  for (const row of rows) {
    const cell = row.element.cells[heading.cellIndex];
    row.key = isNumber ? Number(cell.dataset.value) : cell.textContent.trim();
  }
  rows.sort((a, b) => sign * compare(a.key, b.key));
  refresh();
}

function refresh() {
  limit = PAGE;
  show();
}

form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => {
  limit = Infinity;
  show();
});
for (const button of table.tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}
for (const link of document.querySelectorAll("a[data-mistake]")) {
  link.addEventListener("click", () => {
    form.reset();
    form.elements.exercise.value = link.dataset.exercise;
    form.elements.mistake.value = link.dataset.mistake;
    refresh();
  });
}
// Coming back from a report, the browser refills the form after this script has run.
window.addEventListener("pageshow", show);
show();
