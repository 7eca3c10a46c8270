import { z } from 'zod';
import type { ProjectFolder } from '../project-folder.ts';
import { namesARelease } from '../scripts/names.ts';
import { quoteWord } from '../scripts/shell.ts';
import { looseTable, looseText, looseTexts, parseYamlLoosely } from '../yaml.ts';
import {
  type CiJob,
  type CiStep,
  isNeededSecret,
  NEEDS_A_SECRET,
  objectionToName,
  PUBLISHES_OR_DEPLOYS,
  unreadableJob,
} from './job.ts';

const WORKFLOWS = '.github/workflows';
const MOST_VARIANTS = 12;

const texts = looseTable(looseText);
const stepsSchema = z
  .array(
    z.object({
      run: looseText,
      uses: looseText,
      with: texts,
      env: texts,
      if: looseText,
      shell: looseText,
      'working-directory': looseText,
      'continue-on-error': looseText,
    }),
  )
  .catch([]);
const defaultFolder = z
  .object({ run: z.object({ 'working-directory': z.string() }) })
  .transform(({ run }) => run['working-directory'])
  .catch('');
const jobSchema = z.object({
  name: looseText,
  if: looseText,
  uses: looseText,
  with: texts,
  'runs-on': looseTexts,
  'continue-on-error': looseText,
  environment: z.unknown().optional(),
  services: z.unknown().optional(),
  env: texts,
  defaults: defaultFolder,
  strategy: z.object({ matrix: looseTable(z.array(z.unknown()).catch([])) }).catch({ matrix: {} }),
  steps: stepsSchema,
});
const workflowSchema = z.object({
  on: z.union([
    z.record(z.string(), z.unknown()),
    looseTexts.transform((names) => Object.fromEntries(names.map((name) => [name, null]))),
  ]),
  env: texts,
  defaults: defaultFolder,
  jobs: looseTable(z.unknown()),
});
const actionSchema = z.object({ runs: z.object({ steps: stepsSchema }) });

type Workflow = z.infer<typeof workflowSchema>;
type GitHubStep = z.infer<typeof stepsSchema>[number];
/** The values of expressions, by names such as `matrix.os`. */
type ExpressionValues = Record<string, string>;

/** Actions that only run a known tool. */
const ACTIONS: Record<string, (inputs: Record<string, string>) => string> = {
  'golangci/golangci-lint-action': ({ args = '' }) => `golangci-lint run ${args}`,
  'dominikh/staticcheck-action': () => 'staticcheck ./...',
  'pre-commit/action': () => 'pre-commit run --all-files',
  'j178/prek-action': () => 'prek run --all-files',
  'astral-sh/ruff-action': ({ args = 'check', src = '' }) => `ruff ${args} ${src}`,
  'chartboost/ruff-action': ({ args = 'check', src = '' }) => `ruff ${args} ${src}`,
  'psf/black': ({ options = '--check --diff', src = '.' }) => `black ${options} ${src}`,
  'codespell-project/actions-codespell': () => 'codespell',
  'zizmorcore/zizmor-action': () => 'zizmor --offline .',
  'raven-actions/actionlint': () => 'actionlint',
  'reviewdog/action-actionlint': () => 'actionlint',
  'DavidAnson/markdownlint-cli2-action': ({ globs = '*.md' }) =>
    `markdownlint-cli2 ${globs.split(/\s+/).filter(Boolean).map(quoteWord).join(' ')}`,
  'obi1kenobi/cargo-semver-checks-action': () => 'cargo semver-checks',
  'crate-ci/typos': () => 'typos',
  'actions-rs/cargo': ({ command, args = '' }) => `cargo ${command} ${args}`,
  'actions-rs/clippy-check': ({ args = '' }) => `cargo clippy ${args}`,
  'actions-rust-lang/rustfmt': () => 'cargo fmt --all --check',
};
const PUBLISHING_ACTION =
  /publish|deploy|(?<!download-|install-gh-)release|(gh|github)-pages|changesets\/action|login-action|configure-aws/i;
