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

function targetText(value) {
  if (model.target.kind === "nominal") return model.target.labels[value];
  if (model.target.kind !== "date") return fixed(value, model.decimals.target);
  const day = new Date(value);
  return Number.isNaN(day.getTime()) ? "?" : day.toISOString().slice(0, model.hasTimes ? -5 : -14).replace("T", " ");
}

const styles = {
  target: targetText,
  share: percent,
  points: value => fixed(value, model.decimals.points),
  score: value => fixed(value, 0),
};

/** A field's value, which is NaN if it is blank; or its fault; and whether it lies outside the training rows. */
function read(field) {
  if (field.type === "textarea") return {value: field.value, isBlank: field.value.trim() === ""};
  if (field.validity.badInput) return {value: NaN, fault: "This date is not complete"};
  if (field.value.trim() === "") return {value: NaN, isBlank: true};
  const {missing = [], special = [], percent: hundred} = JSON.parse(field.dataset.reading ?? "{}");
  const {value = NaN, fault} = field.type === "text" ? readNumber(field.value, hundred)
    : {value: field.options ? Number(field.value) : field.valueAsNumber};
  if (missing.includes(value)) return {value: NaN, isBlank: true};
  const isOutside = value < Number(field.dataset.low) || value > Number(field.dataset.high);
  return {value, fault, isUnusual: isOutside && !special.includes(value)};
}

/** Below a field: its hint or warning, and its whole text for print, or for where the field would cut it. */
function annotate(field, {fault, isUnusual}) {
  const whole = field.nextElementSibling, hint = whole.nextElementSibling, {range} = hint.dataset;
  const warning = fault ?? (!isUnusual ? "" : field.options ? "Not seen in training" : `Outside the training range, ${range}`);
  hint.textContent = warning || range;
  hint.classList.toggle("warning", warning !== "");
  field.setAttribute("aria-invalid", Boolean(fault));
  whole.textContent = field.options ? field.selectedOptions[0].text : field.type === "datetime-local" ? field.value.replace("T", " ") : field.value;
  whole.classList.toggle("needed", field.type !== "textarea" && 10 * whole.textContent.length + 36 > field.clientWidth);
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
  field.parentElement.lastElementChild.textContent = listed.map(each => each.replaceAll(" ", "\u00a0")).join(", ");
}

/** Of many classes, the chosen one and the likeliest others stay in view. */
function showClasses(shares, prediction) {
  const rank = at => at === prediction ? 2 : shares[at] || 0;
  const order = all("#classes tr").map((_, at) => at).sort((a, b) => rank(b) - rank(a));
  all("#classes tr").forEach((row, at) => {
    drawBar(row, 0, shares[at]);
    row.classList.toggle("chosen", model.target.kind === "nominal" ? at === prediction : true);
    row.classList.toggle("minor", order.indexOf(at) >= model.classesInView);
  });
}

function update() {
  const entries = fields.map(read), those = test => fields.filter((_, at) => entries[at][test]);
  fields.forEach((field, at) => annotate(field, entries[at]));
  const [doubtful, unreadable, blanks] = ["isUnusual", "fault", "isBlank"].map(those);
  const isEmpty = fields.length > 0 && blanks.length === fields.length;
  const {answers, points} = score(entries.map(({value}) => value));
  const shown = value => isEmpty || unreadable.length ? NaN : value;
  all("#answer data").forEach((element, at) => show(element, shown(answers[at]), styles[model.styles[at]]));
  showClasses(answers.slice(1).map(shown), shown(answers[0]));
  document.getElementById("blanks").textContent = isEmpty ? "Nothing has been entered yet."
    : blanks.length ? `${blanks.length} of ${fields.length} left blank.` : "";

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
document.getElementById("all")?.addEventListener("click", () => document.getElementById("answer").classList.toggle("open"));
form.addEventListener("reset", () => setTimeout(update));
form.addEventListener("submit", event => event.preventDefault());
update();
