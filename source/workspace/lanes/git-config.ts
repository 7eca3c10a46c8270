import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Environment } from '../../processes/supervisor.ts';
import type { Checkout } from '../checkout.ts';
import type { Git } from '../git.ts';
import { LISTS, parseSetting, passwordsIn, REMOTE_URL, withoutUser } from '../git-logins.ts';

export type GitSetting = [key: string, value: string];

/** Git fails on this address with "protocol 'pushing-is-off-in-a-lane' is not supported". */
export const NO_PUSH = 'pushing-is-off-in-a-lane://';
/** The file, beside a lane's config, that holds the settings which the user has from elsewhere than the repository. */
export const INCLUDED_CONFIG = 'included-config';
/** The file, in a lane's notes, that takes the place of a global config with a password. */
const GLOBAL_CONFIG = 'global-config';

const LEFT_OUT =
  /^(include\.|includeif\.|extensions\.|core\.(repositoryformatversion|bare|worktree)$|remote\..+\.pushurl$|url\..+\.pushinsteadof$)/;
const PUSH_URL = /^remote\..+\.pushurl$/;

export interface UserGitConfig {
  global: GitSetting[];
  local: GitSetting[];
  /** The global config itself holds a password, which `global` lacks. */
  isGlobalSecret: boolean;
}

/**
 * The settings in force in the checkout, less their passwords. Git resolves `includeIf` there, since a lane's path and
 * branch would not match.
 */
export async function readUserConfig({ git, hiddenToken }: Checkout): Promise<UserGitConfig> {
  const fields = await git.list(['config', '--list', '-z', '--show-scope']);
  const inScopes = (...scopes: string[]) =>
    fields.filter((_, index) => index % 2 === 1 && scopes.includes(fields[index - 1] ?? '')).map(parseSetting);
  const token = hiddenToken()?.value;
  // Apple's git has a file of its own, whose scope is `unknown`.
  const outer = inScopes('unknown', 'system', 'global');
  const isGlobalSecret = outer.some((setting) => secretsOf(setting, token).length > 0);
  const global = outer.flatMap((setting): GitSetting[] => {
    const [password] = secretsOf(setting, token);
    if (password === undefined) return [setting];
    // A rule that turns off pushes matches the start of an address, so only the password's first character is kept.
    const [key, value] = setting;
    return PUSH_URL.test(key) ? [[key, value.slice(0, value.indexOf(password) + 1)]] : [];
  });
  return { global, local: withoutSecrets(inScopes('local', 'worktree'), token), isGlobalSecret };
}

function secretsOf(setting: GitSetting, token?: string): string[] {
  return [...passwordsIn(setting), ...(token && setting.join().includes(token) ? [token] : [])];
}

/** An address stays, without its user and password. Any other setting that holds a secret is left out. */
function withoutSecrets(settings: GitSetting[], token?: string): GitSetting[] {
  return settings.flatMap((setting) => {
    const forms: GitSetting[] = [setting, [setting[0], withoutUser(setting[1])]];
    return forms.filter((form) => secretsOf(form, token).length === 0).slice(0, 1);
  });
}

export async function readConfigFile(git: Git, file: string): Promise<GitSetting[]> {
  const { stdout } = await git.attempt(['config', '--list', '-z', '--file', file]);
  return stdout.split('\0').slice(0, -1).map(parseSetting);
}

const isKept = ([key]: GitSetting) => !LEFT_OUT.test(key);

export function settingOf(settings: GitSetting[], key: string): string | undefined {
  return settings.findLast(([name]) => name === key)?.[1];
}

export function isSettingOn(settings: GitSetting[], key: string): boolean {
  return /^(true|yes|on|[1-9]\d*)$/i.test(settingOf(settings, key) ?? '');
}

export function lfsFolderOf({ commonDirectory }: Checkout, settings: GitSetting[]): string {
  return resolve(commonDirectory, settingOf(settings, 'lfs.storage') || 'lfs');
}

/** A sparse checkout stays sparse only in a partial clone, where a whole lane would fetch every file. */
export function isSparse(settings: GitSetting[]): boolean {
  const isPartial = settings.some(([key]) => /^(remote\..+\.promisor|extensions\.partialclone)$/.test(key));
  return isPartial && isSettingOn(settings, 'core.sparsecheckout');
}

