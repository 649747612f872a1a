import { appendTo } from '../../process/files.ts';
import type { StepLogs } from '../../run/log-paths.ts';
import type { StepNode } from '../../run/node.ts';
import type { Operation } from '../../run/state.ts';
import { logsOf } from '../../run/step-context.ts';
import { maskText } from '../../values/secrets.ts';
import type { Step } from '../../workflow/step.ts';
import { sandboxOfCheck } from '../context/sandbox.ts';
import { Work } from '../context/work.ts';

/** So that a test which never ends cannot hold a run all night. */
const DEFAULT_TIMEOUT_SEC = 3600;
/** The ledger counts each launch of an operation once, by its rising number. So each check has a range of them. */
const LAUNCHES_PER_CHECK = 100;

export interface CheckSubject {
  /** The agent's step. */
  readonly node: StepNode;
  readonly tree?: string;
  /** The check's place in the step's list. */
  readonly index: number;
}

/**
 * The part of an operation that runs one check of an agent's step, which need not be the operation's own. Its launches
 * are named by the tree, so that a replay after a crash adopts no result for other files.
 */
export class CheckWork extends Work {
  private readonly view: StepNode;

  constructor(
    private readonly outer: Work,
    readonly subject: CheckSubject,
    /** How else the check differs from the agent's step. */
    overrides: Partial<Step> = {},
  ) {
    const { run, operation, signal, driver } = outer;
    const { step, pass } = subject.node;
    const sandbox = sandboxOfCheck(step, subject.index, run);
    // The agent's wait for a usage limit is not the check's to go on from.
    const node = { ...subject.node, step: { ...step, sandbox, ...overrides }, pass: { ...pass, outage: undefined } };
    const keepers = isRunAnew(operation) ? operation.keepers.slice(-1) : operation.keepers;
    super(run, { ...operation, kind: 'check', node, keepers, wasElsewhere: false }, signal, driver);
    this.view = node;
    this.launches = subject.index * LAUNCHES_PER_CHECK;
  }

  /** The agent's step as the check sees it, which is not a node of the run. */
  override get node(): StepNode {
    return this.view;
  }

  get timeoutSec(): number {
    return this.subject.node.step.timeoutSec || DEFAULT_TIMEOUT_SEC;
  }

  /** Makes way for the check, and heads its output. Both its streams go to the stderr log of the operation's step. */
  async begin(title: string): Promise<StepLogs> {
    const logs = logsOf(this.state, this.outer.node);
    if (!logs) throw new Error('a check has no logs');
    if (!this.isAdopted || !(await this.hasLaunched(this.launches + 1))) {
      // An earlier engine may have left a check of other files running.
      if (this.isAdopted) await this.outer.endLeftovers();
      const { files } = this.run.engine;
      files.makeDir(logs.dir);
      appendTo(files, logs.stderr, maskText(`--- ${title}\n`, this.run.journal.secrets));
    }
    return { ...logs, stdout: logs.stderr };
  }

  override noteInterruption(reason: string): void {
    this.outer.noteInterruption(reason);
  }

  protected override keyOf(launch: string): string {
    const { node, tree = 'files' } = this.subject;
    const { operation } = this.outer;
    const owner = isRunAnew(operation) ? `${operation.keepers.length}-` : '';
    return super.keyOf(`check-${owner}${node.pass.logs?.operation}-${tree}-${launch}`);
  }
}

/** No check is adopted from another machine, or by a landing, whose replay may have replaced the files under it. */
function isRunAnew({ kind, wasElsewhere }: Operation): boolean {
  return wasElsewhere || kind === 'attempt';
}
