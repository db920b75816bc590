/** The page writes a decimal point, and nothing between thousands. */
function fixed(number, decimals, signDisplay = "auto") {
  const rounded = Number(number.toFixed(decimals)) || 0;
  const style = {minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay, useGrouping: false};
  return rounded.toLocaleString("en", style).replace("-", "\u2212");
}

function percent(share) {
  if (share > 0.999) return ">99.9%";
  return share < 0.001 ? "<0.1%" : `${fixed(100 * share, 1)}%`;
}

const groupsByPoints = [undefined, ...navigator.languages].some(each => (0.5).toLocaleString(each).includes(","));

/** A value, or a fault in words. Many keypads have only a comma, so that is a decimal mark too. */
function readNumber(typed, hundred) {
  const text = typed.trim().replace("\u2212", "-");
  const time = text.match(/^(\d+):([0-5]\d):([0-5]\d)$/);
  if (time) return {value: 3600 * time[1] + 60 * time[2] + Number(time[3])};
  const match = text.match(/^([-+]?(?:\d+[.,]?\d*|[.,]\d+))(?:e([-+]?\d+))? ?(%?)$/i);
  if (!match) return {fault: /^[-+]?\d[\d.,' ]*$/.test(text) ? "Leave out the marks between thousands" : "This is not a number"};
  const [, digits, power = 0, isPercent] = match, plain = digits.replace(",", ".");
  if (!power && /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/.test(digits) && (groupsByPoints || digits.includes(","))) {
    return {fault: `This could be either: write ${plain}0, or ${plain.replace(".", "")}`};
  }
  const value = Number(`${plain}e${power - (isPercent ? Math.log10(hundred) : 0)}`);
  return Math.abs(value) < 1e150 ? {value} : {fault: "This is too large"};
}
