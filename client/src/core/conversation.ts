import type { FinishReason } from 'ai';
import type { CardAnswer, Result, Row } from '../host.js';
import { createApi, type Api } from './api.js';
import { Chat } from './chat.js';
import { problemOf, Refusal, type Problem } from './http.js';
import { formResponse, question, readyToAnswer, segments, textOf, type FormAnswer, type Message, type Question } from './message.js';
import { rowTracker, type ChatOptions } from './options.js';
import { Transport } from './transport.js';

export interface ConversationOptions extends ChatOptions {
  /** Runs a call that the server hands to the page. */
  runPageAction?: (name: string, input: unknown, toolCallId: string) => Promise<Result | undefined>;
  /** Hears the app's own `data-*` parts. */
  onData?: (part: { type: string; id?: string; data: unknown }) => void;
}

export interface ConversationState {
  messages: Message[];
  /** The transcript has been read. */
  loaded: boolean;
  /** A turn is running, and the last message is live. */
  busy: boolean;
  /** The card or form to show now. */
  question?: Question;
  thread?: string;
  /** Set while there are older messages to load. */
  before?: number;
  /** How the last turn ended, if it did not simply finish. */
  outcome?: 'stopped' | 'length' | 'content-filter';
  problem?: Problem;
}

/** One request of a turn. */
interface Attempt {
  post: () => Promise<void>;
  /** Tells from the transcript whether the server took a request whose response was lost. */
  took?: (messages: Message[]) => boolean;
  /** Hears, as soon as it is known, whether the server took it. */
  verdict?: (taken: boolean) => void;
}

/** Milliseconds between tries to read the transcript: long enough in all for a restart. */
const backoff = [500, 1000, 2000, 4000, 8000];
const outcomes: Partial<Record<FinishReason, ConversationState['outcome']>> = {
  other: 'stopped',
  length: 'length',
  'content-filter': 'content-filter',
};

/**
 * One thread's chat, kept equal to the server's. Whenever a response ends
 * without `finish`, it reads the transcript, and follows the turn if that still runs.
 */
export class Conversation {
  state: ConversationState = { messages: [], loaded: false, busy: false };

  readonly #options: ConversationOptions;
  readonly #api: Api;
  readonly #transport: Transport;
  readonly #chat: Chat;
  readonly #listeners = new Set<() => void>();
  readonly #isNewRow = rowTracker();
  #loading?: Promise<void>;
  #finish?: FinishReason;
  #pageCall?: { toolName: string; toolCallId: string; input: unknown };
  #stopping = false;
  /** This page started the running turn, so its links may be followed. */
  #ours = false;
  /** Words that may have been stored after all. Sent again, they keep their id, and run once. */
  #unsent?: { id: string; text: string };
  /** What was typed in the last form, in case its answer does not get through. */
  #typed?: { id: string; values: Record<string, unknown> };

