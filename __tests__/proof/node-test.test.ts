import { testTable } from './table.ts';

testTable('node:test');
