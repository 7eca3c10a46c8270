// With --vcs off, agents and gates work in the checkout, beside the board and the config that judge them.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { type Checks, checksOf } from '../config/checks.ts';
import { layerFiles } from '../config/layers.ts';
import { FileError } from '../errors.ts';
import type { Gate } from '../model/gates.ts';
import { backUp } from '../storage/trash.ts';
import { dropsOpenWork, parseBoard } from '../tasks/read-board.ts';
import { writeText } from '../text/write-text.ts';
import type { Runner } from './runner.ts';

/** Each file's text, or null where there was none. */
const copiesSchema = z.record(z.string(), z.string().nullable());

const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : null);

/**
 * Call it after every event. It copies those files when a step starts, and puts them back when it ends.
 * The copies are on disk, so that a crash in between changes nothing.
 */
export function guardInPlace(runner: Runner): void {
  const { project, options, sources, state } = runner;
  if (options.vcs !== 'off') return;
  const store = join(project.home, 'before-step.json');
  // Scout's survey is saved to the config within his step.
  const isAtWork = state.steps.some(({ actor }) => actor !== 'scout');
  if (isAtWork === existsSync(store)) return;

  if (isAtWork) {
    const layers = layerFiles(project, options.configFile);
    const files = [sources.board.file, layers.project, layers.private];
    sources.owed = runner.board.features;
    writeText(store, JSON.stringify(Object.fromEntries(files.map((file) => [file, textOf(file)]))));
    return;
  }
  putBack(runner, copiesSchema.parse(JSON.parse(readFileSync(store, 'utf8'))));
  sources.owed = null;
  rmSync(store);
}

function putBack(runner: Runner, copies: z.infer<typeof copiesSchema>): void {
  const { project, sources } = runner;
  for (const [file, text] of Object.entries(copies)) {
    if (textOf(file) === text || (file === sources.board.file && !easesBoard(runner, text))) continue;
    const kept = relative(project.root, backUp(project, [file]));
    if (text === null) rmSync(file);
    else writeText(file, text);
    sources.warnings.push(
      `${relative(project.root, file)} was edited during a turn or a gate, and is put back. The edit is in ${kept}.`,
    );
  }
}

/** Other edits may be the user's, such as a feature that they added, and they stay. */
function easesBoard({ project, sources }: Runner, before: string | null): boolean {
  const featuresIn = (text?: string) =>
    parseBoard(sources.board.file, project.root, text).entries.map(({ feature }) => feature);
  try {
    return before !== null && dropsOpenWork(featuresIn(before), featuresIn());
  } catch (error) {
    if (error instanceof FileError) return true;
    throw error;
  }
}

/** Detection reads files that Lucy edits in place, so the gates that it found before any work stay in force. */
export function checksInForce({ project, config, options, state }: Runner): Checks {
  const checks = checksOf(project, config);
  if (options.vcs !== 'off' || config.gates) return checks;
  const lost = (state.run?.baseline.gates ?? [])
    .filter(({ name, run }) => name !== 'setup' && !checks.gates.some((gate) => gate.run === run))
    .map(({ name, run }): Gate => ({ name, run, timeout_seconds: 1800, when: 'round' }));
  return { ...checks, gates: [...checks.gates, ...lost] };
}
