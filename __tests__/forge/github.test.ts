import { githubRepository } from '../support/github-mock/github.ts';
import { testContract } from './contract.ts';

testContract(githubRepository);
