// What the mock knows: `maintainer/shop` and its forks as bare repositories, and all that people have written there.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const WRITERS = { maintainer: 'admin', colleague: 'write' };
const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;

export const now = () => new Date().toISOString().replace(/\.\d+/, '');

export class State {
  /** Issues and pull requests, which share their numbers. */
  items = [];
  statuses = [];
  checkRuns = [];
  /** Each start of a workflow has a check suite of its own, whose id is the run's here. */
  workflowRuns = [];
  /** By branch, the checks that its protection requires, and those that a ruleset does. */
  required = { protection: {}, ruleset: {} };
  mayActionsOpenPulls = true;
  /** The origins of the site, and of the server that has the logs. */
  url = '';
  storageUrl = '';
  #lastId = 100;

  /** `store` is a scratch folder for the repositories. */
  constructor(store) {
    this.store = store;
  }

  newId = () => ++this.#lastId;
  /** A repository is known by its owner, or as `owner/name` if it is not called shop. */
  fullNameOf = (owner) => (owner.includes('/') ? owner : `${owner}/shop`);
  folderOf = (owner) => join(this.store.root, `${this.fullNameOf(owner)}.git`);
  git = (...args) => this.store.git('--git-dir', this.folderOf('maintainer'), ...args);
  item = (number) => this.items[number - 1];

  addRepository(owner) {
    this.store.git('init', '-q', '--bare', this.folderOf(owner));
    if (owner !== 'maintainer') this.git('push', '-q', '--all', this.folderOf(owner));
  }

  /** Nothing packs these refs, and reading a file is far cheaper than starting git. */
  tipOf(owner, branch) {
    const file = join(this.folderOf(owner), 'refs/heads', branch);
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : null;
  }

  addItem(author, fields) {
    const history = { labels: [], events: [], edits: [], comments: [], reviews: [], lines: [] };
    this.items.push({ number: this.items.length + 1, author, state: 'open', createdAt: now(), ...history, ...fields });
    return this.items.at(-1);
  }

  write(list, author, fields) {
    list.push({ id: this.newId(), author, at: now(), ...fields });
    return list.at(-1);
  }

  addReview(pull, author, { body, state, lines }) {
    const commit = this.follow(pull).headCommit;
    const review = this.write(pull.reviews, author, { body, state, commit });
    return lines.map((line) => this.write(pull.lines, author, { commit, ...line, review: review.id }));
  }

  /** Takes in pushes. As on GitHub, whether it merges is not known until someone has asked. */
  follow(pull) {
    if (pull.state !== 'open') return pull;
    const headCommit = this.tipOf(pull.owner, pull.branch) ?? pull.headCommit;
    const baseCommit = this.tipOf('maintainer', pull.base);
    if (headCommit === pull.headCommit && baseCommit === pull.baseCommit) return pull;
    this.git('fetch', '-q', this.folderOf(pull.owner), `+${headCommit}:refs/pull/${pull.number}/head`);
    return Object.assign(pull, { headCommit, baseCommit, mergeable: null });
  }

  /** Has git refuse every push that this shell test holds for, in GitHub's words. */
  refusePushes(condition, words) {
    const hook = `#!/bin/sh\nref=$1 new=$3\nif ${condition}; then echo '${words}' >&2; exit 1; fi\n`;
    mkdirSync(join(this.folderOf('maintainer'), 'hooks'), { recursive: true });
    writeFileSync(join(this.folderOf('maintainer'), 'hooks/update'), hook, { mode: 0o755 });
  }

  setQueued(pull, isQueued) {
    pull.isQueued = isQueued;
    const queued = this.items.filter((item) => item.isQueued).map(({ branch }) => `[ $ref = refs/heads/${branch} ]`);
    this.refusePushes(
      ['false', ...queued].join(' || '),
      'A pull request for this branch has been added to a merge queue.',
    );
  }

  /** Null if it conflicts. */
  mergedTree({ baseCommit, headCommit }) {
    try {
      return this.git('merge-tree', '--write-tree', baseCommit, headCommit);
    } catch (error) {
      if (error.status === 1) return null;
      throw error;
    }
  }

  merge(pull, style) {
    const tree = this.mergedTree(this.follow(pull));
    if (!tree || pull.draft || pull.state !== 'open') throw new Error(`#${pull.number} cannot be merged`);
    const parents = ['-p', pull.baseCommit, ...(style === 'squash' ? [] : ['-p', pull.headCommit])];
    const mergeCommit = this.git('commit-tree', tree, ...parents, '-m', `${pull.title} (#${pull.number})`);
    this.git('update-ref', `refs/heads/${pull.base}`, mergeCommit);
    Object.assign(pull, { state: 'closed', mergedAt: now(), mergeCommit, mergeable: null });
    if (pull.base !== 'main') return;
    for (const [, number] of pull.body.matchAll(CLOSES)) Object.assign(this.item(number) ?? {}, { state: 'closed' });
  }
}
