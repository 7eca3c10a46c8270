// Commits and branches in memory. A commit holds every file's text, by its path from the project's folder.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const hash = (value) => createHash('sha1').update(JSON.stringify(value)).digest('hex');

export function readFiles(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith('.agent-harness/'));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}

export function differing(files, other) {
  return Object.keys({ ...files, ...other })
    .filter((path) => files[path] !== other[path])
    .sort();
}

/** Makes a folder that holds `before` hold `after`, and leaves its other files alone. */
export function writeChanges(folder, before, after) {
  for (const path of differing(before, after)) {
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    if (path in after) writeFileSync(file, after[path]);
    else rmSync(file, { force: true });
  }
}

export class Repository {
  #commits = new Map();
  #trees = new Map();
  branches = new Map();
  /** The forge's default branch, as it was last fetched. */
  fetchedBase = null;

  constructor(files) {
    this.branches.set('main', this.commit(null, files, 'Start'));
  }

  get head() {
    return this.branches.get('main');
  }

  read(commit) {
    return this.#commits.get(commit);
  }

  /** Takes a commit or a tree. */
  files(id) {
    return this.#trees.get(this.read(id)?.tree ?? id);
  }

  /** Gives `parent` itself if nothing has changed. A file whose text is undefined is left out. */
  commit(parent, files, message) {
    const entries = Object.entries(files)
      .filter(([, text]) => text !== undefined)
      .sort(([path], [other]) => (path < other ? -1 : 1));
    const tree = hash(entries);
    if (tree === this.read(parent)?.tree) return parent;
    const id = hash([parent, tree, message]);
    this.#trees.set(tree, Object.fromEntries(entries));
    this.#commits.set(id, { id, parent, tree, message, files: this.#trees.get(tree) });
    return id;
  }

  /** Oldest first. */
  log(commit = this.head) {
    return commit === null ? [] : [...this.log(this.read(commit).parent), this.read(commit)];
  }

  contains(tip, commit) {
    return this.log(tip).some(({ id }) => id === commit);
  }

  forkPoint(one, other) {
    return this.log(one).findLast(({ id }) => this.contains(other, id)).id;
  }

  changed(from, to) {
    return differing(this.files(from), this.files(to));
  }

  /** Makes the change from one commit to another on a third. Two changes to one file are a conflict. */
  replay(from, to, onto, message) {
    const [before, after, files] = [this.files(from), this.files(to), { ...this.files(onto) }];
    const paths = this.changed(from, to);
    const conflicts = paths.filter((path) => ![before[path], after[path]].includes(files[path]));
    for (const path of paths) {
      const marked = `<<<<<<< target\n${files[path] ?? ''}=======\n${after[path] ?? ''}>>>>>>> work\n`;
      files[path] = conflicts.includes(path) ? marked : after[path];
    }
    return { commit: this.commit(onto, files, message), conflicts };
  }
}
