import type {
  AgentCapabilities,
  AnyMessage,
  ClientContext,
  NewSessionRequest,
  RequestPermissionRequest,
  RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import { messageOf } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import type { InboxMessage } from '../inbox.ts';
import type { AcpPlan, AgentLine, Dialogue } from './dialogue.ts';

const HANDSHAKE_SEC = 120;

/**
 * An Agent Client Protocol client for one session. A message cancels the running turn and is the prompt of the next.
 * `readers/acp.ts` reads what the agent sends, and the notes that this adds on its own side.
 */
export class AcpDialogue implements Dialogue {
  private incoming?: ReadableStreamDefaultController<AnyMessage>;
  private cancelTurn?: () => Promise<void>;
  /** The messages for which the running turn has been cancelled. */
  private next: readonly InboxMessage[] = [];
  private readonly handshake = setTimeout(
    () => this.fail(`it did not answer within ${HANDSHAKE_SEC}s; check that it is started in its ACP mode`),
    HANDSHAKE_SEC * 1000,
  );

  constructor(
    private readonly plan: AcpPlan,
    private readonly line: AgentLine,
  ) {
    line.note({ note: 'connected' });
    this.connect().then(
      () => line.hangUp(),
      (error) => this.fail(messageOf(error)),
    );
  }

  hear(event: JsonObject): void {
    if (event.jsonrpc === '2.0') this.incoming?.enqueue(event as unknown as AnyMessage);
  }

  /** Messages that come after the last turn are left for the engine, which resumes the session. */
  offer(messages: readonly InboxMessage[]): boolean {
    if (!this.cancelTurn) return true;
    if (this.next.length === 0) this.cancelTurn().catch(() => {});
    this.next = messages;
    return true;
  }

  end(): void {
    clearTimeout(this.handshake);
    this.line.hangUp();
  }

  private async connect(): Promise<void> {
    const { client, PROTOCOL_VERSION } = await import('@agentclientprotocol/sdk');
    const readable = new ReadableStream<AnyMessage>({
      start: (controller): void => {
        this.incoming = controller;
      },
      cancel: (): void => {
        this.incoming = undefined;
      },
    });
    const writable = new WritableStream<AnyMessage>({
      write: (message): void => this.line.send(message as unknown as JsonObject),
    });
    await client({ name: 'reprise' })
      .onRequest('session/request_permission', ({ params }) => this.answer(params))
      .connectWith({ readable, writable }, async (agent) => {
        const hello = await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
        clearTimeout(this.handshake);
        if (hello.protocolVersion !== PROTOCOL_VERSION)
          throw new Error(`it speaks version ${hello.protocolVersion} of ACP, and Reprise ${PROTOCOL_VERSION}`);
        await this.takeTurns(agent, await this.openSession(agent, hello.agentCapabilities));
      });
  }

  private async openSession(agent: ClientContext, can: AgentCapabilities | undefined): Promise<string> {
    const { conversation: sessionId } = this.plan;
    const place: NewSessionRequest = { cwd: this.line.cwd, mcpServers: [] };
    if (sessionId === undefined) return (await agent.request('session/new', place)).sessionId;
    if (can?.sessionCapabilities?.resume) await agent.request('session/resume', { ...place, sessionId });
    else if (can?.loadSession) await agent.request('session/load', { ...place, sessionId });
    else throw new Error('it can neither resume nor load a session');
    return sessionId;
  }

  private async takeTurns(agent: ClientContext, sessionId: string): Promise<void> {
    for (let text = this.line.prompt; text !== ''; ) {
      this.line.note({ note: 'prompted', sessionId });
      this.cancelTurn = (): Promise<void> => agent.notify('session/cancel', { sessionId });
      try {
        await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
      } catch (error) {
        // Some agents end a cancelled turn with an error.
        if (this.next.length === 0) throw error;
      } finally {
        this.cancelTurn = undefined;
      }
      for (const { id } of this.next) this.line.taken(id);
      text = followUpPrompt(this.next, this.line.prompt);
      this.next = [];
    }
  }

  /** Options are chosen by their kind, since their ids differ by agent. None is ever allowed for good. */
  private answer({ options, toolCall }: RequestPermissionRequest): RequestPermissionResponse {
    if (this.next.length > 0) return { outcome: { outcome: 'cancelled' } };
    const kinds = [...(this.plan.allowsTools ? ['allow_once'] : []), 'reject_once', 'reject_always'];
    const [option] = kinds.flatMap((kind) => options.filter((each) => each.kind === kind));
    if (option?.kind !== 'allow_once') this.line.note({ note: 'denied', call: toolCall.title ?? toolCall.toolCallId });
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  private fail(reason: string): void {
    this.line.note({ note: 'failed', reason });
    this.end();
  }
}

function followUpPrompt(messages: readonly InboxMessage[], task: string): string {
  if (messages.length === 0) return '';
  return [`Your turn was interrupted. Carry on with this task:\n\n${task}`, ...messages.map(({ text }) => text)].join(
    '\n\n',
  );
}
