export type CFunction = (...args: unknown[]) => number;

/** Takes the C declaration of a function that returns an `int`, less that word. Throws if the library has no such function. */
export type Bind = (signature: string) => CFunction;

/** Linux's C library. Throws on any other system, and where the addon is missing. */
export function openLibc(): Bind {
  // The addon alone: the `koffi` package around it takes longer to load than all the rest of a keeper.
  const koffi = require(`@koromix/koffi-linux-${process.arch}`) as Pick<typeof import('koffi'), 'load'>;
  const libc = koffi.load(null);
  return (signature): CFunction => libc.func(`int ${signature}`) as CFunction;
}