  constructor(options: ConversationOptions = {}) {
    this.#options = options;
    this.#api = createApi(options);
    this.#transport = new Transport(options);
    this.#chat = new Chat(
      {
        transport: this.#transport,
        onData: (part) => {
          if (part.type === 'data-action') this.#announce(part);
          else if (!/^data-(approval|elicitation|view)$/.test(part.type)) options.onData?.(part);
        },
        onToolCall: ({ toolCall }) => void (this.#pageCall = toolCall),
        onFinish: ({ finishReason }) => (this.#finish = finishReason),
      },
      (messages) => this.#set({ messages }),
    );
  }

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Reads the transcript, and resumes a running turn. */
  load = (): Promise<void> => (this.#loading ??= this.#load().finally(() => (this.#loading = undefined)));

  loadOlder = async (): Promise<void> => {
    const { before, thread } = this.state;
    if (!before) return;
    try {
      const page = await this.#api.transcript(thread, before);
      if (this.state.before !== before) return;
      this.#chat.messages = [...page.messages, ...this.#chat.messages];
      this.#set({ before: page.before });
    } catch (error) {
      this.report(error);
    }
  };

  /**
   * Sends words, or with `replacing`, edits that message. It resolves when the
   * server has stored them, or with false: then give them back to the person.
   */
  send = async (text: string, replacing?: string): Promise<boolean> => {
    await this.#loading;
    if (this.state.busy) return false;
    const messageId = this.#chat.messages.find((message) => message.id === replacing)?.id;
    const id = messageId ?? (this.#unsent?.text === text ? this.#unsent.id : this.#chat.generateId());
    const taken = await new Promise<boolean>((verdict) => {
      void this.#run({
        post: () => this.#chat.sendMessage({ id, messageId, role: 'user', parts: [{ type: 'text', text }] }),
        took: (messages) => messages.some((message) => message.id === id && textOf(message).trim() === text.trim()),
        verdict,
      });
    });
    this.#unsent = taken || messageId ? undefined : { id, text };
    return taken;
  };

  /** Answers a card or a form. The answers go out together, once each waiting call has one. */
  answer = async (id: string, answer: CardAnswer | FormAnswer): Promise<void> => {
    await this.#loading;
    if (this.state.question?.id !== id) return;
    if ('content' in answer) this.#typed = { id, values: answer.content };
    const unanswered = this.#chat.messages;
    await this.#chat.addToolApprovalResponse({ id, ...('action' in answer ? formResponse(answer) : answer) });
    if (!this.state.busy && readyToAnswer(this.#chat)) await this.#run({ post: () => this.#chat.sendMessage() }, unanswered);
  };

  /** Replaces what came after the last turn's last write. */
  regenerate = async (): Promise<void> => {
    await this.#loading;
    if (!this.state.busy && this.#chat.lastMessage) await this.#run({ post: () => this.#chat.regenerate() });
  };

  /** Gets past the problem: a failed turn runs again, and otherwise the transcript is read again. */
  retry = (): Promise<void> => (this.state.problem?.kind === 'failed' ? this.regenerate() : this.load());

  /** Stops the turn on the server. The stream stays open, to show how a running write ends. */
  stop = async (): Promise<void> => {
    this.#stopping = this.state.busy;
    await this.#api.stop(this.#transport.thread).catch(this.report);
  };

  /** Shows a failed request as the conversation's problem. */
  report = (error: unknown): void => this.#set({ problem: problemOf(error) });

  #set(change: Partial<ConversationState>): void {
    const state = { ...this.state, thread: this.#transport.thread, ...change };
    state.question = state.busy ? undefined : question(state.messages);
    if (state.question?.type === 'form' && state.question.id === this.#typed?.id) {
      state.question.form = { ...state.question.form, values: this.#typed.values };
    }
    this.state = state;
    for (const listener of this.#listeners) listener();
  }

  #announce(part: { id?: string; data: Row }): void {
    if (!this.#isNewRow(part)) return;
    const { link } = part.data;
    this.#options.onRow?.(link && !this.#ours ? { ...part.data, link: { ...link, follow: false } } : part.data);
  }

  async #load(): Promise<void> {
    if (this.state.busy) return;
    try {
      this.#set({ problem: undefined });
      if (await this.#read()) void this.#run();
    } catch (error) {
      // Whoever uses this browser next must not read the chat.
      if (problemOf(error).kind === 'signedOut') this.#chat.messages = [];
      this.report(error);
    }
  }

  /** Takes the server's list, and tells whether a turn is running. */
  async #read(inspect?: (messages: Message[], running: boolean) => void): Promise<boolean> {
    const page = await this.#api.transcript(this.#transport.thread).catch((error: unknown) => {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      return this.#api.transcript(); // The thread was deleted elsewhere.
    });
    const { messages, running, outcome } = page;
    this.#transport.thread = page.thread;
    inspect?.(messages, running);
    if (messages.some((message) => message.id === this.#unsent?.id)) this.#unsent = undefined;
    for (const part of messages.flatMap((message) => message.parts)) {
      if (part.type !== 'data-action') continue;
      if (this.state.loaded) this.#announce(part);
      else this.#isNewRow(part);
    }

    const older = Math.max(0, this.#chat.messages.findIndex((message) => message.id === messages[0]?.id));
    this.#chat.messages = [...this.#chat.messages.slice(0, older), ...messages];
    this.#set({
      loaded: true,
      before: older ? this.state.before : page.before,
      outcome: outcome === 'stopped' ? outcome : undefined,
      problem: this.state.problem ?? (outcome === 'failed' && !running ? { kind: 'failed' } : undefined),
    });
    return running;
  }

  /** Sees a turn to its end, from a request of ours, or without one from the turn that is running. */
  async #run(first?: Attempt, previous = this.#chat.messages): Promise<void> {
    this.#set({ busy: true, problem: undefined, outcome: undefined });
    try {
      if (!first) await this.#follow();
      for (let attempt = first; attempt; attempt = await this.#runPageCall()) {
        await this.#attempt(attempt, attempt === first ? previous : this.#chat.messages);
      }
    } catch (error) {
      this.report(error);
    }
    const outcome = (this.#finish && outcomes[this.#finish]) ?? this.state.outcome;
    this.#ours = this.#stopping = false;
    this.#set({ busy: false, outcome });
    this.#options.onTurnEnd?.();
  }

  async #attempt({ post, took, verdict }: Attempt, previous: Message[]): Promise<void> {
    let taken: boolean | undefined;
    const decide = (value: boolean): void => {
      if (taken !== undefined) return;
      this.#ours = taken = value;
      verdict?.(value);
      if (!value) this.#chat.messages = previous;
      // A Stop that overtook this request found nothing to stop.
      else if (this.#stopping) void this.stop();
    };
    this.#transport.onAccept = () => decide(true);
    this.#finish = this.#pageCall = undefined;
    await post();
    const { error } = this.#chat;
    // New words settle the calls that waited, and only the transcript has their rows.
    if (this.#finish && took && question(previous)) await this.#read().catch(() => undefined);
    if (this.#finish || this.#pageCall) return;

    // A 5xx may be a proxy's or a timeout's, with the turn going on behind it.
    if (error instanceof Refusal && error.status < 500) decide(false);
    // The SDK throws a plain Error for the stream's own `error` part.
    if (error?.name === 'Error') this.#set({ problem: { kind: 'failed', message: error.message } });
    try {
      const running = await this.#readPatiently((messages, running) => {
        decide(took ? took(messages) : running || gist(messages) !== gist(previous));
      });
      if (!taken) this.report(error);
      if (running) await this.#follow();
    } catch (unread) {
      throw taken === false ? (error ?? unread) : unread;
    } finally {
      decide(false);
    }
  }

  async #follow(): Promise<void> {
    do {
      this.#finish = undefined;
      await this.#chat.resumeStream();
      if (this.#finish) return;
      await sleep(500);
    } while (await this.#readPatiently());
  }

  async #readPatiently(inspect?: (messages: Message[], running: boolean) => void): Promise<boolean> {
    for (const pause of backoff) {
      try {
        return await this.#read(inspect);
      } catch (error) {
        if (error instanceof Refusal && error.status < 500) throw error;
        await sleep(pause);
      }
    }
    return this.#read(inspect);
  }

  async #runPageCall(): Promise<Attempt | undefined> {
    const call = this.#pageCall;
    this.#pageCall = undefined;
    if (!call) return;
    const { toolName: tool, toolCallId } = call;
    const output = await this.#options.runPageAction?.(tool, call.input, toolCallId).catch(() => undefined);
    await this.#chat.addToolOutput(output ? { tool, toolCallId, output } : { tool, toolCallId, state: 'output-error', errorText: '' });
    if (readyToAnswer(this.#chat)) return { post: () => this.#chat.sendMessage() };
  }
}

/** What the last message shows: any request that the server takes changes it. */
function gist(messages: Message[]): string {
  const last = messages.at(-1);
  const shown = last && segments(last).map((segment) => (segment.type === 'view' ? segment.key : segment));
  return JSON.stringify([last?.id, shown]);
}

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
