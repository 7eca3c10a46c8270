// What the mock knows: `maintainer/shop` and its forks as bare repositories, and all that people have written there.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const WRITERS = { maintainer: 'admin', colleague: 'write' };
const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;

export const now = () => new Date().toISOString().replace(/\.\d+/, '');

export class State {
  /** Issues and pull requests, which share their numbers. */
  items = [];
  statuses = [];
  checkRuns = [];
  /** The origins of the site, and of the server that has the logs. */
  url = '';
  storageUrl = '';
  #lastId = 100;

  /** `store` is a scratch folder for the repositories. */
  constructor(store) {
    this.store = store;
  }

  newId = () => ++this.#lastId;
  folderOf = (owner) => join(this.store.root, owner, 'shop.git');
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
    for (const [, number] of pull.body.matchAll(CLOSES)) Object.assign(this.item(number) ?? {}, { state: 'closed' });
  }
}
