// Where a user's keys and logins are. No confined program reads them unless its job needs them.

import { homedir } from 'node:os';
import { join } from 'node:path';
import type { BuiltInAgent } from '../config/providers.ts';
import type { Environment } from '../processes/supervisor.ts';

const KEYS = ['.ssh', '.gnupg', '.password-store', '.local/share/keyrings', '.local/share/kwalletd'];
const FORGES = ['.git-credentials', '.netrc'];
const CLOUDS = ['.aws', '.azure', '.kube', '.oci', '.fly', '.vault-token', '.terraformrc', '.s3cfg', '.boto']
  .concat('.terraform.d/credentials.tfrc.json', '.pulumi/credentials.json', '.wrangler/config')
  .concat('.local/share/com.vercel.cli');
const BROWSERS = ['.mozilla', '.thunderbird', '.librewolf', 'snap/firefox/common', 'snap/chromium/common', '.var/app']
  .concat('Library/Safari', 'Library/Cookies', 'Library/Containers/com.apple.Safari')
  .concat(
    ['Google/Chrome', 'Chromium', 'Firefox', 'BraveSoftware', 'Microsoft Edge', 'Arc', 'Vivaldi'].map(
      (name) => `Library/Application Support/${name}`,
    ),
  );
/** Under XDG_CONFIG_HOME. */
const IN_CONFIG = [
  ...['gh', 'hub', 'glab-cli', 'tea', 'git/credentials', 'github-copilot', 'op', 'sops'],
  ...['gcloud', 'doctl', 'hcloud', 'rclone', 'netlify', '.wrangler/config'],
  ...['google-chrome', 'google-chrome-beta', 'chromium', 'BraveSoftware', 'microsoft-edge', 'vivaldi', 'opera'],
  'mozilla',
];
/** Each of these names another place for a key or a login. */
const MOVED_BY = ['GNUPGHOME', 'GH_CONFIG_DIR', 'GLAB_CONFIG_DIR', 'CLOUDSDK_CONFIG', 'AZURE_CONFIG_DIR', 'KUBECONFIG']
  .concat('AWS_SHARED_CREDENTIALS_FILE', 'AWS_CONFIG_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE')
  .concat('GOOGLE_APPLICATION_CREDENTIALS');

export function inHome({ HOME }: Environment, ...path: string[]): string {
  return join(HOME ?? homedir(), ...path);
}

export function loginsOf(env: Environment): string[] {
  const config = env.XDG_CONFIG_HOME ?? inHome(env, '.config');
  return [
    ...[...KEYS, ...FORGES, ...CLOUDS, ...BROWSERS].map((path) => inHome(env, path)),
    ...IN_CONFIG.flatMap((path) => [join(config, path), inHome(env, '.config', path)]),
    ...MOVED_BY.flatMap((name) => env[name]?.split(':') ?? []),
    ...Object.values(agentFilesOf(env)).flatMap(({ logins }) => logins),
  ];
}

/** Set-up fetches from private registries, and over SSH with the user's agent. It needs no private key for either. */
export function neededBySetup(env: Environment): string[] {
  return ['.netrc', '.ssh/config', '.ssh/config.d', '.ssh/known_hosts', '.ssh/known_hosts2'].map((path) =>
    inHome(env, path),
  );
}

/** `state` is what an agent's CLI writes, and `logins` what no other program may read. */
export function agentFilesOf(env: Environment): Record<BuiltInAgent, { state: string[]; logins: string[] }> {
  const claude = env.CLAUDE_CONFIG_DIR ?? inHome(env, '.claude');
  const claudeAccount = join(env.CLAUDE_CONFIG_DIR ?? inHome(env), '.claude.json');
  const codex = env.CODEX_HOME ?? inHome(env, '.codex');
  const gemini = join(env.GEMINI_CLI_HOME ?? inHome(env), '.gemini');
  const opencode = join(env.XDG_DATA_HOME ?? inHome(env, '.local/share'), 'opencode');
  const opencodeState = join(env.XDG_STATE_HOME ?? inHome(env, '.local/state'), 'opencode');
  const opencodeConfig = join(env.XDG_CONFIG_HOME ?? inHome(env, '.config'), 'opencode');
  return {
    claude: { state: [claude, claudeAccount], logins: [join(claude, '.credentials.json'), claudeAccount] },
    codex: { state: [codex], logins: [join(codex, 'auth.json')] },
    gemini: { state: [gemini], logins: [join(gemini, 'oauth_creds.json'), join(gemini, '.env')] },
    opencode: { state: [opencode, opencodeState, opencodeConfig], logins: [join(opencode, 'auth.json')] },
  };
}
