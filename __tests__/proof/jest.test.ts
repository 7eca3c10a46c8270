import { testTable } from './table.ts';

testTable('Jest');
