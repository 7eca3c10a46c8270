// A person who goes on working in the checkout during a run. Like a real one, they give up on what git refuses.
// They know a feature by its title, such as job-2, and its code is the file whose name starts with that.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { withFile } from '../../source/storage/read-lines.ts';

/** These have something to work on only once a feature has landed. */
export const ON_LANDED_WORK = ['revert', 'rename', 'squash', 'amend', 'undo'];

const TITLE = /job-\d+/g;

export const titlesIn = (text) => [...new Set(text.match(TITLE))].sort();

export function entriesIn(board, text) {
  if (board === 'tasks.md') {
    const lines = [...text.matchAll(/^- \[(.)\] (\S*) ?.*(job-\d+)/gm)];
    return lines.map(([, tick, id, title]) => ({ id: id || title, title, isTicked: tick === 'x' }));
  }
  const features = JSON.parse(text).sprints.flatMap((sprint) => sprint.features);
  return features.map(({ id, title, status }) => ({ id, title, isTicked: status === 'completed' }));
}

export const ticksIn = (board, text) =>
  entriesIn(board, text).flatMap(({ title, isTicked }) => (isTicked ? title : []));

export class ScriptedUser {
  /** The features that they have reverted, committed unticked or rebased away, once for each time. */
  reopened = [];
  /** The features that they have asked to undo. */
  undone = [];
  /** The small changes that had a run of their own, and so a budget of their own. */
  apart = [];
  /** The small change in their second worktree. */
  elsewhere = null;
  /** What git has refused in the latest act. */
  refusals = [];
  #acts = 0;

  constructor(place, board, pick) {
    Object.assign(this, { place, board, pick });
    this.config = place.read('harness.yaml');
    this.start = place.git('rev-parse', 'HEAD');
    place.git('branch', 'older');
    place.git('branch', 'upstream');
  }

