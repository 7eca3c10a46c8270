import { execa } from 'execa';
import { CLI, inProject, median, milliseconds } from './support.mjs';

const PROJECT = { features: 220, files: 5000 };
/** A feature's cost is the median of the features this near it, since any one may meet a pause. */
const NEAR = 5;
/** A run takes about three features' time to start, so the twin's 10th then meets the first run's 200th. */
const TWIN_STARTS_AT = 187;

/** Runs `code` until `count` features have landed. Gives the time that each took, from the landing before it. */
async function costsOf({ root, env }, count, onLanding = () => {}) {
  const options = { cwd: root, env, extendEnv: false, stdin: 'ignore', reject: false };
  const run = execa(process.execPath, [CLI, 'code', '--json'], options);
  const times = [];
  for await (const line of run) {
    const { type, at } = JSON.parse(line);
    if (type !== 'feature_landed') continue;
    onLanding(times.push(at));
    if (times.length === count) run.kill('SIGINT');
  }
  if (times.length < count) throw new Error(`${times.length} of ${count} features landed\n${(await run).stderr}`);
  return times.map((time, index) => time - times[index - 1]);
}

const costAround = (costs, feature) => median(costs.slice(feature - 1 - NEAR, feature + NEAR));

/** The 10th feature is timed in a twin project, beside the 200th, so that a change in load falls on both. */
async function compare(first, twin) {
  let twinCosts;
  const costs = await costsOf(first, 200 + 2 * NEAR, (landed) => {
    if (landed === TWIN_STARTS_AT) twinCosts = costsOf(twin, 10 + 2 * NEAR);
  });
  const [early, late] = [costAround(await twinCosts, 10), costAround(costs, 200)];
  const each = median(costs.slice(1, TWIN_STARTS_AT));
  return [
    { figure: 'A feature in 5,000 files / 1 s', ratio: each / 1000, target: 0.4, detail: milliseconds(each) },
    {
      figure: 'The 200th feature / the 10th',
      ratio: late / early,
      target: 1.3,
      detail: `${milliseconds(late)} / ${milliseconds(early)}; the run's own 10th took ${milliseconds(costAround(costs, 10))}`,
    },
  ];
}

/** The first feature, which makes the lane, does not count. */
async function inLargeRepository(project) {
  const each = median((await costsOf(project, 12)).slice(1));
  return { figure: 'A feature in 50,000 files / 1 s', ratio: each / 1000, target: 1, detail: milliseconds(each) };
}

export default async function measure() {
  const figures = await inProject(PROJECT, (first) => inProject(PROJECT, (twin) => compare(first, twin)));
  return [...figures, await inProject({ features: 15, files: 50_000 }, inLargeRepository)];
}
