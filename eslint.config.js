import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The folders of src/. Each may import only from those after it, and from the files at the top of src/. */
const LAYERS = [
  'plot',
  'analysis',
  'layers',
  'kernel',
  'linalg',
  'alignment',
  'models',
  'saving',
  'affine',
  'fit',
  'streaming',
  'missing',
  'solvers',
  'accuracy',
  'sources',
  'engine',
  'sparse',
  'data',
  'dense',
];

const ENTRIES = ['index', 'analysis', 'layers', 'node', 'plot', 'runtime', 'load'];

/** These reach tfjs only through an engine. */
const WITHOUT_TFJS = ['saving', 'fit', 'solvers', 'accuracy', 'sources', 'sparse', 'data', 'dense'];

const importRules = LAYERS.map((folder, i) => ({
  files: [`src/${folder}/**/*.ts`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${[...LAYERS.slice(0, i).map((name) => `${name}/`), ...ENTRIES.map((name) => `${name}\\.js`)].join('|')})`,
            message: 'Imports run one way; see docs/contributing.md.',
          },
          ...(WITHOUT_TFJS.includes(folder)
            ? [{ regex: '^@tensorflow/', allowTypeImports: true, message: 'Use an Engine.' }]
            : []),
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['**/dist/', '.cache/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['**/*.{js,mjs,cjs}'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    // A forgotten await loses an error, or lets a tensor be disposed while it is still being read.
    files: ['src/**/*.ts'],
    ignores: ['src/dense/kernels/assembly/**'],
    languageOptions: { parserOptions: { project: 'tsconfig.build.json' } },
    rules: {
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/return-await': ['error', 'error-handling-correctness-only'],
    },
  },
  importRules,
  {
    files: ['src/**/*.ts'],
    ignores: ['src/engine/**', 'src/node.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'Literal[value=/^(tensorflow|wasm|webgl|webgpu|cpu)$/]',
          message: 'Only engine/ knows backends by name. Add a trait to Profile, or a function there.',
        },
      ],
    },
  },
  {
    // A page with no charset reads a user's bundle as windows-1252. Quotes do not protect a key: minifiers drop them.
    files: ['src/**/*.ts'],
    plugins: {
      local: {
        rules: {
          'ascii-names': {
            create: (context) => ({
              'Identifier, PrivateIdentifier, Literal.key, Literal.property, Literal[regex]'(node) {
                if (/\P{ASCII}/u.test(node.name ?? node.value)) {
                  context.report({ node, message: 'Names, keys and patterns must be ASCII.' });
                }
              },
            }),
          },
        },
      },
    },
    rules: { 'local/ascii-names': 'error' },
  },
  {
    // Tests pass wrong types on purpose, and reference values carry all the digits of their source.
    files: ['test/**'],
    rules: { '@typescript-eslint/no-explicit-any': 'off', 'no-loss-of-precision': 'off' },
  },
  {
    files: ['test/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'ExpressionStatement > CallExpression[callee.object.name=fc][callee.property.name=assert]',
          message: 'Await fc.assert, or the test ends before the property has been checked.',
        },
      ],
    },
  },
);
