import { type Shape, textList } from './shape.ts';

export function sandboxShape(about: string): Shape {
  return {
    kinds: ['boolean', 'object'],
    about,
    wrongKind: 'sandbox must be true, false, or a map with write, read or network',
    keys: {
      write: textList('More paths that it may write.'),
      read: textList('Paths to take off the hidden list.'),
      network: textList("The hosts that it may reach, besides the agent's own service. By default, all."),
    },
  };
}
