import { AssistantProvider } from 'pageact/react';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './App';
import './style.css';

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <AssistantProvider api="/assistant">
      <App />
    </AssistantProvider>
  </StrictMode>,
);
