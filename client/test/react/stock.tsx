// The components under the AI SDK's own hook. The test bundles it against the built package.
import { useChat } from '@ai-sdk/react';
import { chatOptions, formResponse, question, segments } from 'pageact';
import { AskForm, AssistantProvider, ConfirmCard, Markdown, TableView } from 'pageact/react';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

const options = chatOptions({ headers: { 'X-Csrf': 'token' } });

function Chat() {
  const { messages, status, sendMessage, addToolApprovalResponse: respond } = useChat(options);
  const [text, setText] = useState('');
  const waiting = question(messages);
  return (
    <>
      {messages.flatMap((message) => segments(message)).map((part, i) => (
        part.type === 'view' ? <TableView key={i} view={part.view} /> : part.type === 'text' && <Markdown key={i} text={part.text} />
      ))}
      {waiting?.type === 'card' && <ConfirmCard {...waiting} onAnswer={(given) => respond({ id: waiting.id, ...given })} />}
      {waiting?.type === 'form' && <AskForm {...waiting} onAnswer={(given) => respond({ id: waiting.id, ...formResponse(given) })} />}
      <textarea aria-label="Message" value={text} onChange={(event) => setText(event.target.value)} />
      <button disabled={status !== 'ready'} onClick={() => void sendMessage({ text })}>Send</button>
    </>
  );
}

createRoot(document.getElementById('root')!).render(<AssistantProvider><Chat /></AssistantProvider>);
