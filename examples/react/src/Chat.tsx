import { segments, type ChatOptions } from 'pageact';
import { AskForm, ConfirmCard, Markdown, Rows, TableView, useConversation } from 'pageact/react';
import { useState, type SyntheticEvent } from 'react';

export function Chat({ onRow, onTurnEnd }: Pick<ChatOptions, 'onRow' | 'onTurnEnd'>) {
  const { messages, busy, question, problem, send, answer, stop } = useConversation({ onRow, onTurnEnd });
  const [draft, setDraft] = useState('');

  async function submit(event: SyntheticEvent) {
    event.preventDefault();
    setDraft('');
    if (!(await send(draft))) setDraft((typedSince) => draft + typedSince);
  }

  return (
    <aside aria-label="Assistant">
      <div role="log" aria-busy={busy}>
        {messages.map((message) => (
          <div key={message.id} className={message.role}>
            {segments(message, busy && message === messages.at(-1)).map((part) => {
              if (part.type === 'rows') return <Rows key={part.key} rows={part.rows} />;
              if (part.type === 'view') return <TableView key={part.key} view={part.view} />;
              return message.role === 'user' ? part.text : <Markdown key={part.key} text={part.text} />;
            })}
          </div>
        ))}
      </div>
      {question?.type === 'card' && <ConfirmCard {...question} onAnswer={(given) => answer(question.id, given)} />}
      {question?.type === 'form' && <AskForm {...question} onAnswer={(given) => answer(question.id, given)} />}
      {problem && <p role="alert">{problem.message}</p>}
      <form onSubmit={(event) => void submit(event)}>
        <input aria-label="Message" required value={draft} onChange={(event) => setDraft(event.target.value)} />
        <button hidden={busy}>Send</button>
        <button hidden={!busy} type="button" onClick={() => void stop()}>Stop</button>
      </form>
    </aside>
  );
}
