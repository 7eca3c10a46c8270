import { testTable } from './table.ts';

testTable('pytest');
