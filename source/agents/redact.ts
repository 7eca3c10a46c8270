import { credentialVariables } from '../config/credentials.ts';
import { topicSecrets } from '../config/ntfy-topic.ts';
import type { Config } from '../config/schema.ts';
import { isPlaceholder } from '../text/placeholders.ts';
import type { KnownSecret } from '../workspace/policy.ts';

const HIDDEN = '[redacted]';
/** Shorter values are not hidden, because they also occur in ordinary text. */
const SHORTEST = 8;
const SECRET_NAME =
  /(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|PASS|PASSPHRASE|CREDENTIALS?|(API)?KEY|PAT)(_\d+)?$|PASSWORD$|(^|_)(SECRET|API_KEY|TOKEN)_(?!.*(FILE|PATH|DIR|URL|NAME|ID|TTL|LIMIT))/i;
/** A path, or a stand-in such as POSTGRES_PASSWORD=postgres, whose hiding would garble plans and commands. */
const HARMLESS_VALUE = /^([a-z]{1,11}|(\/[\w.-]+)+\/[\w-]*\.\w+)$/;
const SECRET_KEY_NAME = /API|SECRET|ACCESS|PRIVATE|AUTH|TOKEN|PASS|SIGN|CRYPT|MASTER|LICEN/i;
const LABEL_VALUE = /^[a-z]+([-_.:/][a-z]+)*$/i;
/** TOKEN_TYPE and SECRET_BACKEND are settings about a secret. */
const SETTING_NAME =
  /_(TYPE|HEADER|PREFIX|ENDPOINT|URI|HOST|EXPIR\w*|TIMEOUT|LIFETIME|BACKEND|PROVIDER|STORE|ALGORITHM|ISSUER|AUDIENCE|SCOPES?|REGION|MODE|ENABLED|LENGTH|SECONDS|MS)$/i;
/** A secret inside a longer value: a URL's password, a key in JSON, a header's token. */
const EMBEDDED = /:\/\/[^\s/:@]*:([^\s/@]+)@|"apiKey"\s*:\s*"([^"]+)"|\bBearer ([\w.~+/=-]+)/g;

export interface Redactor {
  text(text: string): string;
  /** A copy of a JSON value, with every string in it redacted but those under the `spared` keys. */
  value<T>(json: T, spared?: string[]): T;
  /** For text that comes in pieces: holds back only a tail that could begin a secret. */
  stream(): { push(chunk: string): string; flush(): string };
}

export function createRedactor(config: Config, ...envs: NodeJS.ProcessEnv[]): Redactor {
  const addresses = Object.values(config.providers).map(({ base_url }) => ({ base_url }));
  return redactorOf([
    ...[...envs, ...addresses].flatMap((env) => secretsIn(config, env).flatMap(({ value }) => spellingsOf(value))),
    ...topicSecrets(config),
  ]);
}

export function redactorOf(values: string[]): Redactor {
  // The longest comes first, so that a secret that contains another is hidden whole.
  const secrets = [...new Set(values)].sort((one, other) => other.length - one.length);
  const pattern = new RegExp(secrets.map(asPattern).join('|') || '(?!)', 'g');
  const text = (given: string) => given.replace(pattern, HIDDEN);

  const redactValue = (json: unknown, spared: string[]): unknown => {
    if (typeof json === 'string') return text(json);
    if (Array.isArray(json)) return json.map((item) => redactValue(item, spared));
    if (typeof json !== 'object' || json === null) return json;
    return Object.fromEntries(
      Object.entries(json).map(([key, inner]) => [
        text(key),
        spared.includes(key) ? inner : redactValue(inner, spared),
      ]),
    );
  };

  const stream = () => {
    let held = '';
    return {
      push(chunk: string) {
        const pending = held + chunk;
        let cut = Math.min(pending.length, ...secrets.map((secret) => unfinishedFrom(pending, secret)));
        for (const { index, 0: match } of pending.matchAll(pattern)) {
          if (index < cut && cut < index + match.length) cut = index;
        }
        held = pending.slice(cut);
        return text(pending.slice(0, cut));
      },
      flush() {
        const rest = text(held);
        held = '';
        return rest;
      },
    };
  };

  const value = <T>(json: T, spared: string[] = []) => (secrets.length === 0 ? json : (redactValue(json, spared) as T));
  return { text, value, stream };
}

function secretsIn(config: Config, env: NodeJS.ProcessEnv): { name: string; value: string }[] {
  const credentials = credentialVariables(config);
  return Object.entries(env).flatMap(([name, whole = '']) => {
    const isSecret = credentials.has(name) || (SECRET_NAME.test(name) && !HARMLESS_VALUE.test(whole));
    const embedded = [...whole.matchAll(EMBEDDED)]
      .map((match) => match.slice(1).join(''))
      .filter((secret) => !HARMLESS_VALUE.test(secret));
    return [...(isSecret ? [whole.trim()] : []), ...embedded]
      .filter((value) => value.length >= SHORTEST)
      .map((value) => ({ name, value }));
  });
}

/**
 * The secrets that no change may add, from variables by where they are kept. A needless redaction costs little, but a
 * needless refusal costs a round, so labels, settings and placeholders are left out.
 */
export function guardedSecrets(config: Config, sources: Map<string, NodeJS.ProcessEnv>): KnownSecret[] {
  return [...sources].flatMap(([place, env]) =>
    secretsIn(config, withoutLabels(config, env))
      .filter(({ name, value }) => !isPlaceholder(value) && !(SETTING_NAME.test(name) && value === env[name]?.trim()))
      .flatMap(({ name, value }) =>
        spellingsOf(value).map((spelling) => ({ value: spelling, origin: `it is from ${name} in ${place}` })),
      ),
  );
}

function spellingsOf(secret: string): string[] {
  return [...new Set([secret, JSON.stringify(secret).slice(1, -1), ...linesOf(secret)])];
}

/** Output is often redacted a line at a time, and a private key spans many. */
function linesOf(secret: string): string[] {
  return secret.split(/\r?\n/).filter((line) => /^[\w+/=]{20,}$/.test(line));
}

/** Where the text ends in the first part of the secret; its length if it does not. */
function unfinishedFrom(text: string, secret: string): number {
  const first = secret.charAt(0);
  let start = text.indexOf(first, text.length - secret.length + 1);
  while (start !== -1 && !secret.startsWith(text.slice(start))) start = text.indexOf(first, start + 1);
  return start === -1 ? text.length : start;
}

function asPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** A copy of a JSON value, without the secrets that the scanner recognises in its strings. */
export async function withoutRecognised<T>(json: T): Promise<T> {
  const { recogniseSecrets } = await import('../text/secret-scanner.ts');
  const strings: string[] = [];
  JSON.stringify(json, (_key, inner: unknown) => {
    if (typeof inner === 'string') strings.push(inner);
    return inner;
  });
  return redactorOf((await recogniseSecrets(strings.join('\n'))).map(({ value }) => value)).value(json);
}

/** A variable such as SONAR_PROJECT_KEY=shop-api names a thing. In what the user wrote, its value is only a word. */
export function withoutLabels(config: Config, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const credentials = credentialVariables(config);
  const isLabel = (name: string, value = '') =>
    !credentials.has(name) && /_KEY$/i.test(name) && !SECRET_KEY_NAME.test(name) && LABEL_VALUE.test(value);
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !isLabel(name, value)));
}