/** The texts of a lane's two config files: the user's settings, then `more`, with pushing turned off. */
export function laneConfig({ top }: Checkout, { global, local }: UserGitConfig, more: GitSetting[]) {
  const all = [...global, ...local];
  const remotes = [...all, ...more].flatMap(([key]) => REMOTE_URL.exec(key)?.[1] ?? []);
  const own: GitSetting[] = [
    ...local
      .filter(isKept)
      .map(([key, value]): GitSetting => [key, REMOTE_URL.test(key) ? fromTop(top, value) : value]),
    ['core.sparsecheckout', String(isSparse(all))],
    ['index.sparse', 'false'],
    ['core.splitindex', 'false'],
    // Each of these would leave a process running in the lane.
    ['core.fsmonitor', 'false'],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
    ...withoutSecrets(more),
    [`url.${NO_PUSH}.pushinsteadof`, ''],
    ...[...new Set(remotes)].map((name): GitSetting => [`remote.${name}.pushurl`, NO_PUSH]),
    // Git adds a global `pushurl` to ours, so that address itself has to be rewritten.
    ...global.filter(([key]) => PUSH_URL.test(key)).map(([, url]): GitSetting => [`url.${NO_PUSH}.insteadof`, url]),
  ];
  // `git config KEY VALUE` fails if the file has the key twice, so earlier values go to the included file.
  const last = new Map(own.map(([key], index) => [key, index]));
  const isLast = ([key]: GitSetting, index: number) => last.get(key) === index;
  // Git reads the global values of these lists itself.
  const lists = new Set(global.map(([key]) => key).filter((key) => LISTS.test(key)));
  return {
    main: formatConfig([
      // This always matches. A plain `include.path` would be overwritten by a setup that adds its own.
      ['includeif.gitdir:/.path', INCLUDED_CONFIG],
      ['core.repositoryformatversion', '1'],
      ['core.bare', 'false'],
      ...local.filter(([key]) => /^extensions\.(objectformat|partialclone)$/.test(key)),
      ...own.filter(isLast),
    ]),
    included: formatConfig([
      ...[...lists].map((key): GitSetting => [key, '']),
      ...global.filter(isKept),
      ...own.filter((setting, index) => !isLast(setting, index)),
    ]),
  };
}

export function writeGlobalConfig(notes: string, { global, isGlobalSecret }: UserGitConfig): void {
  const file = join(notes, GLOBAL_CONFIG);
  if (isGlobalSecret) writeFileSync(file, formatConfig(global.filter(isKept)), { mode: 0o600 });
  else rmSync(file, { force: true });
}

/** `env`, changed so that git finds no password in the global config or in the settings that variables give. */
export function withoutGitPasswords(notes: string, env: Environment): Environment {
  const file = join(notes, GLOBAL_CONFIG);
  const cleaned = { ...env, ...(existsSync(file) && { GIT_CONFIG_GLOBAL: file, GIT_CONFIG_NOSYSTEM: '1' }) };
  for (let index = 0; index < Number(env.GIT_CONFIG_COUNT); index++) {
    const [key, value] = [`GIT_CONFIG_KEY_${index}`, `GIT_CONFIG_VALUE_${index}`];
    // Git refuses a gap in the numbers, so an idle setting fills it.
    if (passwordsIn([env[key]?.toLowerCase() ?? '', env[value] ?? '']).length > 0)
      Object.assign(cleaned, { [key]: 'harness.withheld', [value]: 'true' });
  }
  return cleaned;
}

function fromTop(top: string, url: string): string {
  return /^\.\.?(\/|$)/.test(url) ? resolve(top, url) : url;
}

export function formatConfig(settings: GitSetting[]): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const lines = settings.map(([key, value]) => {
    const [section, ...rest] = key.split('.');
    const name = rest.pop();
    const header = rest.length > 0 ? `${section} ${quoted(rest.join('.'))}` : section;
    // Tools that parse this file themselves cope best with what git would have written.
    return { header, text: `\t${name} = ${/^[\w@:/.*+~-]+$/.test(value) ? value : quoted(value)}\n` };
  });
  return lines
    .map(({ header, text }, index) => (header === lines[index - 1]?.header ? text : `[${header}]\n${text}`))
    .join('');
}
