// What the charts show. The library gives only running totals, so the page keeps the past.

const MOST_POINTS = 180;
// Readings that come sooner, as after an action, would give ragged rates.
const LEAST_SECONDS = 0.5;

const LEVELS = ["inUse", "open", "waiting"];
const TOTALS = ["borrows", "timeouts", "waits", "waited", "holds", "held"];

let tracks = new Map(); // by pool: its last reading, and its points
let lastTime = -Infinity;

/** The points of all pools together, oldest first. */
export const overall = [];

export const pointsOf = (name) => tracks.get(name)?.points ?? [];

const readingOf = ({ stats, wait, use }) => ({
  inUse: stats.in_use,
  open: stats.size,
  waiting: stats.waiting,
  borrows: stats.borrows,
  timeouts: stats.timeouts,
  waits: wait.count,
  waited: wait.sum,
  holds: use.count,
  held: use.sum,
});

/** Totals fall when a process ends, or a pool is opened anew; that counts as no gain. */
function stepBetween(before, after) {
  const step = { ...after };
  for (const name of TOTALS) step[name] = Math.max(after[name] - before[name], 0);
  return step;
}

function addPoint(points, time, seconds, step) {
  const rate = (gain) => (Number.isFinite(seconds) ? gain / seconds : null);
  points.push({
    time,
    inUse: step.inUse,
    open: step.open,
    waiting: step.waiting,
    borrows: rate(step.borrows),
    timeouts: rate(step.timeouts),
    wait: step.waits ? step.waited / step.waits : null,
    hold: step.holds ? step.held / step.holds : null,
  });
  if (points.length > MOST_POINTS) points.shift();
}

export function record({ time, pools }) {
  if (time < lastTime) forget(); // the server's clock was set back
  const seconds = time - lastTime;
  if (seconds < LEAST_SECONDS) return;
  const sum = Object.fromEntries([...LEVELS, ...TOTALS].map((name) => [name, 0]));
  const earlier = tracks;
  tracks = new Map();
  for (const pool of pools) {
    const reading = readingOf(pool);
    const { reading: before = reading, points = [] } = earlier.get(pool.name) ?? {};
    const step = stepBetween(before, reading);
    addPoint(points, time, points.length ? seconds : Infinity, step);
    tracks.set(pool.name, { reading, points });
    for (const name in sum) sum[name] += step[name];
  }
  addPoint(overall, time, seconds, sum);
  lastTime = time;
}

export function forget() {
  tracks.clear();
  overall.length = 0;
  lastTime = -Infinity;
}
