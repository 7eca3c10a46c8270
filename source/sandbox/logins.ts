// Where a user's keys and logins are. No confined program reads them unless its job needs them.

import { join } from 'node:path';
import type { Environment } from '../processes/supervisor.ts';
import { inHome, xdgFolder } from '../text/paths.ts';
import { agentLoginsOf } from './agent-files.ts';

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

export function loginsOf(env: Environment): string[] {
  const config = xdgFolder(env, 'CONFIG');
  return [
    ...[...KEYS, ...FORGES, ...CLOUDS, ...BROWSERS].map((path) => inHome(env, path)),
    ...IN_CONFIG.flatMap((path) => [join(config, path), inHome(env, '.config', path)]),
    ...MOVED_BY.flatMap((name) => env[name]?.split(':') ?? []),
    ...agentLoginsOf(env),
  ];
}

/** Set-up fetches from private registries, and over SSH with the user's agent. It needs no private key for either. */
export function neededBySetup(env: Environment): string[] {
  return ['.netrc', '.ssh/config', '.ssh/config.d', '.ssh/known_hosts', '.ssh/known_hosts2'].map((path) =>
    inHome(env, path),
  );
}
