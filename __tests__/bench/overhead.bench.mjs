import { inProject, median, milliseconds, timed } from './support.mjs';

/** A feature's cost is the median of the features this near it, since any one may meet a pause. */
const NEAR = 5;

export default function measure() {
  return inProject({ features: 200 + NEAR, files: 5000 }, ({ run, landAll }) => {
    const landings = landAll();
    const status = median(Array.from({ length: 21 }, () => timed(() => run('git', 'status'))));
    const costs = landings.slice(1).map((time, index) => time - landings[index]);
    const costOf = (feature) => median(costs.slice(feature - 2 - NEAR, feature - 1 + NEAR));
    const each = median(costs);
    return [
      {
        figure: 'A feature in 5,000 files / git status',
        ratio: each / status,
        target: 25,
        or: 'under 1 s',
        met: each / status <= 25 || each < 1000,
        detail: `${milliseconds(each)} / ${milliseconds(status)}`,
      },
      {
        figure: 'The 200th feature / the 10th',
        ratio: costOf(200) / costOf(10),
        target: 1.3,
        detail: `${milliseconds(costOf(200))} / ${milliseconds(costOf(10))}`,
      },
    ];
  });
}
