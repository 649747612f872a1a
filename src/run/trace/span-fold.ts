import type { Workflow } from '../../workflow/workflow.ts';
import { apply, fold } from '../apply.ts';
import type { Result, RunEvent } from '../events.ts';
import { openRound, type Pass, type Round, type StepNode } from '../node.ts';
import type { RunState } from '../state.ts';
import { isActive, isFinished } from '../status.ts';
import {
  type Beginning,
  type Ending,
  operationBeginning,
  operationEnding,
  roundBeginning,
  roundEnding,
  runBeginning,
  runEnding,
  stepBeginning,
  stepEnding,
} from './attributes.ts';
import { callSpans } from './call-spans.ts';
import { operationSpanId, parseTraceparent, spanIdOf } from './context.ts';
import type { OpenSpan, Span } from './span.ts';

interface OpenStep {
  readonly span: OpenSpan;
  readonly pass: Pass;
  round?: { readonly span: OpenSpan; readonly of: Round };
}

/** Derives a run's spans from its journal. They depend on nothing else, so any process can take over from another. */
export class SpanFold {
  readonly state: RunState;
  private readonly firstRunSpanId: string;
  private run?: OpenSpan;
  private queued?: OpenSpan;
  private readonly steps = new Map<StepNode, OpenStep>();
  private readonly operations = new Map<number, OpenSpan>();
  private ended: Span[] = [];
  private now: number;

  constructor(workflow: Workflow, created: RunEvent) {
    this.state = fold(workflow, [created]);
    this.now = created.at;
    const caller = parseTraceparent(this.state.origin.traceCarrier?.traceparent);
    this.run = this.open(runBeginning(this.state), caller?.spanId, 'run');
    this.firstRunSpanId = this.run.id;
  }

  /** Folds the next event, and returns the spans that it ends. */
  read(event: RunEvent): Span[] {
    const { state } = this;
    const { resets, operationCount } = state;
    const wasOver = isFinished(state.status);
    const operation = 'operation' in event ? state.operations.get(event.operation) : undefined;
    const named = 'node' in event && event.node !== undefined ? state.nodes.get(event.node) : undefined;
    apply(state, event);
    this.now = event.at;
    this.ended = [];

    const isOver = isFinished(state.status);
    if (!isOver) this.run ??= this.open(runBeginning(state), this.firstRunSpanId, 'run');
    if (operation) this.followOperation(operation.number, event);
    // Only a reset, or the run's end or retry, changes steps that the event does not name.
    const touched = isOver !== wasOver || state.resets !== resets ? [...this.steps.keys(), ...state.waiting] : [];
    for (const node of [operation?.node, named, ...touched]) if (node) this.followStep(node);
    if (state.operationCount > operationCount) this.openOperation(state.operationCount);
    this.followRun();
    // The events that a fork inherits happened in another run, and in that run's trace. So did the round that it reopens.
    return event.at < state.createdAt || event.type === 'workspace.forked' ? [] : this.ended;
  }

  private followRun(): void {
    const { status } = this.state;
    if (status === 'queued') {
      this.queued ??= this.open({ name: 'Queued', attributes: {} }, this.run?.id, 'queued');
    } else if (this.queued) {
      this.close(this.queued, { attributes: {} });
      this.queued = undefined;
    }
    if (this.run && isFinished(status)) {
      this.close(this.run, runEnding(this.state));
      this.run = undefined;
    }
  }

  /** Opens and closes the spans of the node and of its round, so that they match its state. */
  private followStep(node: StepNode): void {
    const { status, nodes } = this.state;
    const isAtWork = node.pass.startedAt !== undefined && (isActive(node.status) || node.status === 'waiting');
    const pass = isAtWork && !isFinished(status) && nodes.get(node.id) === node ? node.pass : undefined;
    const round = pass && openRound(node);
    const before = this.steps.get(node);
    if (before?.round && before.round.of !== round) {
      this.close(before.round.span, roundEnding(before.round.of));
      before.round = undefined;
    }
    if (before && before.pass !== pass) {
      this.close(before.span, stepEnding(node, before.pass));
      this.steps.delete(node);
    }
    if (!pass) return;
    const parentId = this.parentOf(node.graph.item?.loop.owner);
    const step: OpenStep = this.steps.get(node) ?? {
      pass,
      span: this.open(stepBeginning(node), parentId, 'step', node.id),
    };
    if (round)
      step.round ??= { of: round, span: this.open(roundBeginning(node, round), step.span.id, 'round', node.id) };
    this.steps.set(node, step);
  }

  private openOperation(number: number): void {
    const operation = this.state.operations.get(number);
    const beginning = operation && operationBeginning(operation);
    if (!beginning) return;
    const id = operationSpanId(this.state.origin.key, number);
    this.operations.set(number, { ...this.open(beginning, this.parentOf(operation.node)), id });
  }

  private followOperation(number: number, event: RunEvent): void {
    const span = this.operations.get(number);
    if (!span) return;
    if (event.type === 'usage.recorded') this.ended.push(...callSpans(event, this.idOf('call'), span));
    if (this.state.operations.has(number)) return;
    this.close(span, operationEnding(event as Result));
    this.operations.delete(number);
  }

  private parentOf(node: StepNode | undefined): string | undefined {
    return ((node && this.steps.get(node)?.span) ?? this.run)?.id;
  }

  private idOf(...path: readonly string[]): string {
    return spanIdOf(this.state.origin.key, this.state.position, ...path);
  }

  private open(beginning: Beginning, parentId: string | undefined, ...path: readonly string[]): OpenSpan {
    return { ...beginning, id: this.idOf(...path), parentId, start: Math.max(this.now, this.state.createdAt) };
  }

  private close(span: OpenSpan, { attributes, errorType }: Ending): void {
    // The clocks of two machines may disagree.
    const end = Math.max(this.now, span.start);
    this.ended.push({ ...span, end, attributes: { ...span.attributes, ...attributes }, errorType });
  }
}
