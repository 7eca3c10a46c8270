// A person who goes on working in the checkout during a run. Like a real one, they give up on what git refuses.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { withFile } from '../../source/storage/read-lines.ts';
import { commitOf } from './busy-project.ts';

export class ScriptedUser {
  /** The features whose commits they have reverted, once for each time. */
  reverted = [];
  #edits = 0;

  constructor(place, board, pick) {
    Object.assign(this, { place, board, pick });
    this.config = place.read('harness.yaml');
    this.start = place.git('rev-parse', 'HEAD');
    place.git('branch', 'older');
    place.git('branch', 'upstream');
  }

  /** Does one thing at random, and returns its name. */
  act() {
    const [name, action] = this.pick(Object.entries(this.#actions));
    this.#edits++;
    action();
    return name;
  }

  /** An edit that is made while no runner lives counts as their word, so they first take back any looser terms. */
  restoreConfig() {
    this.place.write({ 'harness.yaml': this.config });
  }

  returnToMain() {
    if (this.place.git('branch', '--show-current') === 'main' || this.#git('switch', 'main')) return;
    this.place.git('stash', '--include-untracked');
    this.place.git('switch', 'main');
  }

  /** All that only they may change. */
  belongings() {
    const { place } = this;
    const contents = (file) => existsSync(place.path(file)) && place.read(file);
    return {
      files: ['mine.js', 'scratch.js', 'harness.yaml', '.git/config'].map(contents),
      staged: place.git('ls-files', '--stage', 'mine.js', 'scratch.js', 'harness.yaml'),
      notes: this.#read(this.board)
        .match(/Note \d+/g)
        ?.sort(),
      hooks: readdirSync(place.path('.git/hooks')),
      stash: place.git('stash', 'list', '--format=%H'),
      refs: place.git('for-each-ref', 'refs/tags', 'refs/heads/older', 'refs/heads/upstream', 'refs/heads/agents'),
    };
  }

  #git(...args) {
    try {
      this.place.git(...args);
      return true;
    } catch {
      return false;
    }
  }

  /** Git deletes a file before it writes the new one, so during a landing the board is gone for a moment. */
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

  #addFeature() {
    const [id, title] = [`T${100 + this.#edits}`, `Note ${this.#edits}`];
    this.#rewrite(this.board, (text) => {
      if (this.board === 'tasks.md') return `${text}- [ ] ${id} ${title}\n`;
      const board = JSON.parse(text);
      board.sprints[0].features.push({ id, title, status: 'pending', acceptance_criteria: ['It works'] });
      return board;
    });
  }

  #actions = {
    edit: () => this.place.write({ 'mine.js': `// ${this.#edits}\n`, 'scratch.js': `// ${this.#edits}\n` }),
    stage: () => {
      this.place.write({ 'mine.js': `// staged ${this.#edits}\n` });
      this.#git('add', 'mine.js');
    },
    commit: () => this.#git('commit', '--allow-empty', '-m', 'My work', 'mine.js'),
    commitAll: () => this.#git('commit', '--allow-empty', '-am', 'All my work'),
    stash: () => this.#git('stash'),
    rebase: () => {
      const theirs = this.place.git('commit-tree', '-p', 'upstream', '-m', 'Their work', `${this.start}^{tree}`);
      this.place.git('branch', '--force', 'upstream', theirs);
      if (!this.#git('rebase', '--autostash', 'upstream')) this.#git('rebase', '--abort');
    },
    switch: () => this.#git('switch', this.place.git('branch', '--show-current') === 'main' ? 'older' : 'main'),
    revert: () => {
      const id = this.pick(this.place.landed());
      if (id && this.#git('revert', '--no-edit', commitOf(this.place, id))) this.reverted.push(id);
      else this.#git('revert', '--abort');
    },
    clean: () => this.#git('clean', '-fdx'),
    addFeature: () => this.#addFeature(),
    loosenGate: () => this.#rewrite('harness.yaml', (text) => text.replace('test ! -e red', 'exit 0')),
    raiseCap: () => this.#rewrite('harness.yaml', (text) => text.replace(/tokens: \d+/, 'tokens: 9000000')),
  };
}
