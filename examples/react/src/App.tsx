import { useAssistant, useSync, useUnsavedEdits } from 'pageact/react';
import { useEffect, useState } from 'react';
import { Chat } from './Chat';

interface Task {
  id: number;
  text: string;
  done: boolean;
}

async function fetchTasks(signal: AbortSignal): Promise<Task[]> {
  const response = await fetch('/tasks.json', { signal });
  if (!response.ok) throw new Error(`/tasks.json answered ${response.status}`);
  return (await response.json()) as Task[];
}

export function App() {
  const [tasks, setTasks] = useState<Task[]>();
  const sync = useSync({ refresh: async ({ signal }) => setTasks(await fetchTasks(signal)) });
  const { touch } = sync;
  useEffect(() => touch(['tasks']), [touch]);

  return (
    <>
      <main>
        <h1>Tasks</h1>
        <AddTask onAdded={() => touch(['tasks'])} />
        {sync.held && (
          <p role="status">
            The list is out of date. <button onClick={sync.apply}>Refresh</button>
          </p>
        )}
        <ul>{tasks?.map(({ id, text, done }) => <li key={id}>{done ? <s>{text}</s> : text}</li>)}</ul>
      </main>
      <Chat onRow={sync.onRow} onTurnEnd={sync.onTurnEnd} />
    </>
  );
}

/** Calls the same action as the assistant does, through the same checks. */
function AddTask({ onAdded }: { onAdded: () => void }) {
  const { request } = useAssistant();
  const [text, setText] = useState('');
  const [error, setError] = useState<string>();
  useUnsavedEdits(text !== '');

  async function add() {
    const response = await request('/actions/add_task', { json: { text } });
    const { message } = (await response.json()) as { message?: string };
    setError(response.ok ? undefined : message);
    if (!response.ok) return;
    setText('');
    onAdded();
  }

  return (
    <form action={() => add().catch(() => setError('The server did not answer.'))}>
      <input aria-label="Task" value={text} onChange={(event) => setText(event.target.value)} />
      <button>Add task</button>
      {error && <p role="alert">{error}</p>}
    </form>
  );
}
