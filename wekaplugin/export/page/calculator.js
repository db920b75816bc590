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

const form = document.querySelector("form");
const all = selector => [...document.querySelectorAll(selector)];
const fields = all("input, select");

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
  bar.style.marginLeft = `${100 * Math.min(from, to) || 0}%`;
  bar.style.width = `${100 * Math.abs(to - from) || 0}%`;
  bar.className = to < from ? "against" : "";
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
