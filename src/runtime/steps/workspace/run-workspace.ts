import { join } from 'node:path';
import type { StepNode } from '../../../run/node.ts';
import { nodeOf } from '../../../run/state.ts';
import type { Revision, Workspace, WorkspaceFact } from '../../../run/workspace.ts';
import { workspaceOf } from '../../../run/workspace.ts';
import { Failure } from '../../../values/failure.ts';
import type { Variables } from '../../../values/scope.ts';
import type { Reading, WorkspaceDirectory } from '../../../workspace/private/directory.ts';
import { madeWorkspaces } from '../../../workspace/private/layout.ts';
import type { RunRefs } from '../../../workspace/private/run-refs.ts';
import type { Engine } from '../../context/engine.ts';
import type { OwnedRun } from '../../context/owned-run.ts';
import type { Work } from '../../context/work.ts';
import { evidenceSecrets } from '../evidence-secrets.ts';
import { asSeenBy, homeOfCopy } from './copies.ts';
import { type WorkspaceOwner, workspaceOwner } from './owner.ts';
import { runSetup, SETUP_LAUNCH } from './setup.ts';

/** More are not worth listing one by one. */
const MAX_HAND_EDITS = 200;

/** A run's workspace, as one operation of that run or of a descendant uses it. */
export class RunWorkspace {
  /** Why `setup` failed on the work that this operation last put in place. */
  setupFailure?: string;

  private constructor(
    private readonly work: Work,
    private readonly owner: WorkspaceOwner,
    readonly directory: WorkspaceDirectory,
    private readonly signal: AbortSignal,
  ) {}

  /** Undefined if the operation's run works in none. */
  static async of(work: Work, signal = work.signal, owner = workspaceOwner(work)): Promise<RunWorkspace | undefined> {
    const { workspace: origin, origin: run } = owner?.run.journal.state ?? {};
    if (!owner || !origin || !run) return undefined;
    const { WorkspaceDirectory } = await work.run.engine.privateCheckouts();
    const { candidate, journal } = owner.run;
    const dataDir = candidate ? homeOfCopy(journal.state, nodeOf(journal.state, candidate)) : run.places.dataDir;
    return new RunWorkspace(work, owner, new WorkspaceDirectory({ ...run.places, dataDir, origin, signal }), signal);
  }

  /** The copy that a candidate of `best_of` has. */
  static ofCandidate(work: Work, candidate: StepNode): Promise<RunWorkspace | undefined> {
    return RunWorkspace.of(work, work.signal, { run: asSeenBy(work.run, candidate), driver: work.driver });
  }

  /** As the journal has it now. */
  get facts(): Workspace {
    const { candidate, journal } = this.owner.run;
    const workspace = workspaceOf(journal.state);
    const snapshot = candidate && nodeOf(journal.state, candidate).copy;
    return snapshot ? { ...workspace, snapshot } : workspace;
  }

  refs(): Promise<RunRefs> {
    return openRefs({ ...this.owner.run, variables: this.owner.run.environment.host }, this.facts.repo, this.signal);
  }

  record(fact: WorkspaceFact): Promise<void> {
    const { driver } = this.owner;
    return driver.unlessOver(() => driver.record([fact]));
  }

  /** Makes the directory hold the journal's snapshot, unless it does. */
  async prepare(): Promise<void> {
    const { directory, work, owner } = this;
    if (await directory.isReady(this.facts.snapshot)) {
      if (work.isAdopted) this.setupFailure = await directory.setupFailure(this.facts.snapshot);
      return;
    }
    // An earlier engine's set-up would go on writing to the same path.
    await work.endLeftovers(SETUP_LAUNCH);
    const { engine, journal } = owner.run;
    if (engine.cluster) engine.files.replace(sweepMark(engine, journal.key), '');
    await directory.exclusively(async () => {
      // A process that has lost the run must not put an old snapshot back.
      const refs = await owner.driver.unlessOver(() => this.refs());
      const { snapshot } = this.facts;
      await (await work.run.engine.privateCheckouts()).obtainBase(refs, this.facts, snapshot.base);
      this.setupFailure = undefined;
      const setUpBase = async (name: string): Promise<void> => {
        const failure = await runSetup(work, owner.run, 'base', name);
        if (failure) throw new Failure(failure);
      };
      // The work may have broken it, and the agent needs the directory to mend that.
      const setUpWork = async (name: string): Promise<string | undefined> => {
        this.setupFailure = await runSetup(work, owner.run, 'work', name);
        if (this.setupFailure) work.run.log.notice(this.setupFailure);
        return this.setupFailure;
      };
      await directory.bringTo(snapshot, {
        repo: refs.repo,
        ...(owner.run.journal.state.workflow.workspace?.setup && { setUpBase, setUpWork }),
        warn: (message): void => work.run.log.notice(message),
      });
    });
  }