const NOT_LINUX = /windows|macos|darwin|^win|msvc/i;
/** A matrix key that picks a platform or a version. One of its values stands for all. */
const PLATFORM_KEY =
  /^(os|platform|runner|arch|target|toolchain|channel|compiler|shard.*|(node|python|py|go|rust|deno|bun|java)?[-_]?(version)?)$/i;

export function readGitHubJobs(project: ProjectFolder): CiJob[] {
  const files = project.at(WORKFLOWS).names.filter((name) => /\.ya?ml$/.test(name));
  return files.flatMap((name) => {
    const file = `${WORKFLOWS}/${name}`;
    // Parsing is most of the cost of detection, and many workflows are for other events.
    if (!/\b(push|pull_request|merge_group)\b/.test(project.read(file))) return [];
    const workflow = readWorkflow(project, file);
    if (!workflow) return unreadableJob(file);
    return checksChanges(workflow, name) ? jobsOf(project, file, workflow, {}, []) : [];
  });
}

function readWorkflow(project: ProjectFolder, file: string): Workflow | undefined {
  return workflowSchema.safeParse(parseYamlLoosely(project.read(file))).data;
}

function checksChanges({ on }: Workflow, name: string): boolean {
  if ('pull_request' in on || 'merge_group' in on) return true;
  const filters = Object(on.push);
  const isForTags = 'tags' in filters && !('branches' in filters || 'branches-ignore' in filters);
  return 'push' in on && !isForTags && !namesARelease(name);
}

function jobsOf(
  project: ProjectFolder,
  file: string,
  workflow: Workflow,
  inputs: ExpressionValues,
  callers: string[],
): CiJob[] {
  return Object.entries(workflow.jobs).flatMap(([id, given]) => {
    const job = jobSchema.safeParse(given).data;
    if (!job || job.steps.some(checksOutAnotherProject)) return [];
    const steps = job.steps.flatMap((step) => withLocalAction(project, step));
    const secrets = [...JSON.stringify([workflow.env, given]).matchAll(/\bsecrets(?:\.|\[')(\w+)/g)];
    const publishes =
      job.environment !== undefined ||
      [id, job.name].some(namesARelease) ||
      steps.some(({ uses }) => PUBLISHING_ACTION.test(uses));
    const needsSecret = secrets.some(([, name = '']) => isNeededSecret(name));
    const objection = (publishes && PUBLISHES_OR_DEPLOYS) || (needsSecret && NEEDS_A_SECRET) || objectionToName(id);

    return variantsOf(job.strategy.matrix).flatMap((matrix): CiJob[] => {
      const env = { ...forTools(workflow.env), ...job.env };
      const context = { ...inputs, ...matrix, ...prefixed('env', { ...workflow.env, ...env }) };
      if (NOT_LINUX.test(fill(job['runs-on'].join(' '), context)) || !mayHold(job.if, context)) return [];

      const called = job.uses.startsWith('./') && !callers.includes(job.uses) && readWorkflow(project, job.uses);
      if (called) {
        const passed = prefixed('inputs', filled(job.with, context));
        return jobsOf(project, job.uses.slice(2), called, passed, [...callers, job.uses]).map((inner) => ({
          ...inner,
          objection: publishes ? objection : inner.objection,
        }));
      }
      const toStep = (step: GitHubStep): CiStep => ({
        script: fill(step.run || (ACTIONS[step.uses.split('@')[0] ?? '']?.(step.with) ?? ''), {
          ...context,
          ...prefixed('env', step.env),
        }),
        folder: fill(folderOf(step, job.defaults || workflow.defaults, steps), context),
        env: filled({ ...env, ...step.env }, context),
        mayFail: [job, step].some((part) => fill(part['continue-on-error'], context) === 'true'),
      });
      const due = steps.filter((step) => mayHold(step.if, context) && /^(|(ba)?sh\b.*)$/.test(step.shell));
      return [
        { origin: `${file}, job ${id}`, steps: due.map(toStep), objection, hasServices: job.services !== undefined },
      ];
    });
  });
}

function checksOutAnotherProject({ uses, with: { repository = '', path } }: GitHubStep): boolean {
  return uses.startsWith('actions/checkout') && repository !== '' && !repository.includes('github.') && !path;
}

/** From the project's top, wherever the job has checked that out. */
function folderOf(step: GitHubStep, byDefault: string, steps: GitHubStep[]): string {
  const folder = step['working-directory'] || step.with['working-directory'] || (step.run && byDefault) || '.';
  const top = steps.find(({ uses, with: inputs }) => uses.startsWith('actions/checkout') && !inputs.repository)?.with
    .path;
  return top && folder.startsWith(top) ? `.${folder.slice(top.length)}` : folder;
}

/** A workflow's own variables are mostly for its actions. */
function forTools(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) =>
      /^(RUST(DOC)?FLAGS|NODE_(ENV|OPTIONS)|TZ|GOFLAGS|CGO_ENABLED|DJANGO_.*)$/.test(name),
    ),
  );
}

function withLocalAction(project: ProjectFolder, step: GitHubStep): GitHubStep[] {
  if (!step.uses.startsWith('./')) return [step];
  const text = project.read(`${step.uses}/action.yml`) || project.read(`${step.uses}/action.yaml`);
  const inputs = prefixed('inputs', step.with);
  const steps = actionSchema.safeParse(parseYamlLoosely(text)).data?.runs.steps ?? [];
  return steps.map((inner) => ({ ...inner, run: fill(inner.run, inputs), if: inner.if || step.if }));
}

/** The combinations of a matrix that may run different commands. */
function variantsOf({ include = [], exclude, ...axes }: Record<string, unknown[]>): ExpressionValues[] {
  const isUsual = (value: unknown) =>
    !Object.values(prefixed('', { value })).some((text) => NOT_LINUX.test(text) || /nightly|beta|pypy/.test(text));
  let variants: ExpressionValues[] = [{}];
  for (const [key, all] of Object.entries(axes).filter(([, values]) => values.length > 0)) {
    const usual = all.some(isUsual) ? all.filter(isUsual) : all;
    const values = PLATFORM_KEY.test(key) ? [usual.find((value) => value === 'stable') ?? usual[0]] : usual;
    variants = variants
      .flatMap((variant) => values.map((value) => ({ ...variant, ...prefixed('matrix', { [key]: value }) })))
      .slice(0, MOST_VARIANTS);
  }
  const included = include.filter(isUsual).map((entry) => prefixed('matrix', Object(entry)));
  if (Object.keys(axes).length === 0 && included.length > 0) return included.slice(0, MOST_VARIANTS);
  const extending = (variant: ExpressionValues) =>
    included.filter((entry) => Object.entries(entry).every(([key, value]) => (variant[key] ?? value) === value));
  return variants.map((variant) => Object.assign({}, ...extending(variant), variant));
}

function prefixed(prefix: string, values: object): ExpressionValues {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) =>
      typeof value === 'object' && value !== null
        ? Object.entries(prefixed(`${prefix}.${key}`, value))
        : [[`${prefix}.${key}`, String(value ?? '')]],
    ),
  );
}

