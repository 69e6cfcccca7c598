// Run from the repository's root, which the paths count from.
import js from '@eslint/js';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'srcdoc'];

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', curly: 'error', 'prefer-const': 'error', 'no-var': 'error', 'no-shadow': 'error' } },
  { files: ['tests/web/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['src/http/console/*.js'],
    languageOptions: { globals: { ...globals.browser, CodeMirror: 'readonly' } },
    rules: {
      'no-eval': 'error',
      'no-restricted-properties': ['error', ...markup.map((property) => ({ property, message: 'Data stays text.' }))],
    },
  },
];
