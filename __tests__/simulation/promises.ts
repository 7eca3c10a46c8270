// What must hold at every moment of a simulated run. A breach is kept, since a job would take a throw for its own fault.
import { limitsOf } from '../../source/config/limits.ts';
import { openComments } from '../../source/model/steering.ts';
import { counted } from '../../source/model/usage.ts';
import { featureCap } from '../../source/pipeline/turns/budget.ts';
import { editsIn } from './memory-workspace.ts';
import { reviewOf } from './random-agents.ts';

const isWithdrawn = (feature) => !feature || feature.held || feature.fault || feature.status === 'blocked';

export function watchPromises(world) {
  const { facts, repository } = world;
  const breaches = [];
  const expect = (holds, breach) => holds || breaches.push(`${breach} (at event ${world.state.seq})`);
  const isOnBranch = (key) => editsIn(repository.tree(repository.head)).some((edit) => edit.startsWith(`${key}#`));
  const isDone = (key) => world.feature(key)?.status === 'completed' || world.receipts.get(key);
  /** The features whose commits an undo has taken back, until they are done again. */
  const undone = new Set();
  /** Landed features that the user has reworded and set back to pending. */
  const reopened = new Set();

  world.beforeMerge = (commit) => {
    const attempt = Object.values(world.state.attempts).find(({ landingCommit }) => landingCommit === commit);
    if (!attempt) {
      expect(world.state.undo?.landingCommit === commit, `${commit} lands with no word in the journal`);
      for (const key of world.state.undo?.keys ?? []) undone.add(key);
      return;
    }
    const needs = world.feature(attempt.key)?.dependencies ?? [];
    expect(!isOnBranch(attempt.key) || reopened.has(attempt.key), `${attempt.key} lands twice`);
    expect(!needs.some((key) => undone.has(key)), `${attempt.key} lands on a dependency that was undone`);
    reopened.delete(attempt.key);
  };

  const checks = {
    landing_started({ key, commit }) {
      const feature = world.feature(key);
      if (!expect(!isWithdrawn(feature), `${key} begins to land though it was withdrawn`) || !feature) return;
      const tree = repository.tree(commit);
      const isReviewed = facts.reviewed.has(reviewOf(feature, tree)) || facts.overridden.has(key);
      expect(facts.green.has(`test ${tree}`), `${key} lands with no green gates on its tree`);
      expect(!editsIn(tree).includes('break'), `${key} lands with a break in it`);
      expect(isReviewed, `${key} lands unreviewed`);
      const { attempts, steering } = world.state;
      expect(
        !steering.comments.some((comment) => comment.key === key),
        `${key} lands with a comment that Lucy never got`,
      );
      expect(openComments(attempts[key]).length === 0 || facts.overridden.has(key), `${key} lands with a comment open`);
      expect(feature.dependencies.every(isDone), `${key} lands before a dependency`);
    },
    feature_landed: ({ key }) => undone.delete(key),
    feature_gone: ({ key }) => reopened.add(key),
    feature_forgotten: ({ key }) => reopened.add(key),
    feature_dropped({ key }, before) {
      const { landingCommit, work } = before.attempts[key];
      expect(
        landingCommit === work?.base || !repository.branch.includes(landingCommit),
        `${key} landed, and is dropped`,
      );
    },
    feature_taken({ lane }, before) {
      const held = Object.values(before.attempts).flatMap((attempt) => attempt.lane ?? []);
      expect(!held.includes(lane), 'Two features hold one lane');
      expect(lane === 0 || held.filter(Boolean).length < world.config.parallel, 'Too many lanes are at work');
    },
    work_saved: ({ key }) => facts.overridden.delete(key),
    turn_replied: ({ step }) => facts.unjournalled.delete(step),
    runner_stopped: () => expect(facts.unjournalled.size === 0, 'A finished turn will be paid for again'),
    work_proved({ key, mode, proof }, before) {
      const { stage, lucy } = world.state.attempts[key];
      if (proof?.grade !== 'unproven' || lucy?.untested_because) return;
      const isExcused = proof.noAnswer && before.run.allowsUnmeasured;
      expect(mode !== 'require' || stage !== 'review' || isExcused, `${key} goes on without a required proof`);
      const mayRetry = mode === 'retry' && !before.attempts[key].proofRetry.isUsed;
      expect(
        stage !== 'implement' || (!proof.noAnswer && (mayRetry || mode === 'require')),
        `${key} is sent back in vain`,
      );
    },
    checkpoint_opened({ checkpoint: { cause, feature, detail } }, before) {
      expect(cause !== 'fault', `A job failed: ${detail}`);
      expect(
        cause !== 'rounds' || !before.attempts[feature].proofRetry.before,
        'A round for better tests used up the rounds',
      );
    },
    checkpoint_answered({ id, by, choice }, before) {
      const { cause, kind, feature } = before.checkpoints.find((open) => open.id === id);
      expect(kind !== 'budget' || by === 'user', 'A budget is raised with nobody there');
      if (cause === 'rounds' && choice === 'approve' && by === 'user') facts.overridden.add(feature);
    },
    step_started({ actor, feature, lane, provider, isAhead = false }, before) {
      // One step may ready a lane or its gate lane while another works in the other.
      expect(!before.steps.some((step) => step.lane === lane && step.isAhead === isAhead), 'A lane is shared');
      if (actor === 'gates') return;
      const { tokens, usd, until } = limitsOf(before.run.options, world.config);
      const attempt = before.attempts[feature];
      expect(facts.tokens < tokens && before.run.spend.usd < (usd ?? Infinity), 'A turn starts past a cap');
      expect(before.at < (until ?? Infinity), 'A turn starts past --until');
      expect(
        !attempt || counted(attempt.spend) < featureCap(attempt, world.config),
        "A turn starts past its feature's cap",
      );
      expect(provider === 'first' || before.waits.first?.isLimit, 'A fallback plays with no limit reached');
    },
  };

  world.watchers.push((entry, before) => {
    checks[entry.type]?.(entry, before);
    const { id, attention } = world.state.run;
    for (const { key, run, verdict } of world.receipts.list())
      expect(run !== id || verdict === 'verified' || attention[key], `${key} is ${verdict}, and nobody is told`);
    expect(counted(world.state.run.spend) === facts.tokens, 'Tokens are missing from the spend');
  });

  /** Call it after the scheduler has advanced. Returns every breach so far. */
  return () => {
    const { tokens } = limitsOf(world.state.run.options, world.config);
    for (const { step, signal } of world.agentsAtWork) {
      const isUnwanted = facts.tokens >= tokens || (step.feature !== null && isWithdrawn(world.feature(step.feature)));
      expect(signal.aborted || !isUnwanted, `${step.actor} goes on with work that is no longer wanted`);
    }
    return breaches;
  };
}
