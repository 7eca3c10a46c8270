import { testTable } from './table.ts';

testTable('Cargo');
