import { median } from './support.mjs';
import { cpuShare, eventDelays, firstFrame, keyDelays, p95, streamingMemory, whileStreaming } from './tui/measures.mjs';
import { installPeer, ours } from './tui/programs.mjs';

const p95Of = (delays) => async (program) => p95(await whileStreaming(program, { rate: 1000 }, delays));

const FIGURES = [
  ['First frame with the board', 0.7, 'ms', 15, firstFrame],
  ['CPU at 50 events/s', 0.3, '%', 1, (program) => whileStreaming(program, { rate: 50 }, cpuShare)],
  ['Key to screen, p95, at 1,000 events/s', 0.1, 'ms', 3, p95Of(keyDelays)],
  ['Event to screen, p95, at 1,000 events/s', 0.3, 'ms', 3, p95Of(eventDelays)],
  ['Memory after 100,000 events', 0.5, 'MB', 1, streamingMemory],
];

export default async function measure() {
  const peer = installPeer();
  const figures = [];
  for (const [name, target, unit, repeats, take] of FIGURES) {
    // In turns, so that a change in load falls on both.
    const pairs = [];
    while (pairs.length < repeats) pairs.push([await take(ours), await take(peer)]);
    const [our, their] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    const detail = `${our.toFixed(0)} ${unit} / ${their.toFixed(0)} ${unit}`;
    console.error(`  ${name}: ${detail}`);
    figures.push({ figure: `${name}: ours / ralph-tui`, ratio: our / their, target, detail });
  }
  return figures;
}
