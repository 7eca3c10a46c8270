// A forge and its remote, in memory, for runs with `--pr-each`. Its public methods are what people do there.
import { ForgeError } from '../../../source/forge/forge.ts';
import { RemoteError } from '../../../source/workspace/remote.ts';

const ACCESS = { login: 'maintainer', repository: 'maintainer/shop', defaultBranch: 'main', base: 'main', fork: null };
const TOKEN = { value: 'a-made-up-token-for-the-forge', variables: ['FORGE_TOKEN'] };

export class MemoryForge {
  /** Each also has its `comments`, and our `replies` to them. */
  pulls = [];
  isDown = false;
  #git;
  #branches;
  #checks = [];

  constructor(git) {
    this.#git = git;
    this.#branches = new Map([['main', git.head]]);
  }

  /** The commits of a branch after the first, oldest first. */
  commitsOn(branch) {
    return this.#git.log(this.#branches.get(branch)).slice(1);
  }

  filesOn(branch) {
    return this.#git.files(this.#branches.get(branch));
  }

  push(branch, files) {
    const tip = this.#branches.get(branch);
    this.#branches.set(branch, this.#git.commit(tip, { ...this.#git.files(tip), ...files }, 'Theirs'));
  }

  comment(number, body, { author = 'colleague', trusted = true } = {}) {
    const { comments, url } = this.#pull(number);
    const id = `conversation-${comments.length + 1}`;
    const nowhere = { commit: null, place: null, verdict: null, thread: [], needless: null };
    comments.push({ id, kind: 'conversation', url, author, trusted, isBot: false, body, createdAt: '', ...nowhere });
  }

  /** A result of CI, on the branch's tip. */
  check(branch, name, state, summary = '') {
    const id = String(this.#checks.length);
    this.#checks.push({ id, name, job: name, commit: this.#branches.get(branch), state, summary, url: null });
  }

  /** It squashes, so none of the pull request's own commits reach `main`. */
  merge(number) {
    const pull = this.#pull(number);
    const [main, head] = ['main', pull.branch].map((branch) => this.#branches.get(branch));
    const { commit, conflicts } = this.#git.replay(this.#git.forkPoint(main, head), head, main, pull.title);
    if (conflicts.length > 0) throw new Error(`#${number} conflicts with main.`);
    this.#branches.set('main', commit);
    Object.assign(pull, { state: 'merged' });
  }

  close(number) {
    this.#pull(number).state = 'closed';
  }

  /** What `connect` gives a run. */
  connection() {
    const reaching =
      (method) =>
      async (...args) => {
        if (this.isDown) throw new ForgeError({ kind: 'down', message: 'The forge is down.' });
        return method(...args);
      };
    const api = Object.entries(this.#api()).map(([name, method]) => [name, reaching(method)]);
    const forge = { ...Object.fromEntries(api), bodyLimit: 65_000 };
    return { forge, access: ACCESS, remote: this.#remote(), token: TOKEN };
  }

  #pull(number) {
    return this.pulls[number - 1];
  }

  #api() {
    const shown = (pull) => pull && { ...pull, headCommit: this.#branches.get(pull.branch), mergeable: true };
    return {
      findPullRequest: (branch) => shown(this.pulls.findLast((pull) => pull.branch === branch) ?? null),
      ownPullRequests: () => this.pulls.filter(({ state }) => state === 'open').map(shown),
      pullRequest: (number) => shown(this.#pull(number)),
      createPullRequest: (request) => {
        const number = this.pulls.length + 1;
        const url = `https://forge.test/maintainer/shop/pulls/${number}`;
        this.pulls.push({ ...request, number, url, state: 'open', comments: [], replies: [] });
        return shown(this.#pull(number));
      },
      updateBody: (number, body) => Object.assign(this.#pull(number), { body }),
      checks: (ref) => this.#checks.filter(({ commit }) => commit === (this.#branches.get(ref) ?? ref)),
      missingChecks: () => [],
      checkToken: () => [],
      isQueued: () => false,
      log: () => null,
      comments: (number) => {
        const { comments, replies } = this.#pull(number);
        return comments.map((comment) => ({ ...comment, answered: replies.some(({ to }) => to === comment.id) }));
      },
      reply: (number, { id }, text) => {
        const { replies } = this.#pull(number);
        if (!replies.some(({ to }) => to === id)) replies.push({ to: id, text });
      },
    };
  }

  #remote() {
    const [git, branches] = [this.#git, this.#branches];
    return {
      address: 'forge.test/maintainer/shop.git',
      async fetchBase() {
        git.fetchedBase = branches.get('main');
        return git.fetchedBase;
      },
      fetchBranch: async (branch) => branches.get(branch) ?? null,
      async push(commit, branch) {
        if (branches.has(branch) && !git.contains(commit, branches.get(branch)))
          throw new RemoteError('git push failed: it is not a fast-forward');
        branches.set(branch, commit);
      },
      fastForward: async (branch, commit) => void git.branches.set(branch, commit),
      localTip: async (branch) => git.branches.get(branch) ?? null,
      contains: async (tip, commit) => git.contains(tip, commit),
      // A conflict takes a merge commit, which only real git makes.
      mergesCleanly: async () => true,
      commitsAhead: async () => git.log().flatMap(({ id }) => (git.contains(git.fetchedBase, id) ? [] : id)),
      findOnBase: async () => null,
      async forgetBranch() {},
      async tryPush() {},
    };
  }
}
