// People and CI systems keep passwords in git's config: in an address, a header or a credential helper.

import { unescape as decode } from 'node:querystring';
import { runBlocking } from '../processes/start.ts';
import type { Environment } from '../processes/supervisor.ts';
import { type Git, withoutRedirects } from './git.ts';
import type { GitSetting } from './lanes/git-config.ts';

/** Git adds up the values of these keys. An empty value starts a list again, so that none counts twice. */
export const LISTS = /^(credential\.(.+\.)?helper|http\.(.+\.)?extraheader)$/;
export const REMOTE_URL = /^remote\.(.+)\.url$/;

const LISTING = ['config', '--list', '-z'];
const USER_PART = /(?<=:\/\/)([^\s/]+)@/g;
const SECRET_HEADER = /^[\w-]*(?:auth|token|key|secret|cookie|pass)[\w-]*\s*:\s*(?:(\w+) +)?(\S.*)$/i;
const SECRET_KEY = /\.[\w-]*(password|passwd|(?<!ask|by)pass|token|secret|api-?key)$/;
/** A value that starts with `$`, a backtick or `%` is fetched or filled in from elsewhere. */
const GIVEN_PASSWORD = /(?:password|token|secret)(?:=|(?<=--\w+) +)\\?["']?([^\s"'`$%;\\][^\s"';\\]*)/gi;
const TOKEN = /^(?=.*\d)(?=.*[a-z])[\w+=-]{20,}$/i;

export function parseSetting(field: string): GitSetting {
  const end = field.indexOf('\n');
  return end < 0 ? [field, 'true'] : [field.slice(0, end), field.slice(end + 1)];
}

/** The passwords and tokens that a setting holds, each as it is written and as it is meant. */
export function passwordsIn([key, value]: GitSetting): string[] {
  // A proxy's address needs no scheme.
  const text = key.endsWith('proxy') && !value.includes('://') ? `://${value}` : `${key} ${value}`;
  const found = [...text.matchAll(USER_PART)].flatMap(([, login = '']) => inLogin(login));
  if (key.endsWith('.extraheader')) found.push(...inHeader(value));
  else if (LISTS.test(key)) found.push(...inHelper(value));
  else if (SECRET_KEY.test(key) && !/^(alias\.|$)/.test(key) && !/^(true|false|)$/.test(value)) found.push(value);
  return [...new Set(found.flatMap((password) => [password, decode(password)]))];
}

/** A token may stand in the user's place, alone or before a dummy such as `x-oauth-basic`. */
function inLogin(login: string): string[] {
  const [user = '', ...rest] = login.split(':');
  const password = rest.join(':');
  return [TOKEN.test(user) ? user : '', password === 'x-oauth-basic' ? '' : password].filter(Boolean);
}

function inHeader(header: string): string[] {
  const [, scheme = '', credential] = SECRET_HEADER.exec(header.trim()) ?? [];
  if (credential === undefined) return [];
  return [credential, ...(/^basic$/i.test(scheme) ? inLogin(Buffer.from(credential, 'base64').toString()) : [])];
}

function inHelper(command: string): string[] {
  const given = [...command.matchAll(GIVEN_PASSWORD)].map(([, password = '']) => password);
  const tokens = command.split(/[\s"';]+/).filter((word) => TOKEN.test(word) && !/^-|=./.test(word));
  return [...given, ...tokens];
}

export function withoutUser(address: string): string {
  return address.replace(USER_PART, '');
}

/** Those of the config in force in this folder, which need not be a repository. */
export function readPasswords(folder: string): string[] {
  const { stdout = '' } = runBlocking('git', LISTING, { cwd: folder, env: withoutRedirects(process.env) });
  return stdout.split('\0').slice(0, -1).map(parseSetting).flatMap(passwordsIn);
}

/**
 * Variables that give git back the passwords which a lane's config lacks, with no file to hold them. They are for our
 * own commands in a lane, which may have to fetch the files of a partial clone or of Git LFS.
 */
export async function readLogins(git: Git): Promise<Environment> {
  const settings = (await git.list(LISTING)).map(parseSetting);
  const logins = settings.filter((setting) => passwordsIn(setting).length > 0);
  const lists = new Set(logins.map(([key]) => key).filter((key) => LISTS.test(key)));
  const given = [
    ...logins
      .filter(([key]) => !lists.has(key) && !/\.push(url|insteadof)$/.test(key))
      // A second address for a remote would not replace the first.
      .map(
        ([key, value]): GitSetting =>
          REMOTE_URL.test(key) ? [`url.${value}.insteadof`, withoutUser(value)] : [key, value],
      ),
    ...[...lists].map((key): GitSetting => [key, '']),
    ...settings.filter(([key]) => lists.has(key)),
  ];
  if (given.length === 0) return {};
  const first = Number(git.env.GIT_CONFIG_COUNT ?? 0);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(first + given.length)],
    ...given.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]),
  ]);
}
