const more = /** @type {HTMLButtonElement} */ (document.querySelector("#more"));
let next = 1;
async function load() {
  more.hidden = true;
  const page = await (await fetch("/shelf.json?page=" + next)).json();
  for (const book of page.data) {
    const item = document.createElement("li");
    item.className = "book";
    item.dataset.genre = book.genre;
    item.append(Object.assign(document.createElement("a"), {href: "/books/" + book.id, textContent: book.title}));
    document.querySelector("ul")?.append(item);
  }
  next = page.next;
  more.hidden = !next;
}
more.onclick = load;
load();
