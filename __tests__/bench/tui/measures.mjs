import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../support.mjs';
import { costOf } from './processes.mjs';
import { onStage } from './stage.mjs';

const SETTLE_MILLISECONDS = 3000;
const WINDOW_MILLISECONDS = 15_000;
const KEY_PAIRS = 30;
/** For the runs that only have to get far. */
const FAST = 10_000;

export const p95 = (values) => values.toSorted((one, other) => one - other)[Math.ceil(values.length * 0.95) - 1];

export function firstFrame(program) {
  return onStage(program, {}, ({ open }) => open().board);
}

/** Opens the program, starts the run, and hands over once the stream is on screen. */
export function whileStreaming(program, load, work) {
  return onStage(program, { count: Number.MAX_SAFE_INTEGER, ...load }, async (stage) => {
    const terminal = stage.open();
    await terminal.board;
    await sleep(1000);
    terminal.start();
    if (load.count !== 0) await terminal.until(() => terminal.latestEvent() > 0);
    await sleep(SETTLE_MILLISECONDS);
    return work(terminal, stage);
  });
}

/** In percent of one core. */
export async function cpuShare({ pid }) {
  const before = costOf(pid).seconds;
  await sleep(WINDOW_MILLISECONDS);
  return (100_000 * (costOf(pid).seconds - before)) / WINDOW_MILLISECONDS;
}

/** Down to the second feature and back, at uneven moments so as not to fall in step with the frames. */
export async function keyDelays(terminal) {
  const delays = [];
  for (let pair = 0; pair < KEY_PAIRS; pair++) {
    for (const [key, number] of [
      ['j', 2],
      ['k', 1],
    ]) {
      delays.push(await terminal.select(key, number));
      await sleep(100 + ((37 * delays.length) % 100));
    }
  }
  return delays;
}

/** For every event, from when it was due until it, or a later one, is on screen. */
export async function eventDelays(terminal, stage) {
  const dueAt = stage.dueAt();
  const endsAt = Date.now() + WINDOW_MILLISECONDS;
  const delays = [];
  let shown = terminal.latestEvent();
  await terminal.until(() => {
    const [latest, now] = [terminal.latestEvent(), Date.now()];
    while (shown < latest) delays.push(now - dueAt(++shown));
    return now > endsAt;
  });
  return delays;
}

/** Hands over once the last of `count` events is on screen, and the program has come to rest. */
export function afterEvents(program, count, work) {
  return whileStreaming(program, { rate: FAST, count }, async (terminal, stage) => {
    await terminal.until(() => terminal.latestEvent() === count);
    await sleep(SETTLE_MILLISECONDS);
    return work(terminal, stage);
  });
}

/** The median over the last tenth of the events, since a heap in use swings by tens of megabytes. */
export function streamingMemory(program) {
  return whileStreaming(program, { rate: 1000, count: 100_000 }, async (terminal) => {
    const samples = [];
    for (let event = 90_000; event <= 100_000; event += 1000) {
      await terminal.until(() => terminal.latestEvent() >= event);
      samples.push(memory(terminal));
    }
    return median(samples);
  });
}

export const memory = ({ pid }) => costOf(pid).megabytes;