  /** Takes a snapshot. Undefined if the directory is gone, or the journal has asked for other files. */
  async save(by: 'step' | 'person' = 'step'): Promise<Reading | undefined> {
    const { directory, work } = this;
    return directory.exclusively(async () => {
      const { snapshot } = this.facts;
      if (!(await directory.holds(snapshot))) return undefined;
      const reading = await directory.read(snapshot, declaredSecrets(work));
      const { tree } = reading;
      if (tree === snapshot.tree) return reading;
      await this.store(snapshot.tree, tree);
      const handEdits = by === 'person' ? handEditsIn(reading) : undefined;
      const after = snapshot.version;
      const { candidate } = this.owner.run;
      await this.record({ type: 'workspace.saved', tree, directory: reading.directory, after, handEdits, candidate });
      return reading;
    });
  }

  /** Keeps a tree for good, before the journal names it. If a shared store cannot take it, the run stays on this machine. */
  async store(from: string, tree: string): Promise<void> {
    const { run, driver } = this.owner;
    // Also on SQLite, since `migrate` may move the run to a shared store.
    const isShareable = await this.directory.store(from, tree, evidenceSecrets(this.work.run));
    const filesystem = run.engine.cluster?.site.filesystem;
    if (!filesystem || (isShareable && (await run.files?.storeSnapshots(driver, this.signal)))) return;
    run.log.notice(
      'a snapshot holds a credential or is too large for the shared store, so the run stays on this machine',
    );
    await driver.unlessOver(() => driver.record([{ type: 'run.bound', filesystem }]));
  }

  /** The files as they are now, snapshotted. */
  async current(by?: 'step' | 'person'): Promise<Reading & Revision> {
    await this.prepare();
    const reading = await this.save(by);
    if (!reading) throw new Failure(`the workspace ${this.directory.layout.checkout} was removed while in use`);
    return { ...reading, base: this.facts.snapshot.base };
  }

  /** Puts other files in the directory. The tree must be stored already. */
  async replace({ base, tree }: Revision): Promise<void> {
    const { snapshot } = this.facts;
    if (snapshot.base !== base || snapshot.tree !== tree) await this.record({ type: 'workspace.replaced', base, tree });
    await this.prepare();
  }
}

export function handEditsIn({ changes }: Reading): string[] {
  return changes.slice(0, MAX_HAND_EDITS).map(({ path }) => path);
}

/** While this file exists, the run's directory here is swept away once the run has ended. */
export function sweepMark({ host }: Engine, key: string): string {
  return join(madeWorkspaces(host.settings.paths.data), key);
}

export async function openRefs(
  { engine, journal, variables }: Pick<OwnedRun, 'engine' | 'journal'> & { readonly variables: Variables },
  location: string,
  signal: AbortSignal,
): Promise<RunRefs> {
  const access = { dataDir: engine.host.settings.paths.data, variables, signal };
  const repo = await (await engine.privateCheckouts()).openRepository(location, access);
  return { repo, key: journal.key, dataDir: journal.state.origin.places.dataDir };
}

/** A dotenv file's credentials are only guessed at, so they are masked in a review but keep no file from landing. */
function declaredSecrets({ run }: Work): Map<string, string> {
  const declared = new Set(run.environment.declaredSecrets.values());
  const guessed = new Set([...run.environment.secrets.values()].filter((value) => !declared.has(value)));
  return new Map([...evidenceSecrets(run)].filter(([, value]) => !guessed.has(value)));
}
