const parentOf = (path) => path.slice(0, path.lastIndexOf('/'));

/** A machine's `Files`, in memory. */
export class MemoryFiles {
  texts = new Map();
  dirs = new Set(['']);

  exists(path) {
    return this.dirs.has(path) || this.texts.has(path);
  }

  size(path) {
    return Buffer.byteLength(this.texts.get(path) ?? '');
  }

  read(path, range) {
    return this.texts.has(path) ? Buffer.from(this.texts.get(path)).subarray(range?.start, range?.end) : undefined;
  }

  list(dir) {
    const paths = [...this.dirs, ...this.texts.keys()].filter((path) => parentOf(path) === dir);
    return paths.map((path) => path.slice(dir.length + 1));
  }

  makeDir(dir) {
    for (let each = dir; !this.dirs.has(each); each = parentOf(each)) this.dirs.add(each);
  }

  replace(path, text) {
    this.makeDir(parentOf(path));
    this.texts.set(path, text);
  }

  append(path) {
    if (!this.dirs.has(parentOf(path))) throw new Error(`the directory of ${path} is missing`);
    const { texts } = this;
    const before = texts.get(path) ?? '';
    texts.set(path, before);
    return {
      write: (data) => texts.has(path) && texts.set(path, texts.get(path) + data),
      takeBack: () => texts.set(path, before),
      close() {},
    };
  }

  remove(file) {
    this.texts.delete(file);
  }

  async removeTree(root) {
    for (const paths of [this.dirs, this.texts])
      for (const path of paths.keys()) if (`${path}/`.startsWith(`${root}/`)) paths.delete(path);
  }
}
