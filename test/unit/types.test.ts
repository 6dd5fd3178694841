import ts from 'typescript';
import { expect, test } from 'vitest';

test('each form of data compiles without a cast, and has its own type of result', () => {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
  const path = 'test/types/data.ts';
  const program = ts.createProgram([path], { ...options, types: [] });
  const file = program.getSourceFile(path)!;
  const problems = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  expect(ts.formatDiagnostics(problems, ts.createCompilerHost({}))).toBe('');
});
