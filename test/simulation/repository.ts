const CONFLICT = '<<<<<<<';
const PATHS = ['a', 'b', 'c', 'd'];

export const pathsChanged = (from, to) =>
  Object.keys({ ...from, ...to })
    .filter((path) => from[path] !== to[path])
    .sort();

/** The user's repository, with one branch, and the directories of workspaces. A tree is an object of texts by path. */
export class Repository {
  trees = new Map();
  commits = new Map();
  /** The trees that another machine could get. */
  stored = new Set();
  /** By machine and path: `{ files, note, holder }`. */
  directories = new Map();
  /** The commits by which the run has moved the branch. */
  landed = [];
  /** The trees that checks have run on. */
  checked = new Set();
  serial = 0;

  constructor(world, random) {
    Object.assign(this, { world, random, hasHook: random.chance(0.3) });
    this.tip = this.commit(undefined, this.treeWith({ a: 'start', b: 'start' }));
  }

  treeWith(files) {
    const id = `tree{${pathsChanged({}, files).map((path) => `${path}=${files[path]}`)}}`;
    this.trees.set(id, JSON.parse(JSON.stringify(files)));
    return id;
  }

  filesOf(id) {
    return { ...this.trees.get(this.commits.get(id)?.tree ?? id) };
  }

  commit(parent, tree) {
    const id = `commit${++this.serial}`;
    this.commits.set(id, { parent, tree });
    this.stored.add(tree);
    return id;
  }

  isAncestor(commit, of) {
    return of !== undefined && (commit === of || this.isAncestor(commit, this.commits.get(of).parent));
  }

  directory(machine, path) {
    const key = `${machine.name}:${path}`;
    if (!this.directories.has(key)) this.directories.set(key, {});
    return this.directories.get(key);
  }

  /** A three-way merge of whole files. */
  merge(base, ours, theirs) {
    const files = { ...theirs };
    const conflicts = [];
    for (const path of pathsChanged(base, ours)) {
      const isConflict = theirs[path] !== base[path] && theirs[path] !== ours[path];
      files[path] = isConflict ? CONFLICT : ours[path];
      if (isConflict) conflicts.push(path);
    }
    return { tree: this.treeWith(files), conflicts };
  }

  marked(files) {
    return Object.keys(files).filter((path) => files[path] === CONFLICT);
  }

  edit(files, author, paths = PATHS) {
    files[this.random.pick(paths)] = this.random.maybe(0.9, `${author}${++this.serial}`);
    return files;
  }

  /** A colleague commits, mostly to files that no agent touches. */
  moveBranch() {
    const files = this.edit(this.filesOf(this.tip), 'colleague', this.random.chance(0.4) ? PATHS : ['x', 'y']);
    this.tip = this.commit(this.tip, this.treeWith(files));
    this.world.note(`a colleague makes ${this.tip}`);
  }

  /** A person edits a directory, or deletes it. */
  meddle() {
    const directory = this.random.pick([...this.directories.values()].filter(({ note, holder }) => note && !holder));
    if (!directory) return;
    if (this.random.chance(0.3)) directory.note = undefined;
    else this.edit(directory.files, 'hand');
    this.world.counts.handEdits += 1;
  }

  /** Does what a command does as it starts. Returns what it does as it ends, which may decide whether it succeeds. */
  start(machine, { key, cwd, commands, events }) {
    const { files } = this.directory(machine, cwd);
    if (key.includes('.land-')) {
      const [commit] = commands[0].args;
      const isEarly = this.random.chance(0.5);
      const hasMoved = isEarly && this.fastForward(commit);
      return () => (isEarly ? hasMoved : this.fastForward(commit));
    }
    if (key.includes('.setup-')) return () => true;
    if (key.includes('.hook-')) files.formatted = files.a;
    else if (key.includes('.check-')) this.checked.add(this.treeWith(files));
    else if (events) this.edit(files, 'agent');
    else if (files && this.random.chance(0.3)) this.edit(files, 'step');
    if (!events && this.random.chance(0.2)) this.moveBranch();
    return () => {
      for (const path of events ? this.marked(files) : []) files[path] = `resolved${++this.serial}`;
    };
  }

  fastForward(commit) {
    const { parent, tree } = this.commits.get(commit);
    if (parent !== this.tip) return false;
    this.landed.push(commit);
    this.tip = commit;
    this.world.note(`${commit} lands ${tree}`);
    // Only after a revert could the same change land a second time.
    if (this.random.chance(0.5)) this.tip = this.commit(commit, this.commits.get(parent).tree);
    return true;
  }
}
