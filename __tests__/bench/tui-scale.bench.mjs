import { setTimeout as sleep } from 'node:timers/promises';
import { median, milliseconds } from './support.mjs';
import { diffScrollTime } from './tui/diff.mjs';
import { afterEvents, cpuShare, keyDelays, memory, whileStreaming } from './tui/measures.mjs';
import { ours } from './tui/programs.mjs';
import { onStage } from './tui/stage.mjs';

const ATTACHES = 11;

function atRest(features, work) {
  return onStage(ours, { features }, async ({ open }) => {
    const terminal = open();
    await terminal.board;
    await sleep(3000);
    return work(terminal);
  });
}

async function idle(terminal) {
  const before = terminal.bytes();
  const share = await cpuShare(terminal);
  const bytes = terminal.bytes() - before;
  return {
    figure: 'CPU with nothing running / 1% of a core',
    ratio: share,
    target: 1,
    met: share < 1 && bytes === 0,
    detail: `${share.toFixed(2)}%, ${bytes} bytes drawn`,
  };
}

async function attachTime({ open }) {
  const times = [];
  while (times.length < ATTACHES) {
    const terminal = open();
    times.push(await terminal.board);
    await terminal.close();
  }
  return median(times);
}

const keyTime = async (features) => median(await atRest(features, keyDelays));

export default async function measure() {
  const short = await afterEvents(ours, 100_000, memory);
  const [long, late] = await afterEvents(ours, 1_000_000, async (first, stage) => [
    memory(first),
    await attachTime(stage),
  ]);
  const early = await whileStreaming(ours, { count: 0 }, (_, stage) => attachTime(stage));
  const [few, many] = [await keyTime(20), await keyTime(2000)];
  const [shortDiff, longDiff] = [await diffScrollTime(100), await diffScrollTime(10_000)];
  const compare = (figure, target, one, other, format = milliseconds) => ({
    figure,
    ratio: one / other,
    target,
    detail: `${format(one)} / ${format(other)}`,
  });
  return [
    await atRest(20, idle),
    compare('Memory after 1,000,000 events / 100,000', 1.15, long, short, (size) => `${size.toFixed(0)} MB`),
    compare('Attaching after 1,000,000 events / none', 1.5, late, early),
    compare('Key to screen on 2,000 features / 20', 1.5, many, few),
    compare('Scrolling a diff of 10,000 lines / 100', 1.2, longDiff, shortDiff),
  ];
}
