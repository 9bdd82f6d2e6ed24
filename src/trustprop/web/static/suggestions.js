// Suggestions as one types. Names are set as text, never as markup.
const found = document.getElementById("found");
const box = found.parentElement;
const LONGEST_NAME = 60; // anything longer is a question

function suggest(input, show) {
  input.addEventListener("input", async () => {
    const text = input.value.trim();
    const isName = text && text.length <= LONGEST_NAME;
    const response = isName && (await fetch(`api/search?${new URLSearchParams({ text })}`).catch(() => null));
    const rows = response && response.ok ? await response.json().catch(() => []) : [];
    if (text === input.value.trim()) show(rows);
  });
}

function item({ kind, id, name, detail }) {
  const link = document.createElement("a");
  link.href = `${kind}?${new URLSearchParams(kind === "topic" ? { name: id } : { id })}`;
  link.textContent = name;
  link.dataset.detail = kind === "topic" ? `topic, ${detail}` : detail;
  const row = document.createElement("li");
  row.append(link);
  return row;
}

suggest(box.elements.text, (rows) => {
  const isChoosing = found.contains(document.activeElement); // a late answer must not take the focus
  const hasLeft = !box.contains(document.activeElement); // nor cover what has it now
  if (!isChoosing && !hasLeft) found.replaceChildren(...rows.map(item));
});

for (const input of document.querySelectorAll("input[list=names]")) {
  suggest(input, (rows) => {
    const people = rows.filter((row) => row.kind === "person");
    input.list.replaceChildren(...people.map((row) => new Option(`${row.name}: ${row.detail}`, row.id)));
  });
}

box.addEventListener("keydown", (event) => {
  const stops = [box.elements.text, ...found.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
  } else if (event.key === "Escape") {
    stops[0].focus();
    found.replaceChildren();
  }
});

addEventListener("click", (event) => box.contains(event.target) || found.replaceChildren());
addEventListener("focusin", (event) => box.contains(event.target) || found.replaceChildren());
