// A table that can be sorted and searched. It starts with a few rows, as a model may have thousands.

const FIRST_ROWS = 20;

/** Columns for drawTable(). A value of null shows as a dash, and sorts below any other. */
const numberColumn = (title, value, text = String) => ({ title, value, text, style: "number" });
const textColumn = (title, value) => ({ title, value, text: String, style: "text" });
const keyColumn = (title, value) => ({ ...textColumn(title, value), text: keyOf });
const keyOf = (kind, text = kind) => html("span", { class: `key ${kind}` }, text);

function compare(a, b) {
  if (a === null || b === null) return Number(a !== null) - Number(b !== null);
  return Number(a > b) - Number(a < b);
}

/** `words` gives the text that a row is found by, and `order` is the title of the column to sort by first. */
function drawTable(section, rows, { columns, words, describe, order, descending }) {
  if (rows.length === 0) return section.remove();
  const search = html("input", { type: "search", placeholder: "Search", "aria-label": "Search" });
  const more = html("button");
  const body = html("tbody");
  const headings = columns.map(({ title, style }) => html("th", { class: style }, html("button", {}, title)));
  let sorted = columns.findIndex(({ title }) => title === order);
  let limit = FIRST_ROWS;

  function cell({ value, text, style }, row) {
    return html("td", { class: style }, value(row) === null ? "\u2013" : text(value(row)));
  }

  function refresh() {
    const { value } = columns[sorted];
    const found = rows.filter((row) => words(row).toLowerCase().includes(search.value.toLowerCase()));
    found.sort((a, b) => compare(value(a), value(b)) * (descending ? -1 : 1));
    body.replaceChildren();
    for (const row of found.slice(0, limit))
      body.append(withTip(html("tr", {}, ...columns.map((column) => cell(column, row))), () => describe(row)));
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[sorted].setAttribute("aria-sort", descending ? "descending" : "ascending");
    more.hidden = found.length <= limit;
    more.textContent = `Show more of the ${found.length}`;
  }

  headings.forEach((heading, index) => {
    heading.onclick = () => {
      descending = index === sorted ? !descending : columns[index].style === "number";
      sorted = index;
      refresh();
    };
  });
  search.oninput = refresh;
  more.onclick = () => {
    limit *= 10;
    refresh();
  };
  section.append(search, html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body), more);
  refresh();
}
