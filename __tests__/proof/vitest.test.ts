import { testTable } from './table.ts';

testTable('Vitest');
