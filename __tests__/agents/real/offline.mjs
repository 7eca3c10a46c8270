import { join } from 'node:path';

export const KEY = 'dummy-key-for-the-scripted-server';

/** The pinned copy of a CLI. One that the machine already has is never run. */
export const installed = (name) => join(import.meta.dirname, 'node_modules', '.bin', name);

/** No telemetry, updates or downloads. */
export const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_TELEMETRY: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  npm_config_offline: 'true',
};
