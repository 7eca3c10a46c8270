// Where each agent's CLI keeps its login, its settings and its conversations.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { BuiltInAgent } from '../config/providers.ts';
import type { Environment } from '../processes/supervisor.ts';
import { inHome, xdgFolder } from '../text/paths.ts';

/**
 * A key can be in an agent's settings, its backups or its snapshots of the shell, so only what is named here stays open to
 * other programs. It is guides that agents share, installed programs, and checkouts.
 */
const PUBLIC = /\.md$|^(skills|rules|agents|commands|plugins|hooks|local|bin|packages|worktrees?)$/;

interface AgentFiles {
  /** What its CLI writes. */
  state: string[];
  /** What it only reads, and no other program may. */
  settings: string[];
}

export function agentFoldersOf(env: Environment) {
  const home = inHome(env);
  return {
    claude: env.CLAUDE_CONFIG_DIR || join(home, '.claude'),
    claudeAccount: join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
    claudeProfiles: env.ANTHROPIC_CONFIG_DIR || join(xdgFolder(env, 'CONFIG'), 'anthropic'),
    codex: env.CODEX_HOME || join(home, '.codex'),
    gemini: join(env.GEMINI_CLI_HOME || home, '.gemini'),
    opencodeConfig: join(xdgFolder(env, 'CONFIG'), 'opencode'),
    opencodeData: join(xdgFolder(env, 'DATA'), 'opencode'),
    opencodeState: join(xdgFolder(env, 'STATE'), 'opencode'),
  };
}

export function agentFilesOf(env: Environment): Record<BuiltInAgent, AgentFiles> {
  const { claude, claudeAccount, claudeProfiles, codex, gemini, ...opencode } = agentFoldersOf(env);
  // A login and each setting is named by itself too, since it may be a link to a file elsewhere.
  const files = (folders: string[], login: string, more: (string | undefined)[] = []) => ({
    state: [...folders, ...existing([login])],
    settings: [...folders.flatMap(privateIn), ...existing(more)],
  });
  const claudeFolders = [claude, ...existing([claudeProfiles, env.CLAUDE_SECURESTORAGE_CONFIG_DIR])];
  const opencodeFolders = [opencode.opencodeData, opencode.opencodeState, opencode.opencodeConfig];
  return {
    // Claude locks its account file with another beside it, which it may not make in HOME. Without the lock, two lanes could
    // tear the file. It works without saving there.
    claude: files(claudeFolders, join(claude, '.credentials.json'), [claudeAccount, `${claudeAccount}.backup`]),
    codex: files([codex], join(codex, 'auth.json')),
    gemini: files([gemini], join(gemini, 'oauth_creds.json')),
    opencode: files(opencodeFolders, join(opencode.opencodeData, 'auth.json'), [env.OPENCODE_CONFIG]),
  };
}

/** A login stays in its usual place when a variable gives the agent another. */
export function agentLoginsOf(env: Environment): string[] {
  const usual = { HOME: inHome(env) };
  return [env, usual].flatMap((one) => Object.values(agentFilesOf(one)).flatMap(({ settings }) => settings));
}

export function existing(paths: (string | undefined)[]): string[] {
  return paths.flatMap((path) => (path && existsSync(path) ? [path] : []));
}

function privateIn(folder: string): string[] {
  try {
    return (
      readdirSync(folder, { withFileTypes: true })
        .filter(({ name }) => !PUBLIC.test(name))
        // A link to a folder could hide a whole project.
        .filter((entry) => !(entry.isSymbolicLink() && existsSync(`${join(folder, entry.name)}/`)))
        .map(({ name }) => join(folder, name))
    );
  } catch {
    // The agent has never run here.
    return [];
  }
}
