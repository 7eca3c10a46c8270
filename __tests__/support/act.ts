// Runs workflows with `act`, on this machine and with no Docker, against a project that is hosted on the suite's Gitea.
import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { TOKEN_VARIABLE } from './forge-people.ts';
import { CLI, locate } from './scratch.ts';
import { requires } from './tools.ts';

const fromRoot = (file) => readFileSync(join(import.meta.dirname, '../..', file), 'utf8');

/** The text of each workflow in the manual, by its name. */
export const WORKFLOWS = Object.fromEntries(
  [...fromRoot('docs/ci.md').matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => [parse(text).name, text]),
);

const standIn = (inputs, run) => ({
  name: 'A stand-in',
  inputs: Object.fromEntries(inputs.map((name) => [name, { default: '' }])),
  runs: {
    using: 'composite',
    steps: [
      {
        shell: 'bash',
        run,
        env: Object.fromEntries(
          inputs.map((name) => [name.toUpperCase().replace('PATH', 'FOLDER'), `\${{ inputs.${name} }}`]),
        ),
      },
    ],
  },
});

/** As on GitHub, a pull request is checked out as a detached merge commit. */
const CHECKOUT = `
git clone -q "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" .
if [ -n "$REF" ]; then git checkout -q "$REF"
elif [ -n "$GITHUB_HEAD_REF" ]; then
  git checkout -q --detach
  git -c user.name=GitHub -c user.email=noreply@example.com merge -q --no-ff --no-edit "origin/$GITHUB_HEAD_REF"
fi`;
const UPLOAD = 'if [ -d "$FOLDER" ]; then cp -r "$FOLDER" "$ARTIFACTS/$NAME"; fi';

/** A runner has no git author and no login of its own. */
export function actionsRunner(place, forge) {
  const act = requires('act');
  const at = (name) => join(place.base, name);
  const actions = {
    'your-org/harness@v0.2.0': at('actions/harness'),
    'actions/checkout@v4': at('actions/checkout'),
    'actions/upload-artifact@v4': at('actions/upload'),
  };
  place.write({
    [at('actions/harness/action.yml')]: fromRoot('action.yml'),
    [at('actions/harness/scripts/action.mjs')]: fromRoot('scripts/action.mjs'),
    [at('actions/harness/dist/cli.js')]: `import(${JSON.stringify(CLI)});`,
    [at('actions/checkout/action.yml')]: standIn(['ref'], CHECKOUT),
    [at('actions/upload/action.yml')]: standIn(['name', 'path'], UPLOAD),
  });
  for (const folder of ['artifacts', 'runner-bin', 'runner']) mkdirSync(at(folder));
  // The workflows install an agent, and the scripted one plays its part.
  symlinkSync(locate('true'), at('runner-bin/npm'));
  symlinkSync(locate('cp'), at('runner-bin/cp'));
  const { url, repository } = forge.settings;
  const { [TOKEN_VARIABLE]: _, ...own } = place.env;
  const env = {
    ...own,
    PATH: `${at('runner-bin')}:${own.PATH}`,
    GIT_CONFIG_GLOBAL: at('no-git-config'),
    DOCKER_HOST: `unix://${at('no-docker')}`,
    ACT_DISABLE_VERSION_CHECK: '1',
  };

  return {
    artifact: (file) => place.read(at(`artifacts/${file}`)),
    /** `jobs` gives the result of each job that ran, by its name. */
    async run(workflow, event, payload = {}, { secrets = {}, variables = {} } = {}) {
      rmSync(at('runner'), { recursive: true });
      const whole = { repository: { full_name: repository, default_branch: 'main' }, ...payload };
      place.write({ [at('runner/workflow.yml')]: workflow, [at('runner/event.json')]: whole });
      const each = (flag, pairs) => Object.entries(pairs).flatMap((pair) => [flag, pair.join('=')]);
      const flags = [
        ...['--json', '--workflows', 'workflow.yml', '--eventpath', 'event.json'],
        ...['--platform', 'ubuntu-latest=-self-hosted', '--container-daemon-socket', '-'],
        ...['--action-offline-mode', '--no-cache-server', '--no-skip-checkout'],
        ...each('--local-repository', actions),
        ...each('--secret', { GITHUB_TOKEN: '', ...secrets }),
        ...each('--env', {
          GITHUB_SERVER_URL: url,
          GITHUB_REPOSITORY: repository,
          ARTIFACTS: at('artifacts'),
          ...variables,
        }),
      ];
      const options = { cwd: at('runner'), env, extendEnv: false, reject: false, stdin: 'ignore', all: true };
      const { all } = await execa(act, [event, ...flags], options);
      const entries = all.split('\n').map((line) => (line.startsWith('{') ? JSON.parse(line) : { msg: line }));
      const ended = entries.filter(({ jobResult }) => jobResult && jobResult !== 'skipped');
      return {
        entries,
        log: entries.map(({ msg }) => msg.trimEnd()).join('\n'),
        jobs: Object.fromEntries(ended.map(({ job, jobResult }) => [job.trim().split('/').at(-1), jobResult])),
      };
    },
  };
}
