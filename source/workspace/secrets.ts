import { type Added, addedLines } from './added-lines.ts';
import { type Checkout, projectPath } from './checkout.ts';
import { ABSENT, type FileChange } from './history.ts';
import { isAllowed, isSecret, type KnownSecret, type RunPolicy } from './policy.ts';

const PLACES_NAMED = 5;

export interface FoundSecret {
  /** From the top of the repository. */
  path: string;
  /** It says where the secret is, and never what it is. */
  sentence: string;
}

/** The secret files that the commit changes, and the secrets in the lines that it adds. */
export async function findSecrets(
  checkout: Checkout,
  base: string,
  commit: string,
  { allow, secrets = [] }: RunPolicy,
): Promise<FoundSecret[]> {
  const changes = (await checkout.history.changes(base, commit)).filter(
    ({ path }) => !isAllowed(projectPath(checkout, path), allow),
  );
  const found = changes
    .filter((change) => isSecretFile(checkout, change))
    .map(({ path }) => ({
      path,
      sentence: `${projectPath(checkout, path)} is a secret file, which lands only if the user lists it under policy.allow.`,
    }));

  const inBase = new Map<string, boolean>();
  const others = changes.filter((change) => !isSecretFile(checkout, change));
  for (const added of await addedLines(checkout, base, commit, others)) {
    const fresh: KnownSecret[] = [];
    for (const secret of await secretsIn(added, secrets)) {
      if (fresh.length === PLACES_NAMED) break;
      if (!inBase.has(secret.value)) inBase.set(secret.value, await holds(checkout, base, secret.value));
      // A key is also known line by line, and the scanner may recognise what harness knows.
      const isNamed = fresh.some(({ value }) => value.includes(secret.value) || secret.value.includes(value));
      if (!inBase.get(secret.value) && !isNamed) fresh.push(secret);
    }
    found.push(...fresh.map((secret) => ({ path: added.path, sentence: describe(checkout, added, secret) })));
  }
  return found;
}

function isSecretFile({ vcs }: Checkout, { path, before }: FileChange): boolean {
  // The user has committed it, so it is no secret. A snapshot takes in files without asking.
  return isSecret(path) && !(vcs === 'git' && before.mode !== ABSENT);
}

async function secretsIn({ path, text, lines }: Added, known: KnownSecret[]): Promise<KnownSecret[]> {
  const { recogniseSecrets } = await import('../text/secret-scanner.ts');
  const recognised = lines === null ? [] : await recogniseSecrets(text, path);
  return [
    ...known.filter(({ value }) => text.includes(value)),
    ...recognised.map(({ value, rule }) => ({ value, origin: `secretlint's ${rule} rule recognises it` })),
  ];
}

/** Whether the user already keeps this value in the open. */
async function holds({ git, vcs }: Checkout, commit: string, value: string): Promise<boolean> {
  // Other users can read a command line, so the value goes through standard input.
  const input = value.split(/\r?\n/).filter(Boolean).join('\n');
  const search = ['grep', '-l', '-z', '-F', '--all-match', '--no-color', '--no-textconv', '-f', '-', commit];
  const paths = (await git.attempt(search, { input })).stdout.split('\0').slice(0, -1);
  return paths.some((path) => vcs === 'git' || !isSecret(path.slice(commit.length + 1)));
}

function describe(checkout: Checkout, { path, text, lines }: Added, { value, origin }: KnownSecret): string {
  const numbers = new Set<number | undefined>();
  for (let at = text.indexOf(value); at >= 0 && numbers.size < PLACES_NAMED; at = text.indexOf(value, at + 1))
    numbers.add(lines?.[text.slice(0, at).split('\n').length - 1]);
  const places = [...numbers].map((number) => [projectPath(checkout, path), number].filter(Boolean).join(':'));
  return (
    `${places.join(' and ')} ${places.length > 1 ? 'hold' : 'holds'} a secret: ${origin}. ` +
    'Read it from the environment, or write a placeholder such as your-key-here.'
  );
}
