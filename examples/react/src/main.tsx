import { AssistantProvider } from 'pageact/react';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './App';
import './style.css';

// The Go app's home page gives a new visitor their cookie. See the proxy in vite.config.ts.
await fetch('/sign-in');

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <AssistantProvider api="/assistant">
      <App />
    </AssistantProvider>
  </StrictMode>,
);
