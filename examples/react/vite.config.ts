import { defineConfig } from 'vite';

// The Go app. The Host header is passed on as it is, so that its same-origin check holds.
const todo = { target: `http://${process.env.ADDR ?? '127.0.0.1:8080'}` };

export default defineConfig({
  server: { proxy: { '/assistant': todo, '/tasks.json': todo, '/sign-in': { ...todo, rewrite: () => '/' } } },
  // The package is linked from ../../client, which has copies of these for its tests.
  resolve: { dedupe: ['react', 'react-dom', 'ai'] },
});
