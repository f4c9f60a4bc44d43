import js from '@eslint/js';
import ts from 'typescript-eslint';

const source = [
  'shared/**/*.ts',
  'shaders/**/*.ts',
  '*/src/**/*.{ts,tsx}',
  'examples/*/src/*',
  'bench/*.ts',
  'preview/scripts/**/*.ts',
];

export default ts.config(
  { ignores: ['**/dist', 'bake/wasm', '**/*.generated.ts'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: source,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
);
