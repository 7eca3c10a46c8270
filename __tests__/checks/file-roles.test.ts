import { expect, test } from 'vitest';
import { configuresChecks, isManifest, roleOfFile } from '../../source/checks/file-roles.ts';

test.each([
  ['src/cart.js', 'source'],
  ['src/latest.js', 'source'],
  ['test-cart.js', 'test'],
  ['cart_test.go', 'test'],
  ['spec/cart_spec.rb', 'test'],
  ['tests/fixture/package.json', 'test'],
  ['specs/cart/plan.md', 'other'],
  ['jest.e2e.config.js', 'settings'],
  ['Makefile', 'settings'],
  ['api/requirements-dev.txt', 'manifest'],
  ['mix.exs', 'manifest'],
  ['.gitignore', 'manifest'],
])('%s is %s', (path, role) => {
  expect(roleOfFile(path, null, { text: 'make test', paths: [] })).toBe(role);
});

test('only what decides an install calls for set-up', () => {
  const paths = ['app/pubspec.yaml', 'requirements/base.txt', 'uv.lock', '.gitignore', 'src/package.js'];
  expect(paths.filter(isManifest)).toEqual(['app/pubspec.yaml', 'requirements/base.txt', 'uv.lock']);
});

test('the settings of runners and linters configure the checks, and mocks do not', () => {
  const paths = ['phpunit.xml.dist', 'web/eslint.config.js', '__mocks__/fs.js', 'src/setupTests.js'];
  expect(paths.filter(configuresChecks)).toEqual(['phpunit.xml.dist', 'web/eslint.config.js']);
});
