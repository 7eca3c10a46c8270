import { testTable } from './table.ts';

testTable('Go');
