import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { checksOf } from '../config/checks.ts';
import { type ConfigChange, setConfigValues } from '../config/edit-config.ts';
import { layerFiles } from '../config/layers.ts';
import { loadConfig } from '../config/load-config.ts';
import { runsTests } from '../model/gates.ts';
import { describeChecks, type ProposedChecks } from '../model/proposed-checks.ts';
import type { Reply } from '../model/replies.ts';
import type { Project } from '../storage/project.ts';
import { readText } from '../text/read-text.ts';
import { createText, writeText } from '../text/write-text.ts';
import { withoutDefaults } from './starter-config.ts';

export const GUIDE_FILE = 'AGENTS.md';
export const CLAUDE_FILE = 'CLAUDE.md';
const START = '<!-- harness:start -->';
const END = '<!-- harness:end -->';

/** Puts Scout's reply in the user's files, and says what it did, a line each. `file` is `--config`. */
export function saveSurvey(
  project: Project,
  reply: Reply<'scout'>,
  options: { refresh: boolean; file?: string | null },
): string[] {
  return [
    saveGuide(join(project.root, GUIDE_FILE), reply.guide, options.refresh),
    ...importGuide(project),
    ...adoptChecks(project, reply, options.file),
  ];
}

/** Claude Code reads CLAUDE.md, where other agents read AGENTS.md. */
export function importGuide({ root }: Project): string[] {
  const [guide, claude] = [join(root, GUIDE_FILE), join(root, CLAUDE_FILE)];
  if (!existsSync(guide)) return [];
  if (createText(claude, `@${GUIDE_FILE}\n`)) return [`Created ${CLAUDE_FILE}, which imports ${GUIDE_FILE}.`];
  const text = readText(claude);
  const isImported = /@(\.\/)?AGENTS\.md/.test(text ?? '') || text === readText(guide);
  return [`Kept ${CLAUDE_FILE}.${isImported ? '' : ` Add the line @${GUIDE_FILE} for Claude Code to read the guide.`}`];
}

/**
 * Writes the proposed setup, gates and start to harness.yaml, each only where there is none: a model's proposal never
 * replaces what is configured or detected. `file` is `--config`.
 */
export function adoptChecks(project: Project, proposed: ProposedChecks, file?: string | null): string[] {
  const config = loadConfig(project, { file });
  const current = checksOf(project, config);
  const ifNone = (key: 'setup' | 'start') =>
    (config[key] === undefined && !current[key] && proposed[key]?.trim()) || null;
  const [setup, start] = [ifNone('setup'), ifNone('start')];
  const gates = config.gates === undefined && current.gates.length === 0 ? withDistinctNames(proposed.gates) : [];
  const changes: ConfigChange[] = [];
  if (setup) changes.push([['setup'], setup]);
  if (gates.length > 0) changes.push([['gates'], gates]);
  if (start) changes.push([['start'], start]);
  if (changes.length === 0) return [];
  const target = layerFiles(project, file).project;
  setConfigValues(target, changes);
  return [`Added to ${basename(target)}:`, ...describeChecks({ setup, gates, start }).map((line) => `  ${line}`)];
}

/** Puts the proposal in place of the project's checks. A gate that stays keeps its settings. */
export function saveCorrections(project: Project, proposed: ProposedChecks, file?: string | null): void {
  const current = checksOf(project, loadConfig(project, { file }));
  const gates = proposed.gates.map((gate) => {
    const old = current.gates.find(({ run }) => run === gate.run);
    // A new gate is optional unless it runs tests, since nobody has seen it pass.
    return old
      ? withoutDefaults(old)
      : { name: gate.name, run: gate.run, optional: runsTests(gate) ? undefined : true };
  });
  const setup = proposed.setup?.trim();
  const changes: ConfigChange[] = [];
  if (setup) changes.push([['setup'], setup]);
  if (gates.length > 0) changes.push([['gates'], withDistinctNames(gates)]);
  setConfigValues(layerFiles(project, file).project, changes);
}

function saveGuide(file: string, guide: string | null, refresh: boolean): string {
  const body = guide?.replace(/<!-- harness:(start|end) -->/g, '<!-- -->').trim();
  if (!body) return 'Scout wrote no guide.';
  const section = `${START}\n${body}\n${END}`;
  if (createText(file, `${section}\n`)) return `Created ${GUIDE_FILE}.`;
  if (!refresh) return `Kept ${GUIDE_FILE}.`;

  const text = readText(file) ?? '';
  const span = markedSpan(text);
  if (!span) return `Kept ${GUIDE_FILE}, which has no section of ours. To get one, add the lines ${START} and ${END}.`;
  const inStyle = text.includes('\r\n') ? section.replace(/\r?\n/g, '\r\n') : section;
  writeText(file, text.slice(0, span.start) + inStyle + text.slice(span.end));
  return `Rewrote the marked section of ${GUIDE_FILE}.`;
}

/** The innermost pair, so that a stray marker never takes the user's own text with it. */
function markedSpan(text: string): { start: number; end: number } | null {
  const end = text.indexOf(END, text.indexOf(START));
  const start = text.lastIndexOf(START, end);
  return start === -1 || end === -1 ? null : { start, end: end + END.length };
}

function withDistinctNames<Named extends { name: string }>(gates: Named[]): Named[] {
  const taken = new Set<string>();
  return gates.map((gate) => {
    let { name } = gate;
    for (let copy = 2; taken.has(name); copy++) name = `${gate.name}-${copy}`;
    taken.add(name);
    return { ...gate, name };
  });
}
