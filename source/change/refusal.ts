import { HarnessError } from '../errors.ts';

/** A plan that is not applied, with one sentence for each rule that it breaks. */
export class Refusal extends HarnessError {
  readonly reasons: string[];

  constructor(...reasons: string[]) {
    super(reasons.join('\n'));
    this.reasons = reasons;
  }
}
