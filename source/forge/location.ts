import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';

type ForgeConfig = Config['forge'];

/** Where the forge is, from the config and the git remote. */
export interface ForgeAddress {
  kind: NonNullable<ForgeConfig['kind']>;
  /** Of the site, with no slash at the end. */
  url: string;
  /** Null if the remote is a folder. */
  remoteHost: string | null;
  /** The repository that we push to. */
  pushedTo: string;
  /** The repository for pull requests, if the config names it. */
  target: string | null;
  /** The branch for pull requests, if the config names it. */
  base: string | null;
  /** The git URL of another repository here, which git reaches as it does the remote. */
  gitUrlOf(repository: string): string;
}

const WITH_SCHEME = /^(?<scheme>https?|ssh|git|git\+ssh):\/\/(?:[^/]*@)?(?<host>\[[^\]]+\]|[^/:]+)(?<port>:\d+)?\//i;
const LIKE_SCP = /^(?:[^/@]+@)?(?<host>[^/:]+):(?!\/\/)/;
const REPOSITORY = /(?<=[/:])(?<name>[\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/;

export function locateForge(settings: ForgeConfig, remoteUrl: string): ForgeAddress {
  const remote = parseRemote(remoteUrl);
  const url = settings.url ? withoutLogin(settings.url) : remote?.site;
  const kind = settings.kind ?? (url === 'https://github.com' ? 'github' : undefined);
  const pushedTo = remote?.repository ?? settings.repository;
  if (!kind || !url || !pushedTo) {
    const missing = Object.entries({ kind, url, repository: pushedTo }).filter(([, value]) => !value);
    throw new UsageError(
      `The remote "${settings.remote}" does not say which forge it is on. ` +
        `Set ${missing.map(([key]) => `forge.${key}`).join(', ')} in harness.yaml.`,
    );
  }
  return {
    kind,
    url,
    remoteHost: remote?.host ?? null,
    pushedTo,
    target: settings.repository ?? null,
    base: settings.base ?? null,
    // A password in the remote's URL stays out of this one, which may be stored or shown.
    gitUrlOf: (repository) =>
      remote ? withoutPassword(remoteUrl.replace(REPOSITORY, `${repository}.git`)) : `${url}/${repository}.git`,
  };
}

/** Whether the site is github.com or under ghe.com, and not a company's own server. */
export function isRunByGitHub(site: string): boolean {
  const { hostname } = new URL(site);
  return hostname === 'github.com' || hostname.endsWith('.ghe.com');
}

function parseRemote(remoteUrl: string) {
  const start = WITH_SCHEME.exec(remoteUrl) ?? LIKE_SCP.exec(remoteUrl);
  const end = REPOSITORY.exec(remoteUrl);
  if (!start?.groups?.host || !end?.groups?.name || end.index < start[0].length) return null;
  const host = start.groups.host.toLowerCase().replace(/^(ssh|www)\.github\.com$/, 'github.com');
  const { scheme = '', port = '' } = start.groups;
  const folder = remoteUrl.slice(start[0].length, end.index);
  const isWeb = scheme.startsWith('http') && host !== 'github.com';
  const site = withoutLogin(isWeb ? `${scheme}://${host}${port}/${folder}` : `https://${host}`);
  return { host, site, repository: end.groups.name };
}

function withoutLogin(address: string): string {
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/\/+$/, '');
}

function withoutPassword(gitUrl: string): string {
  return gitUrl.replace(/^(https?:\/\/)[^/]*@/i, '$1');
}
