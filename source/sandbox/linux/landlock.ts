// Turns our rules into Landlock's. The numbers are those of <linux/landlock.h>, and are the same on x64 and arm64.

import { closeSync, constants, fstatSync, openSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { freeEphemeralPorts } from '../listening.ts';
import type { Rules } from '../rules.ts';
import { native } from './libc.ts';
import { SINCE } from './protocol.ts';

const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const [PATH_RULE, PORT_RULE] = [1, 2];
const ASK_VERSION = 1;
const PR_SET_NO_NEW_PRIVS = 38;
const O_PATH = 0o10000000;

const WRITE_FILE = 1 << 1;
const READ_FILE = 1 << 2;
/** The nine rights to remove or make an entry of a folder. */
const CHANGE_FOLDER = 0b111111111 << 4;
const MOVE_BETWEEN_FOLDERS = 1 << 13;
const TRUNCATE = 1 << 14;
const CONNECT_UNIX_SOCKET = 1 << 16;
const CONNECT_TCP = 1 << 1;
const [SCOPE_ABSTRACT_SOCKETS, SCOPE_SIGNALS] = [1 << 0, 1 << 1];

const DEVICE = /^(null|zero|full|u?random|tty|ptmx|pts|fuse|kvm|dri|dxg|kfd|nvidia.*)$/;
/** Locks and semaphores are files in these. */
const SHARED_MEMORY = ['/dev/shm', '/dev/mqueue'];

const createRuleset = native('syscall', ['long', 'void *', 'long', 'long']);
const addRule = native('syscall', ['long', 'long', 'long', 'void *', 'long']);
const restrictSelf = native('syscall', ['long', 'long', 'long']);
const prctl = native('prctl', ['int', 'long', 'long', 'long', 'long']);

/** Confines this thread and all that it starts, as far as the kernel can. Returns the kernel's version of Landlock. */
export function confine(rules: Rules): number {
  const version = createRuleset(CREATE_RULESET, null, 0, ASK_VERSION);
  const since = (needed: number, rights: number) => (version >= needed ? rights : 0);
  const offline = (rights: number) => (rules.ports ? rights : 0);
  const onFiles = READ_FILE | WRITE_FILE | since(SINCE.truncation, TRUNCATE);
  const onFolders = onFiles | CHANGE_FOLDER | since(SINCE.moves, MOVE_BETWEEN_FOLDERS);
  const onPorts = offline(since(SINCE.ports, CONNECT_TCP));
  const scopes = since(SINCE.signals, SCOPE_SIGNALS | offline(SCOPE_ABSTRACT_SOCKETS));
  const handled = [onFolders | offline(since(SINCE.sockets, CONNECT_UNIX_SOCKET)), onPorts, scopes];
  const attributes = BigUint64Array.from(handled, BigInt);
  const ruleset = createRuleset(CREATE_RULESET, attributes, attributes.byteLength, 0);

  const rule = new BigUint64Array(2);
  const allow = (kind: number, rights: number, subject: number) => {
    rule[0] = BigInt(rights);
    rule[1] = BigInt(subject);
    addRule(ADD_RULE, ruleset, kind, rule, 0);
  };
  const allowBeneath = (paths: string[], rights: number) =>
    forEachOpen(paths, (file) => allow(PATH_RULE, fstatSync(file).isDirectory() ? rights : rights & onFiles, file));

  allowBeneath([...allBut(rules.hide), ...rules.read], READ_FILE);
  allowBeneath([...rules.write, ...SHARED_MEMORY], onFolders);
  allowBeneath(systemFiles(), onFiles);
  if (onPorts) for (const port of [...(rules.ports ?? []), ...freeEphemeralPorts()]) allow(PORT_RULE, onPorts, port);

  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  restrictSelf(RESTRICT_SELF, ruleset, 0);
  return version;
}

/** Landlock can only allow, so a path is hidden by allowing all that lies beside it and beside each folder above it. */
function allBut(hidden: string[]): string[] {
  const above = new Set<string>();
  for (let path of hidden) for (; path !== '/'; path = dirname(path)) above.add(dirname(path));
  const isHidden = new Set(hidden);
  const allowedIn = (path: string): string[] => {
    if (isHidden.has(path)) return [];
    return above.has(path) ? entriesOf(path).flatMap(allowedIn) : [path];
  };
  const entriesOf = (folder: string) => {
    try {
      return readdirSync(folder).map((name) => join(folder, name));
    } catch {
      // Some systems let a user pass through /home and not list it.
      return [...above].filter((path) => path !== folder && dirname(path) === folder);
    }
  };
  return allowedIn('/');
}

/** A browser writes to /proc to set up its own sandbox. Root could change the kernel's settings there. */
function systemFiles(): string[] {
  const devices = readdirSync('/dev').filter((name) => DEVICE.test(name));
  return [...devices.map((name) => join('/dev', name)), ...(process.getuid?.() === 0 ? [] : ['/proc'])];
}

/** A link is not followed, since it may lead into what is hidden. A path that has gone meanwhile needs no rule. */
function forEachOpen(paths: string[], use: (file: number) => void): void {
  for (const path of paths) {
    let file: number;
    try {
      file = openSync(path, O_PATH | constants.O_NOFOLLOW);
    } catch {
      continue;
    }
    try {
      use(file);
    } catch (error) {
      // Landlock has no say over the kernel's own file systems, such as a namespace that is mounted on a file.
      if (!(error instanceof Error) || !/EBADFD|-77$/.test(error.message)) throw error;
    }
    closeSync(file);
  }
}