/** An expression that is more than a name stays, and keeps its command from being taken. */
function fill(text: string, context: ExpressionValues): string {
  const hasMatrix = Object.keys(context).some((name) => name.startsWith('matrix.'));
  return text.replace(/\$\{\{\s*(\w+\.[\w.-]+)\s*\}\}/g, (whole, name: string) => {
    if (name === 'github.workspace') return '.';
    return context[name] ?? (hasMatrix && name.startsWith('matrix.') ? '' : whole);
  });
}

function filled(values: Record<string, string>, context: ExpressionValues): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, fill(value, context)]));
}

/** False only for a condition that plainly cannot hold for a change on Linux. */
function mayHold(condition: string, context: ExpressionValues): boolean {
  const isFalse = (part: string) => {
    const term = part.replace(/^[\s(]+|\s+$/g, '');
    if (term.startsWith('!') || term.includes('!=')) return false;
    const isUnset = /^matrix\.[\w.-]+$/.test(term) && /^(false)?$/.test(context[term] ?? '');
    return (
      isUnset ||
      /^false$|^failure\(|windows|macos|nightly|refs\/tags|'(tag|schedule|release|workflow_dispatch)'|\.labels?\b/i.test(
        term,
      )
    );
  };
  return condition
    .replace(/\$\{\{|\}\}/g, '')
    .split('||')
    .some((either) => !either.split('&&').some(isFalse));
}
