// Checks a proof against other tools, in a checkout of the same commit. It shares no code with the proof.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { timed } from './support.mjs';

/** Null if the command ran out of time. */
function exitCodeOf(command, cwd, seconds) {
  // An installed copy of a Python package, or its cached bytecode, would hide an edit.
  const python = { PYTHONPATH: `${cwd}/src:${cwd}`, PYTHONDONTWRITEBYTECODE: '1' };
  const PATH = `${cwd}/node_modules/.bin:${cwd}/.venv/bin:${process.env.PATH}`;
  const env = { ...process.env, ...python, PATH, CI: 'true' };
  const args = ['-s', 'KILL', String(seconds), 'sh', '-c', command];
  return spawnSync('timeout', args, { cwd, env, stdio: 'ignore' }).status;
}

/** Makes each unnoticed break, and `sample` of the others, as a plain edit, and runs the whole suite on it. */
export function replayBreaks({ cwd, reset }, command, breaks, sample) {
  const usual = timed(() => {
    if (exitCodeOf(command, cwd, 3600) !== 0) throw new Error(`With nothing broken, this fails: ${command}`);
  });
  const noticed = breaks.filter(({ outcome }) => outcome !== 'unnoticed');
  const step = Math.max(1, noticed.length / sample);
  const sampled = Array.from({ length: Math.min(sample, noticed.length) }, (_, at) => noticed[Math.floor(at * step)]);
  return [...breaks.filter(({ outcome }) => outcome === 'unnoticed'), ...sampled].map(({ edit, ...tried }) => {
    reset();
    const text = readFileSync(join(cwd, tried.path), 'utf8');
    writeFileSync(join(cwd, tried.path), text.slice(0, edit.from) + edit.text + text.slice(edit.to));
    const survives = exitCodeOf(command, cwd, 20 + usual / 200) === 0;
    reset();
    return { ...tried, agrees: survives === (tried.outcome === 'unnoticed') };
  });
}

/** Each gives [path, line, hits] for one format. */
const FORMATS = [
  {
    sign: /^SF:/m,
    read: (text) =>
      [...text.matchAll(/^SF:(.+)$([\s\S]*?)^end_of_record/gm)].flatMap(([, path, body]) =>
        [...body.matchAll(/^DA:(\d+),(\d+)/gm)].map(([, line, hits]) => [path, line, hits]),
      ),
  },
  {
    sign: /<coverage\b/,
    read: (text) =>
      [...text.matchAll(/<class [^>]*filename="(.+?)"([\s\S]*?)<\/class>/g)].flatMap(([, path, body]) =>
        [...body.matchAll(/<line [^>]+/g)].map(([tag]) => [
          path,
          /number="(\d+)/.exec(tag)[1],
          /hits="(\d+)/.exec(tag)[1],
        ]),
      ),
  },
  {
    sign: /^mode: /,
    read: (text) =>
      [...text.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ [1-9]\d* (\d+)$/gm)].flatMap(([, path, first, last, hits]) =>
        Array.from({ length: last - first + 1 }, (_, next) => [path, Number(first) + next, hits]),
      ),
  },
];

/** Compares the lines that both call executable, and counts those of ours that the tool does not list. */
export function compareLines({ cwd, reset }, command, file, ours) {
  rmSync(resolve(cwd, file), { force: true });
  exitCodeOf(command, cwd, 3600);
  const text = readFileSync(resolve(cwd, file), 'utf8');
  reset();
  const rows = FORMATS.find(({ sign }) => sign.test(text))?.read(text) ?? [];
  const paths = [...new Set(rows.map(([path]) => path))].sort((one, other) => one.length - other.length);
  const result = { agree: 0, unlisted: 0, differ: [] };
  for (const { path, run, notRun } of ours) {
    const theirs =
      paths.find((one) => `/${one}`.endsWith(`/${path}`)) ?? paths.findLast((one) => path.endsWith(`/${one}`));
    const listed = rows.filter(([one]) => one === theirs);
    for (const line of [...run, ...notRun]) {
      const hits = listed.filter(([, number]) => Number(number) === line).map(([, , count]) => Number(count));
      if (hits.length === 0) result.unlisted++;
      else if (hits.some(Boolean) === run.includes(line)) result.agree++;
      else result.differ.push(`${path}:${line} ${run.includes(line) ? 'ran' : 'did not run'} by the proof`);
    }
  }
  return result;
}

/** `folder` holds an install of StrykerJS and of its plugin for the runner. `changed` are the source's added lines. */
export function compareWithStryker({ cwd, reset }, { folder, settings }, changed, { lines, breaks }) {
  const mutate = changed.flatMap(({ path, added }) =>
    added
      .filter((line) => !added.includes(line - 1))
      .map((first) => `${path}:${first}-${added.find((line) => line >= first && !added.includes(line + 1))}`),
  );
  if (mutate.length === 0) return null;
  const packages = join(folder, 'node_modules/@stryker-mutator');
  const plugins = [join(packages, `${settings.testRunner}-runner/dist/src/index.js`)];
  const report = join(cwd, 'stryker-report.json');
  const config = { mutate, plugins, reporters: ['json'], jsonReporter: { fileName: report }, ...settings };
  writeFileSync(join(cwd, 'stryker-bench.json'), JSON.stringify(config));
  const command = `node '${packages}/core/bin/stryker.js' run stryker-bench.json`;
  const seconds = timed(() => exitCodeOf(command, cwd, 3600)) / 1000;
  const files = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')).files : null;
  reset();
  if (!files) return { failed: true };

  const mutants = Object.entries(files).flatMap(([path, file]) => file.mutants.map((one) => ({ ...one, path })));
  const surviving = mutants.filter(({ status }) => status === 'Survived' || status === 'NoCoverage');
  const survivors = [...new Set(surviving.map(({ path, location }) => `${path}:${location.start.line}`))];
  const named = new Set([
    ...(lines ?? []).flatMap(({ path, notRun }) => notRun.map((line) => `${path}:${line}`)),
    ...breaks.flatMap(({ outcome, path, line }) => (outcome === 'unnoticed' ? `${path}:${line}` : [])),
  ]);
  const missed = survivors.filter((place) => !named.has(place));
  return { seconds, mutants: mutants.length, survivingLines: survivors.length, missed };
}
