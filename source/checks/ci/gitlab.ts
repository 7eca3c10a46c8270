import { z } from 'zod';
import type { ProjectFolder } from '../project-folder.ts';
import { namesARelease } from '../scripts/names.ts';
import { looseTable, looseText, looseTexts, parseYamlLoosely } from '../yaml.ts';
import {
  type CiJob,
  isNeededSecret,
  NEEDS_A_SECRET,
  objectionToName,
  PUBLISHES_OR_DEPLOYS,
  unreadableJob,
} from './job.ts';

const FILE = '.gitlab-ci.yml';
const DEEPEST_EXTENDS = 10;
/** GitLab keeps secrets in the project's settings, so only a variable's name gives one away. */
const SECRET = /\$\{?(\w*(?:TOKEN|SECRET|PASSWORD|_KEY)\w*)/g;

const table = looseTable(z.unknown());
const variablesSchema = looseTable(looseText);
const includesSchema = z.preprocess(
  (value) => [value].flat(),
  z.array(z.union([z.object({ local: z.string() }).transform(({ local }) => local), looseText])),
);
const jobSchema = z.object({
  script: looseTexts,
  before_script: looseTexts,
  stage: looseText,
  when: looseText,
  only: looseTexts,
  tags: looseTexts,
  rules: z.array(z.object({ if: looseText, when: looseText })).catch([]),
  allow_failure: looseText,
  variables: variablesSchema,
});

type Table = Record<string, unknown>;

export function readGitLabJobs(project: ProjectFolder): CiJob[] {
  const read = (file: string) => table.parse(project.parsed(file, parseYamlLoosely));
  if (project.parsed(FILE, parseYamlLoosely) === undefined) return [unreadableJob(FILE)];
  const main = read(FILE);
  const all: Table = Object.assign({}, ...includesSchema.parse(main.include).filter(Boolean).map(read), main);
  const { before_script, services } = all;
  const defaults = { before_script, services, ...table.parse(all.default) };

  return Object.keys(all).flatMap((name): CiJob[] => {
    if (name.startsWith('.')) return [];
    const given: Table = { ...defaults, ...extended(all, name, 0) };
    const job = jobSchema.parse({
      ...given,
      script: withReferences(all, given.script),
      before_script: withReferences(all, given.before_script),
    });
    if (job.script.length === 0 || !runsForChanges(job)) return [];

    const script = [...job.before_script, ...job.script].join('\n');
    const env = { ...variablesSchema.parse(all.variables), ...job.variables };
    const named = [...`${script} ${Object.values(job.variables)}`.matchAll(SECRET)].map(([, secret = '']) => secret);
    const publishes =
      name === 'pages' || [name, job.stage].some(namesARelease) || 'environment' in given || 'release' in given;
    const needsSecret =
      'secrets' in given || 'id_tokens' in given || named.some((secret) => !(secret in env) && isNeededSecret(secret));
    return [
      {
        origin: `${FILE}, job ${name}`,
        // All of a job's lines share one shell.
        steps: [
          {
            script: script.replace(/\$\{?(\w+)\}?/g, (whole, key) =>
              Object.hasOwn(env, key) ? String(env[key]) : whole,
            ),
            folder: '.',
            env: job.variables,
            mayFail: job.allow_failure === 'true',
          },
        ],
        objection: (publishes && PUBLISHES_OR_DEPLOYS) || (needsSecret && NEEDS_A_SECRET) || objectionToName(name),
        hasServices: Array.isArray(given.services) && given.services.length > 0,
      },
    ];
  });
}

function extended(all: Table, name: string, depth: number): Table {
  const own = table.parse(all[name]);
  const parents =
    depth < DEEPEST_EXTENDS
      ? looseTexts
          .parse(own.extends)
          .filter((parent) => parent !== name)
          .map((parent) => extended(all, parent, depth + 1))
      : [];
  const variables = Object.assign({}, ...[...parents, own].map((part) => table.parse(part.variables)));
  return Object.assign({}, ...parents, own, { variables });
}

/** Once its tag is dropped, `!reference [.job, script]` is a list of two names. */
function withReferences(all: Table, lines: unknown): unknown {
  if (!Array.isArray(lines)) return lines;
  const target = lines.length === 2 ? table.parse(all[String(lines[0])])[String(lines[1])] : undefined;
  return target ?? lines.map((line) => withReferences(all, line));
}

function runsForChanges({ when, only, tags, rules }: z.infer<typeof jobSchema>): boolean {
  const isForChanges = (rule: { if: string; when: string }) =>
    !/^(manual|never)$/.test(rule.when || when) && !/^\$CI_COMMIT_TAG( *=~.*)?$|== *["'](schedule|web)/.test(rule.if);
  return (
    (rules.length > 0 ? rules : [{ if: '', when }]).some(isForChanges) &&
    (only.length === 0 || only.some((ref) => !/^(tags|schedules|web)$/.test(ref))) &&
    !tags.some((tag) => /windows|macos/i.test(tag))
  );
}
