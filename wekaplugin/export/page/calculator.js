/** The lines of a table that a value reads, each with its share. The last line is for a missing value. */
function picks({knots, cuts, lines}, x, last) {
  if (Number.isNaN(x)) return [[last, 1]];
  if (lines) return [[lines[x], 1]];
  if (cuts) return [[cuts.filter(cut => cut < x).length, 1]];
  const left = knots.slice(1, -1).filter(knot => knot <= x).length;
  const share = Math.min(Math.max((x - knots[left]) / (knots[left + 1] - knots[left]), 0), 1);
  return [[left, 1 - share], [left + 1, share]];
}

function lookUp(grid, layer, values) {
  const {axes, layers} = model.grids[grid];
  const read = (numbers, side) => side === axes.length ? numbers
    : picks(axes[side], values[side], numbers.length - 1)
      .reduce((sum, [line, share]) => sum + share * read(numbers[line], side + 1), 0);
  return read(layers[layer], 0);
}

const word = new RegExp(`[${model.alone}]|(?:(?![${model.alone}])[\\p{L}\\p{M}\\p{N}])+`, "gu");
const vocabularies = model.texts.map(({words}) => new Map(words.map((each, line) => [each, line])));

/** The lines that a text has: its words and phrases, and last "any text" or else "blank". As data/schema/words.py. */
function linesOf(at, text) {
  const lower = text.normalize("NFC").replaceAll("\u0130", "i").toLowerCase();
  const words = lower.replaceAll("\u03c2", "\u03c3").replaceAll("\ufe0f", "").match(word) ?? [];
  const phrases = words.slice(1).map((second, first) => `${words[first]} ${second}`);
  const known = [...new Set([...words, ...phrases])].filter(each => vocabularies[at].has(each));
  return [...known.map(each => vocabularies[at].get(each)), vocabularies[at].size + (words.length === 0)];
}

function addUp(at, layer, text) {
  return linesOf(at, text).reduce((sum, line) => sum + model.texts[at].layers[layer][line], 0);
}

const form = document.querySelector("form");
const all = selector => [...document.querySelectorAll(selector)];
const fields = all("input, select, textarea");

function fixed(number, decimals, signDisplay = "auto") {
  const rounded = Number(number.toFixed(decimals)) || 0;
  const style = {minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay};
  return rounded.toLocaleString(undefined, style).replace("-", "\u2212");
}

function targetText(value) {
  if (model.target.kind === "nominal") return model.target.labels[value];
  if (model.target.kind !== "date") return fixed(value, model.decimals.target);
  const day = new Date(value);
  return Number.isNaN(day.getTime()) ? "?" : day.toISOString().slice(0, model.hasTimes ? -5 : -14).replace("T", " ");
}

function percent(share) {
  if (share > 0.999) return `>${fixed(99.9, 1)}%`;
  return share < 0.001 ? `<${fixed(0.1, 1)}%` : `${fixed(100 * share, 1)}%`;
}

function valueOf(field) {
  if (field.type === "textarea") return field.value;
  if (JSON.parse(field.dataset.missing ?? "[]").includes(field.valueAsNumber)) return NaN;
  return field.value === "" ? NaN : field.options ? Number(field.value) : field.valueAsNumber;
}

/** Writes the line below a field, and returns whether that is a warning. */
function check(field) {
  const value = valueOf(field), hint = field.nextElementSibling, {range} = hint.dataset;
  let warning = "";
  if (field.validity.badInput) {
    warning = field.type === "number" ? "This is not a number" : "This date is not complete";
  } else if (value < Number(field.dataset.low) || value > Number(field.dataset.high)) {
    warning = field.options ? "Not seen in training" : `Outside the training range, ${range}`;
  }
  hint.textContent = warning || range;
  hint.classList.toggle("warning", warning !== "");
  field.setAttribute("aria-invalid", field.validity.badInput);
  return warning !== "";
}

/** NaN leaves the element empty. */
function show(element, value, text) {
  element.value = Number.isNaN(value) ? "" : value;
  element.textContent = Number.isNaN(value) ? "\u2013" : text(value);
}

/** `from` and `to` are shares of the cell's width. */
function drawBar(row, from, to) {
  const bar = row.querySelector("i");
  if (!bar) return;
  to = Math.min(Math.max(to, 0), 1); // a text's points have no limit
  bar.style.marginLeft = `${100 * Math.min(from, to) || 0}%`;
  bar.style.width = `${100 * Math.abs(to - from) || 0}%`;
  bar.className = to < from ? "against" : "";
}

/** Below a text: the words that give and take most points. */
function showWords(field, at, total) {
  const {words, layers} = model.texts[at], points = layers[total];
  const strongest = linesOf(at, field.value).slice(0, -1).sort((a, b) => Math.abs(points[b]) - Math.abs(points[a]));
  const listed = strongest.slice(0, 10).map(line => `${words[line]} ${fixed(points[line], model.decimals.points, "exceptZero")}`);
  field.nextElementSibling.textContent = listed.map(each => each.replaceAll(" ", "\u00a0")).join(", ");
}

function update() {
  const doubtful = fields.filter(check);
  const unreadable = fields.filter(field => field.validity.badInput);
  const {answers, points} = score(fields.map(valueOf));
  const shown = value => unreadable.length ? NaN : value;
  const [prediction, ...certainty] = answers.map(shown);
  show(document.getElementById("prediction"), prediction, targetText);
  all("#interval data").forEach((bound, at) => show(bound, certainty[at], targetText));
  all("#classes tr").forEach((row, at) => {
    show(row.querySelector("data"), certainty[at], percent);
    drawBar(row, 0, certainty[at]);
    row.classList.toggle("chosen", at === prediction);
  });

  // With a total for each class, the predicted one's is shown.
  const total = model.favoured.length > 1 ? answers[0] : 0, favoured = model.favoured[total];
  document.querySelector("#points h2 span").textContent = favoured === undefined ? "" : ` for ${favoured}`;
  all("#points tr").forEach((row, at) => {
    const own = shown(points[at][total]), sign = row.querySelector("i") ? "exceptZero" : "auto";
    show(row.querySelector("data"), own, value => fixed(value, model.decimals.points, sign));
    drawBar(row, 0.5, 0.5 + Math.max(-1, Math.min(own / model.longestBar, 1)) / 2);
  });

  all("textarea").forEach((field, at) => showWords(field, at, total));

  const names = (unreadable.length ? unreadable : doubtful).map(field => field.labels[0].textContent);
  const listed = names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
  const fault = unreadable.length ? "Cannot be read" : "Unlike the training data";
  document.getElementById("caution").textContent = names.length ? `${fault}: ${listed}` : "";
}

// A date that is only partly filled in sends no input event.
for (const kind of ["input", "keyup", "focusout"]) form.addEventListener(kind, update);
form.addEventListener("reset", () => setTimeout(update));
form.addEventListener("submit", event => event.preventDefault());
update();
