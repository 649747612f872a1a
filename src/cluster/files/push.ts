import { randomUUID } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type Area, CHUNK_BYTES, type StoredFile } from '../../store/files.ts';
import { messageOf } from '../../values/failure.ts';
import type { SecretSearch } from '../../workspace/storage/secret-search.ts';
import { type Batcher, isPresent, storedBytes } from './batcher.ts';
import { HOLDS_SECRET, type Limits, overLimit, withheldText } from './limits.ts';
import {
  fingerprint,
  isCurrent,
  isShareable,
  metadataOf,
  NOTE_SUFFIX,
  type RunLocation,
  readAt,
  rootOf,
  statOf,
  walk,
} from './local-files.ts';

export interface PushOptions {
  readonly run: RunLocation;
  readonly limits: Limits;
  readonly secrets: SecretSearch;
  /** If set, no artifact or evidence is pushed, for this reason. */
  readonly withholdReason?: string;
  /** Called for each thing that is not pushed. */
  report(message: string, area?: Area): void;
}

/** Brings the store's copy of a run's files up to this machine's. One call at a time. */
export class Pusher {
  private readonly fingerprints = new Map<string, string>();

  constructor(
    readonly batcher: Batcher,
    private readonly options: PushOptions,
  ) {}

  /** Without `paths` it is the whole area. Only artifacts are ever removed from the store. */
  async push(area: Area, paths?: readonly string[]): Promise<void> {
    const { run, limits, secrets, report } = this.options;
    const root = rootOf(run, area);
    if (!root) return;
    const known = this.batcher.known[area];
    const present = new Set<string>();
    for await (const path of paths ?? walk(root, area)) {
      const noted = path.endsWith(NOTE_SUFFIX) ? path.slice(0, -NOTE_SUFFIX.length) : '';
      if (known.get(noted)?.kind === 'withheld') present.add(noted);
      if (known.has(noted) || (area === 'logs' && path === basename(run.places.logFile))) continue;
      if (area === 'artifacts' && !isPresent(known.get(path)) && this.batcher.artifacts >= limits.artifacts)
        report(withheldText('each further artifact', `the shared store takes ${limits.artifacts} of one run`), area);
      else if (
        !isShareable(area, path) ||
        path.includes('\ufffd') ||
        (area === 'artifacts' && secrets.finds(Buffer.from(path)))
      )
        report(withheldText(path.slice(0, 200), 'its name is too long, is not UTF-8 or holds a secret'), area);
      else if (await this.pushOne(area, root, path)) present.add(path);
      await this.batcher.sendIfFull();
    }
    for (const file of area === 'artifacts' ? known.values() : []) {
      if (file.kind === 'removed' || present.has(file.path)) continue;
      this.batcher.put({ ...file, kind: 'removed', version: '', problem: undefined });
      await this.batcher.sendIfFull();
    }
  }

  /** Returns whether the file exists. */
  private async pushOne(area: Area, root: string, path: string): Promise<boolean> {
    const source = join(root, path);
    const stats = statOf(source);
    if (!stats) return false;
    const before = this.batcher.known[area].get(path);
    const isRewritten =
      area === 'artifacts' &&
      stats.isFile() &&
      (this.fingerprints.get(path) ?? fingerprint(stats)) !== fingerprint(stats);
    if (area === 'artifacts') this.fingerprints.set(path, fingerprint(stats));
    if (before && ((isCurrent(stats, before) && !isRewritten) || (area === 'logs' && before.problem))) return true;

    const file: StoredFile = { area, path, kind: 'file', version: randomUUID(), ...metadataOf(stats) };
    if (stats.isDirectory()) this.batcher.put({ ...file, kind: 'directory', size: 0 });
    else if (!stats.isFile()) this.withhold(file, 'it is a link or a special file');
    // Copies are compared by size and time, so new content must get a new time.
    else if (area === 'artifacts' && before?.kind === 'file' && isCurrent(stats, before))
      await this.pushContent(source, stats, { ...file, modifiedAt: file.modifiedAt + 1 });
    else await this.pushContent(source, stats, file);
    return true;
  }

