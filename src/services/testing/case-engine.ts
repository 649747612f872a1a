import { join } from 'node:path';
import type { Clock } from '../../process/clock.ts';
import type { Files } from '../../process/files.ts';
import { KeeperLauncher } from '../../process/keeper-launcher.ts';
import type { LaunchResult } from '../../process/launch.ts';
import type { Launcher, RunLaunches } from '../../process/launcher.ts';
import { thisSystem } from '../../process/operating-system.ts';
import { failedLaunch } from '../../process/protocol.ts';
import { type KeeperProcess, spawnKeeper } from '../../process/spawn-keeper.ts';
import type { Engine, PrivateCheckouts } from '../../runtime/context/engine.ts';
import type { Host, Observer, Program } from '../../runtime/host/host.ts';
import { openMemoryStore } from '../../store/memory.ts';
import type { Plan } from '../../testing/plan.ts';
import type { Scalars } from '../../testing/test-file.ts';
import type { Variables } from '../../values/scope.ts';
import { openEngine } from '../engine/open-engine.ts';
import type { CaseScript } from './case-script.ts';
import { throwawayCheckouts, throwawayWorkspaces } from './throwaway-git.ts';
import { ThrowawayTrees } from './throwaway-trees.ts';

interface CaseParts {
  readonly plan: Plan;
  readonly dir: string;
  readonly filesDir: string;
  readonly script: CaseScript;
  readonly clock: Clock;
  readonly files: Files;
  readonly observer: Observer;
}

/** The real engine, with a store in memory, its files in the case's directory, and no way to the world but the script. */
export async function openCaseEngine(host: Host, program: Program, parts: CaseParts): Promise<Engine> {
  const { plan, dir, filesDir, script, clock, files, observer } = parts;
  const own = caseHost(host, plan, dir);
  const trees = new ThrowawayTrees();
  const [checkouts, workspaces] = [throwawayCheckouts(trees, filesDir), throwawayWorkspaces(trees)];
  const engine = await openEngine(own, { ...program, bootingKeeper: undefined }, observer, {
    script,
    system: { ...thisSystem, clock, files },
    store: await openMemoryStore(own.settings.paths),
    launcher: plan.hasRealSteps ? realLauncher(script, dir, program) : refusingLauncher(script, dir),
    workspace: async (): ReturnType<Engine['workspace']> => checkouts,
    privateCheckouts: async (): Promise<PrivateCheckouts> => workspaces,
    // A script gives the replies, so these models are never asked.
    openModels: async (): ReturnType<Engine['openModels']> => ({
      complete: () => Promise.reject(script.refuse('a model would be asked')),
    }),
    // The case resumes its own run, and the runs that it queues never start.
    startCarryOn: async (): Promise<void> => {},
  });
  // A closed notifier delivers nothing.
  await engine.notifier.close();
  return engine;
}

function caseHost(host: Host, { secrets, env }: Plan, dir: string): Host {
  const paths = {
    ...host.settings.paths,
    data: join(dir, 'data'),
    logs: join(dir, 'logs'),
    artifacts: join(dir, 'artifacts'),
  };
  // A real step that calls `reprise` finds the case's directory as its home.
  const locator = { DAGU_HOME: dir, REPRISE_HOME: dir };
  const shared = { databaseUrl: undefined, databaseUrlFile: undefined, isDistributed: false, notifications: undefined };
  return {
    ...host,
    settings: { ...host.settings, ...shared, paths, locator },
    test: { secrets: asTexts(secrets), env: asTexts(env) },
  };
}

export function asTexts(values: Scalars): Variables {
  return new Map(Object.entries(values).map(([name, value]) => [name, String(value)]));
}

function refusingLauncher(script: CaseScript, dir: string): Launcher {
  const refuse = async (): Promise<LaunchResult> => refusal(script);
  const none: RunLaunches = {
    find: async (): Promise<undefined> => undefined,
    unfinished: async (): Promise<never[]> => [],
    adopt: refuse,
    leave(): void {},
    forget(): void {},
  };
  return {
    keeperId: (): string => 'test',
    privatePath: (name): string => join(dir, name),
    launch: refuse,
    openRun: (): RunLaunches => none,
    async close(): Promise<void> {},
  };
}

/** No later engine adopts a case's commands, so closing waits for them, and nothing then writes to its directory. */
function realLauncher(script: CaseScript, dir: string, program: Program): Launcher {
  const spawn = (): KeeperProcess => spawnKeeper(program.keeper);
  const launcher = new KeeperLauncher(thisSystem, { dir: join(dir, 'keepers'), spawn });
  const launches: Promise<LaunchResult>[] = [];
  return {
    keeperId: (): string => launcher.keeperId(),
    privatePath: (name): string => launcher.privatePath(name),
    async launch(order, stop): Promise<LaunchResult> {
      // A step's launches pass `admitLaunch`. A param's `eval` comes before its run, and so belongs to no step.
      if (!order.run) return refusal(script);
      const launch = launcher.launch(order, stop);
      launches.push(launch);
      return launch;
    },
    openRun: (run): RunLaunches => Object.assign(launcher.openRun(run), { leave(): void {} }),
    async close(): Promise<void> {
      await Promise.allSettled(launches);
      await launcher.close(false);
    },
  };
}

function refusal(script: CaseScript): LaunchResult {
  const reason =
    "a child's param has an eval that runs a command; pass that param, or mock the step that calls the child";
  return failedLaunch('not-started', script.refuse(reason).message);
}
