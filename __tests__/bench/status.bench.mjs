import { inProject, median, milliseconds, timed } from './support.mjs';

export default function measure() {
  return inProject({ features: 12 }, ({ run, harness, landAll }) => {
    landAll();
    // In turns, so that a change in load falls on both.
    const pairs = Array.from({ length: 31 }, () => [
      timed(() => harness('status', '--json')),
      timed(() => run(process.execPath, '-e', '0')),
    ]);
    const [status, node] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    const detail = `${milliseconds(status)} / ${milliseconds(node)}`;
    return [{ figure: 'status --json after 12 features / node -e 0', ratio: status / node, target: 3, detail }];
  });
}
