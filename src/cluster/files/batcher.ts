import { AREAS, type Area, CHUNK_BYTES, type Chunk, type FileStore, type StoredFile } from '../../store/files.ts';

const MAX_ROWS = 500;

/** Groups the writes to one run's files into transactions of bounded size, and tracks what the store holds. */
export class Batcher {
  /** The size of the run's files in the store. */
  bytes = 0;
  artifacts = 0;
  readonly known: Record<Area, Map<string, StoredFile>> = {
    logs: new Map(),
    artifacts: new Map(),
    evidence: new Map(),
  };
  private chunks: Chunk[] = [];
  private files = new Map<string, StoredFile>();
  private dropped: string[] = [];
  private pendingBytes = 0;

  constructor(
    private readonly store: FileStore,
    private readonly owner: { readonly key: string; readonly epoch: number; readonly holder: string },
  ) {}

  async load(): Promise<void> {
    for (const area of AREAS) {
      for (const file of await this.store.list(this.owner.key, area)) this.note(file);
    }
  }

  add(chunk: Chunk): void {
    this.chunks.push(chunk);
    this.pendingBytes += chunk.bytes.length;
  }

  /** The version that it replaces is dropped in the same transaction. */
  put(file: StoredFile): void {
    const before = this.known[file.area].get(file.path);
    if (before?.kind === 'file' && before.version !== file.version) this.drop(before.version);
    this.files.set(`${file.area}/${file.path}`, file);
    this.note(file);
  }

  drop(version: string): void {
    this.dropped.push(version);
  }

  async sendIfFull(): Promise<void> {
    if (this.pendingBytes >= CHUNK_BYTES || this.files.size >= MAX_ROWS) await this.send();
  }

  async sendIfAny(): Promise<void> {
    if (this.chunks.length + this.files.size + this.dropped.length > 0) await this.send();
  }

  /** After a failure this batcher knows more than the store does, and must not be used again. */
  async send(): Promise<void> {
    const { key, epoch, holder } = this.owner;
    await this.store.write(key, epoch, {
      holder,
      chunks: this.chunks,
      files: [...this.files.values()],
      dropped: this.dropped,
    });
    [this.chunks, this.files, this.dropped, this.pendingBytes] = [[], new Map(), [], 0];
  }

  private note(file: StoredFile): void {
    const before = this.known[file.area].get(file.path);
    this.bytes += storedBytes(file) - storedBytes(before);
    if (file.area === 'artifacts') this.artifacts += Number(isPresent(file)) - Number(isPresent(before));
    this.known[file.area].set(file.path, file);
  }
}

export function isPresent(file: StoredFile | undefined): boolean {
  return file !== undefined && file.kind !== 'removed';
}

export function storedBytes(file: StoredFile | undefined): number {
  return file?.kind === 'file' ? file.size : 0;
}