  private async pushContent(source: string, stats: Stats, file: StoredFile): Promise<void> {
    // Without O_NONBLOCK, a file that has just become a named pipe would never open.
    const handle = await open(source, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch((error) =>
      this.withhold(file, `it cannot be read (${error.code ?? messageOf(error)})`),
    );
    if (!handle) return;
    try {
      await (file.area === 'logs' ? this.appendLog(handle, file) : this.replace(handle, file));
      if (file.modifiedAt === metadataOf(stats).modifiedAt) return;
      await handle.utimes(stats.atime, new Date(file.modifiedAt));
      this.fingerprints.set(file.path, fingerprint(await handle.stat()));
    } finally {
      await handle.close();
    }
  }

  /** Readers see the old version until the whole of the new one is there. */
  private async replace(handle: FileHandle, file: StoredFile): Promise<void> {
    const { room, problem } = this.roomFor(file);
    const { secrets, withholdReason } = this.options;
    if (withholdReason || file.size > room) return this.withhold(file, withholdReason ?? problem);
    // A tree's objects were searched before they were packed.
    const isSearched = !(file.area === 'evidence' && /^(trees|snapshots)\//.test(file.path));
    let at = 0;
    while (at < file.size) {
      const window = await readAt(handle, at, Math.min(CHUNK_BYTES + secrets.margin, file.size - at));
      if (window.length === 0) break;
      if (isSearched && secrets.finds(window)) {
        this.batcher.drop(file.version);
        return this.withhold(file, HOLDS_SECRET);
      }
      const bytes = window.subarray(0, CHUNK_BYTES);
      this.batcher.add({ version: file.version, at, bytes });
      at += bytes.length;
      await this.batcher.sendIfFull();
    }
    this.batcher.put({ ...file, size: at });
  }

  private async appendLog(handle: FileHandle, log: StoredFile): Promise<void> {
    const before = this.batcher.known.logs.get(log.path);
    const continued = before?.kind === 'file' && before.size <= log.size ? before : undefined;
    const file = { ...log, version: continued?.version ?? log.version };
    const { room, problem } = this.roomFor(file);
    const { secrets, report } = this.options;
    const end = Math.min(file.size, room);
    let at = continued?.size ?? 0;
    const append = (bytes: Buffer, problem?: string): void => {
      if (bytes.length > 0) this.batcher.add({ version: file.version, at, bytes });
      at += bytes.length;
      this.batcher.put({ ...file, size: at, problem });
    };
    do {
      // A step's output is masked already, but a step can also write to its log file directly.
      const lead = Math.min(at, secrets.margin);
      const length = Math.max(0, Math.min(CHUNK_BYTES, end - at));
      const window = secrets.blanked(await readAt(handle, at - lead, lead + length + secrets.margin));
      append(window.subarray(lead, lead + length));
      await this.batcher.sendIfFull();
      if (window.length < lead + length) return;
    } while (at < end);
    if (file.size <= at) return;
    append(Buffer.from(`\n[reprise: ${withheldText('the rest of this log', problem)}]\n`), problem);
    report(withheldText(`the rest of log ${basename(file.path)}`, problem));
  }

  private roomFor({ area, path }: StoredFile): { room: number; problem: string } {
    const { limits } = this.options;
    const left = Math.max(0, limits.runBytes - this.batcher.bytes + storedBytes(this.batcher.known[area].get(path)));
    return {
      room: Math.min(left, limits.fileBytes),
      problem: overLimit(limits, left < limits.fileBytes ? 'run' : 'file'),
    };
  }

  private withhold(file: StoredFile, problem: string): undefined {
    this.batcher.put({ ...file, kind: 'withheld', problem });
    if (file.area !== 'evidence')
      this.options.report(withheldText(`${file.area.slice(0, -1)} ${file.path}`, problem), file.area);
  }
}
