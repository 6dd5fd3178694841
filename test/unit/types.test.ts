import { resolve } from 'node:path';
import { API, formatDiagnostics } from '@typescript/native/sync';
import { expect, test } from 'vitest';

test('each form of data compiles without a cast, and has its own type of result', () => {
  using api = new API();
  const { options } = api.parseConfigFile(resolve('tsconfig.json'));
  const path = resolve('test/types/data.ts');
  const program = api.createProgram([path], { ...options, types: [] });
  expect(program.getSourceFileNames()).toContain(resolve('src/index.ts'));
  const problems = [...program.getSyntacticDiagnostics(path), ...program.getSemanticDiagnostics(path)];
  expect(formatDiagnostics(problems, api)).toBe('');
});
