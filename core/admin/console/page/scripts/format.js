// Numbers and times as text. What was not measured is a dash.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const UNITS = [
  ["h", 3600],
  ["min", 60],
  ["s", 1],
  ["ms", 1e-3],
  ["µs", 1e-6],
];

const orDash = (format) => (value) => (Number.isFinite(value) ? format(value) : "–");

export const count = orDash(whole.format);
export const amount = orDash(brief.format);

export const duration = orDash((seconds) => {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS.at(-1);
  return seconds === 0 ? "0" : `${Number((seconds / size).toPrecision(3))} ${unit}`;
});

export const clock = (time) => new Date(time * 1000).toLocaleTimeString("en-GB");

export function moment(time) {
  const day = new Date(time * 1000).toLocaleDateString("en-GB", { day: "numeric", month: "short" });
  return `${day} ${clock(time)}`;
}

export const plural = (number, noun, nouns = `${noun}s`) =>
  `${count(number)} ${number === 1 ? noun : nouns}`;
