// What a project's past costs. HARNESS_BENCH_AGE=200 tries it on a shorter history.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inProject, median, milliseconds, timed } from './support.mjs';

const YOUNG = 10;
const OLD = Number(process.env.HARNESS_BENCH_AGE ?? 10_000);
const DATA = '.agent-harness';

const count = (number) => number.toLocaleString('en-US');

function editBoard({ root, run }, edit) {
  const file = join(root, 'features.json');
  const board = JSON.parse(readFileSync(file, 'utf8'));
  edit(board);
  writeFileSync(file, JSON.stringify(board, null, 2));
  run('git', 'add', '-A');
  run('git', 'commit', '-qm', 'Edit the board');
}

/** A commit for each id. They all change one file, so that the tree is as large in every project. */
function commitFeatures({ root, env, run }, ids) {
  const branch = run('git', 'symbolic-ref', 'HEAD').trim();
  const data = (text) => `data ${text.length}\n${text}`;
  const commits = ids.map((id, index) =>
    [
      `commit ${branch}`,
      'committer Bench <bench@example.com> now',
      data(`feat: Feature 1\n\nFeature: ${id}\n`),
      ...(index === 0 ? [`from ${branch}^0`] : []),
      'M 644 inline history.js',
      data(`${id}\n`),
    ].join('\n'),
  );
  execFileSync('git', ['fast-import', '--quiet', '--date-format=now'], { cwd: root, env, input: commits.join('\n') });
  run('git', 'reset', '-q', '--hard');
  return run('git', 'rev-list', '--reverse', `-${ids.length}`, 'HEAD').trim().split('\n');
}

/** Follows the lines about the feature f1 with a copy for each id, under that id and its own commit. */
function repeatFeature(journal, landedCommit, ids, commits) {
  const lines = journal.trim().split('\n');
  const isAboutIt = (line) => line.includes('"s1/f1"');
  const [start, end] = [lines.findIndex(isAboutIt), lines.findLastIndex(isAboutIt) + 1];
  const shift = (line, copies) =>
    line.replace(/"(seq|step)":(\d+)/g, (_, key, number) => `"${key}":${Number(number) + copies * (end - start)}`);
  const copyFor = (id, index) =>
    lines
      .slice(start, end)
      .map((line) => shift(line.replace(/\bf1\b/g, id).replaceAll(landedCommit, commits[index]), index + 1));
  const after = lines.slice(end).map((line) => shift(line, ids.length));
  return `${[...lines.slice(0, end), ...ids.flatMap(copyFor), ...after].join('\n')}\n`;
}

/** Leaves the journal as the only record, so that the next command has to replay it. */
function dropCaches({ root }) {
  for (const entry of readdirSync(join(root, DATA), { withFileTypes: true })) {
    if (entry.isFile() && !['journal.jsonl', '.gitignore'].includes(entry.name)) rmSync(join(root, DATA, entry.name));
  }
  rmSync(join(root, '.git/harness'), { recursive: true, force: true });
}

const receiptOf = ({ harness }, id) => JSON.parse(harness('report', id, '--json'));

function requireLanded(project, id) {
  const { verdict } = receiptOf(project, id);
  if (verdict !== 'verified') throw new Error(`${id} should be verified, and is ${verdict}`);
}

/** Gives `work` a project in which one finished run landed this many features. The first of them is real. */
function withHistory(landed, { archived }, work) {
  return inProject({ features: 1 }, (project) => {
    project.landAll();
    const ids = Array.from({ length: landed - 1 }, (_, index) => `f${index + 2}`);
    const journal = join(project.root, DATA, 'journal.jsonl');
    const { commit } = receiptOf(project, 'f1');
    writeFileSync(journal, repeatFeature(readFileSync(journal, 'utf8'), commit, ids, commitFeatures(project, ids)));
    dropCaches(project);
    editBoard(project, ({ sprints: [sprint] }) => {
      sprint.features = ['f1', ...ids].map((id) => ({ ...sprint.features[0], id }));
    });
    if (archived) project.harness('archive', '-y');
    requireLanded(project, ids.at(-1));
    return work(project);
  });
}

/** The time of a whole `harness code` that lands one new feature. */
function landOne(project, id) {
  const features = [{ id, title: `Feature ${id}`, status: 'pending' }];
  editBoard(project, ({ sprints }) => sprints.push({ id: `sprint-${id}`, features }));
  const time = timed(() => project.harness('code'));
  requireLanded(project, id);
  return time;
}

/** The median for each project. They take turns, so that a change in load falls on all. */
function inTurns(projects, times, measure) {
  const rounds = Array.from({ length: times }, (_, round) => projects.map((project) => measure(project, round)));
  return projects.map((_, side) => median(rounds.map((round) => round[side])));
}

function compareAges(where, old, young) {
  // The first run after the history was written is the one that replays it.
  for (const project of [old, young]) landOne(project, 'first');
  const figureOf = (what, times, measure) => {
    const [late, early] = inTurns([old, young], times, measure);
    const figure = `${what} after ${count(OLD)} features / after ${YOUNG}, ${where}`;
    return { figure, ratio: late / early, target: 1.5, detail: `${milliseconds(late)} / ${milliseconds(early)}` };
  };
  return [
    figureOf('status', 15, ({ harness }) => timed(() => harness('status'))),
    figureOf('status --json', 15, ({ harness }) => timed(() => harness('status', '--json'))),
    figureOf('Landing one more', 5, (project, round) => landOne(project, `new${round}`)),
  ];
}

/** The time of the shortest replay is nearly all start-up, which would flatter the ratio, so it is taken off. */
function compareReplays(old, tenth, young) {
  const [long, short, startUp] = inTurns([old, tenth, young], 7, (project) => {
    dropCaches(project);
    return timed(() => project.harness('status', '--json'));
  });
  return {
    figure: `Replay of ${count(OLD)} features / of ${count(OLD / 10)}`,
    ratio: (long - startUp) / Math.max(short - startUp, 1),
    target: 12,
    detail: `${milliseconds(long)} / ${milliseconds(short)}, each less ${milliseconds(startUp)} of start-up`,
  };
}

const withBothAges = (settings, work) =>
  withHistory(OLD, settings, (old) => withHistory(YOUNG, settings, (young) => work(old, young)));

export default async function measure() {
  const archived = await withBothAges({ archived: true }, async (old, young) => {
    const replay = await withHistory(OLD / 10, { archived: true }, (tenth) => compareReplays(old, tenth, young));
    return [replay, ...compareAges('archived', old, young)];
  });
  const onBoard = await withBothAges({ archived: false }, (old, young) => compareAges('all on the board', old, young));
  return [...archived, ...onBoard];
}
