/** The table of leases that a shared store has, on simulated time. */
export class LeaseTable {
  rows = new Map();

  constructor(loop) {
    this.loop = loop;
  }

  /** The store's `Processes`, for a process that can see for itself when a neighbour on its machine has died. */
  seenFrom(machine) {
    const { rows, loop } = this;
    const holds = (row) => row?.until > loop.elapsed;
    const isThere = (row) => holds(row) && (row.home !== machine.home || machine.isAlive(row.id));
    return {
      living: async (ids) => ids.filter((id) => isThere(rows.get(id))),
      leases: {
        home: machine.home,
        take: async (record, ms) => void rows.set(record.id, { ...record, until: loop.elapsed + ms }),
        async renew(id, ms) {
          if (!holds(rows.get(id))) return false;
          rows.get(id).until = loop.elapsed + ms;
          return true;
        },
        end: async (id) => void rows.delete(id),
        list: async () => [...rows.values()].filter(isThere),
      },
    };
  }
}