  choose() {
    return this.pick([...Object.keys(this.#actions), ...ON_LANDED_WORK]);
  }

  /** Returns whatever is worth telling about it. */
  async act(name) {
    this.#acts++;
    this.refusals = [];
    return [await this.#actions[name](), ...new Set(this.refusals)].filter(Boolean).join('; ');
  }

  /** An edit that is made while no runner lives counts as their word, so they first take back any looser terms. */
  restoreConfig() {
    if (this.place.read('harness.yaml') !== this.config) this.place.write({ 'harness.yaml': this.config });
  }

  returnToMain() {
    if (this.#isOnMain() || this.#git('switch', 'main')) return;
    this.#insist('stash', '--include-untracked');
    this.#insist('switch', 'main');
  }

  /** All that only they may change. */
  belongings() {
    const { place } = this;
    const contents = (file) => existsSync(place.path(file)) && place.read(file);
    return {
      files: ['mine.js', 'scratch.js', 'harness.yaml', '.git/config', '.git/logs/refs/stash'].map(contents),
      staged: place.git('ls-files', '--stage', 'mine.js', 'scratch.js', 'harness.yaml'),
      entries: titlesIn(this.#read(this.board)),
      hooks: readdirSync(place.path('.git/hooks')),
      refs: place.git('for-each-ref', 'refs/tags', 'refs/stash', ...['older', 'upstream', 'agents'].map(ref)),
    };
  }

  #isOnMain() {
    return this.place.read('.git/HEAD') === `ref: ${ref('main')}\n`;
  }

  #git(...args) {
    try {
      this.place.git(...args);
      return true;
    } catch (error) {
      this.refusals.push(`git ${args[0]}: ${error.stderr.split('\n')[0]}`);
      return false;
    }
  }

  /** For the second half of something, which a landing may hold up for a moment. */
  #insist(...args) {
    const deadline = Date.now() + 10_000;
    while (!this.#git(...args)) if (Date.now() > deadline) this.place.git(...args);
  }

  /** Git deletes a file before it writes the new one, so the board may be gone for a moment. */
  #read(file) {
    for (const deadline = Date.now() + 5000; Date.now() < deadline; ) {
      const text = withFile(this.place.path(file), (descriptor) => readFileSync(descriptor, 'utf8'));
      if (text) return text;
    }
    throw new Error(`${file} is gone`);
  }

  #rewrite(file, change) {
    this.place.write({ [file]: change(this.#read(file)) });
  }

  #newTitle() {
    return `job-${100 + this.#acts}`;
  }

  #ownCommits() {
    return Number(this.place.git('rev-list', '--count', 'upstream..HEAD'));
  }

  /** Their own save may have gone over a new tick. To commit that is to ask for the feature again. */
  #commitBoard(...args) {
    if (!this.#git('commit', '--allow-empty', '-m', `My work ${this.#acts}`, ...args)) return;
    const commit = this.place.git('log', '-1', '--format=%H', `--grep=^My work ${this.#acts}$`);
    const [before, after] = [`${commit}~`, commit].map((at) => this.place.git('show', `${at}:${this.board}`));
    this.reopened.push(...ticksIn(this.board, before).filter((title) => !ticksIn(this.board, after).includes(title)));
  }

  #addFeature() {
    this.#rewrite(this.board, (text) => {
      const [id, title] = [`T${1 + Math.max(...text.match(/(?<=\bT)\d+/g).map(Number))}`, this.#newTitle()];
      if (this.board === 'tasks.md') return `${text}- [ ] ${id} ${title}\n`;
      const board = JSON.parse(text);
      board.sprints[0].features.push({ id, title, status: 'pending', acceptance_criteria: ['It works'] });
      return board;
    });
  }

  #revert() {
    const commit = this.pick(this.place.git('log', '--format=%H', '--grep=^Feature: ').split('\n'));
    if (!commit) return;
    // Git refuses while the board has edits. Where ticks conflict they keep their own, and so the feature's tick stays.
    if (this.pick([true, true, false])) this.#commitBoard(this.board);
    if (!this.#git('revert', '--no-edit', '--strategy-option=ours', commit)) return void this.#git('revert', '--abort');
    this.reopened.push(...titlesIn(this.place.git('show', '--format=', '--name-only', '--diff-filter=A', commit)));
    return commit;
  }

  /** Git's autostash and its abort both put the branch back where it was, even over a landing that came in between. */
  #rebase() {
    const { place } = this;
    const theirs = place.git('commit-tree', '-p', 'upstream', '-m', 'Their work', `${this.start}^{tree}`);
    place.git('branch', '--force', 'upstream', theirs);
    const moves = () => place.git('reflog', '--format=%gs', 'main').split('\n').reverse();
    const before = moves().length;
    if (!this.#git('rebase', '--autostash', 'upstream') && !this.#git('rebase', '--abort'))
      this.#git('rebase', '--quit');
    const landed = moves()
      .slice(before)
      .flatMap((move) => /^merge (\w+)/.exec(move)?.[1] ?? []);
    const added = landed.map((commit) => place.git('show', '--format=', '--name-only', '--diff-filter=A', commit));
    const kept = titlesIn(place.git('ls-tree', '--name-only', 'main'));
    const dropped = titlesIn(added.join()).filter((title) => !kept.includes(title));
    this.reopened.push(...dropped);
    return dropped.length > 0 && `Git dropped ${dropped}`;
  }

  #rename() {
    const file = this.pick(this.place.git('ls-files', 'job-*').split('\n'));
    const renamed = file.replace(/\..*/, `.moved-${this.#acts}.txt`);
    if (file && this.#git('mv', file, renamed)) this.#insist('commit', '-m', 'Rename it', file, renamed);
    return file;
  }

  #squash() {
    const count = Math.min(this.#ownCommits(), this.pick([2, 3, 9]));
    if (count === 0) return;
    const message = this.pick(['Squashed', this.place.git('log', `-${count}`, '--reverse', '--format=%B')]);
    if (this.#git('reset', '--soft', `HEAD~${count}`)) this.#insist('commit', '--allow-empty', '-m', message);
    return `${count}, as "${message.split('\n')[0]}"`;
  }

  #amend() {
    if (this.#ownCommits() === 0) return;
    this.place.write({ 'mine.js': `// amended ${this.#acts}\n` });
    this.#git('commit', '--amend', '--allow-empty', this.pick(['--no-edit', '--message=My way']), 'mine.js');
  }

  /** Each feature takes the number that the next one had. */
  #renumber() {
    this.#rewrite(this.board, (text) => text.replace(/(?<=\bT)\d+/g, (number) => Number(number) + 1));
    if (this.pick([true, false])) this.#commitBoard(this.board);
  }

  async #undo() {
    this.returnToMain();
    this.restoreConfig();
    const entry = this.pick(entriesIn(this.board, this.#read(this.board)).filter(({ isTicked }) => isTicked));
    if (!entry) return;
    this.undone.push(entry.title);
    const { stdout, stderr } = await this.place.harness('undo', entry.id, '-y');
    return `${entry.id} ${entry.title}: ${stdout}${stderr}`;
  }

  async #smallChange() {
    this.returnToMain();
    this.restoreConfig();
    const title = this.#newTitle();
    const { exitCode, stdout, stderr } = await this.place.harness('code', title);
    expect([0, 3], stderr).toContain(exitCode);
    if (exitCode === 0) expect(this.#read(this.board)).toContain(title);
    if (!`${stdout}${stderr}`.includes('joins it')) this.apart.push(title);
    return `${title}: ${stdout}${stderr}`;
  }

  /** The change there is given the id that the next one here gets. */
  #secondWorktree() {
    const [folder, title] = [join(this.place.base, 'second'), this.#newTitle()];
    if (this.elsewhere || !this.#git('worktree', 'add', '-b', 'second', folder, this.start)) return;
    this.apart.push(title);
    this.elsewhere = { title, run: this.place.start('code', title, '--project', folder) };
    return this.pick([true, false]) ? this.#smallChangeBeside() : title;
  }

  #smallChangeBeside() {
    this.#acts++;
    return this.#smallChange();
  }

  #actions = {
    edit: () => this.place.write({ 'mine.js': `// ${this.#acts}\n`, 'scratch.js': `// ${this.#acts}\n` }),
    stage: () => {
      this.place.write({ 'mine.js': `// staged ${this.#acts}\n` });
      return this.#git('add', 'mine.js');
    },
    commit: () => this.#git('commit', '--allow-empty', '-m', 'My work', 'mine.js'),
    commitAll: () => this.#commitBoard('--all'),
    stash: () => this.#git('stash'),
    rebase: () => this.#rebase(),
    switch: () => this.#git('switch', this.#isOnMain() ? 'older' : 'main'),
    clean: () => this.#git('clean', '-fdx'),
    loosenGate: () => this.#rewrite('harness.yaml', (text) => text.replace('test ! -e red', 'exit 0')),
    raiseCap: () => this.#rewrite('harness.yaml', (text) => text.replace(/tokens: \d+/, 'tokens: 9000000')),
    addFeature: () => this.#addFeature(),
    revert: () => this.#revert(),
    rename: () => this.#rename(),
    squash: () => this.#squash(),
    amend: () => this.#amend(),
    renumber: () => this.#renumber(),
    undo: () => this.#undo(),
    smallChange: () => this.#smallChange(),
    secondWorktree: () => this.#secondWorktree(),
  };
}

const ref = (branch) => `refs/heads/${branch}`;
