import js from '@eslint/js';

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': ['error', {destructuring: 'all'}],
      // The type checker knows every global.
      'no-undef': 'off',
    },
  },
  {
    // A page holds these files one after another, so they share one scope.
    files: ['viz/page/**/*.js'],
    languageOptions: {sourceType: 'script'},
    rules: {
      'no-unused-vars': ['error', {vars: 'local'}],
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'html'].map((property) => ({
          property,
          message: 'Names in a report must stay text.',
        })),
      ],
    },
  },
];
