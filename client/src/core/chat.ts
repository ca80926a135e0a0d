import { AbstractChat, type ChatInit, type ChatState } from 'ai';
import type { Message } from './message.js';

/** The AI SDK's chat with no framework: a changed message is a new object in a new list. */
export class Chat extends AbstractChat<Message> {
  constructor(init: ChatInit<Message>, onChange: (messages: Message[]) => void) {
    let messages: Message[] = [];
    const state: ChatState<Message> = {
      status: 'ready',
      error: undefined,
      get messages() {
        return messages;
      },
      set messages(next) {
        onChange((messages = next));
      },
      pushMessage: (message) => (state.messages = [...messages, copy(message)]),
      popMessage: () => (state.messages = messages.slice(0, -1)),
      replaceMessage: (index, message) => (state.messages = messages.with(index, copy(message))),
      snapshot: (value) => value && (copy(value as unknown as Message) as unknown as typeof value),
    };
    super({ ...init, state });
  }
}

/** The SDK changes a streaming message's parts in place, but never their data. */
function copy(message: Message): Message {
  return { ...message, parts: message.parts.map((part) => ({ ...part })) };
}
