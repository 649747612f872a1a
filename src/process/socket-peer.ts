import { readdir, readFile, readlink } from 'node:fs/promises';
import type { Socket } from 'node:net';

const IPV4_AS_IPV6 = /^0{16}FFFF0000/;

/** The other end of a TCP connection, on this machine. */
export interface PeerSocket {
  readonly inode: string;
  readonly user: number;
}

/** The processes of this user that hold the other end of a TCP connection. Only Linux says; elsewhere there are none. */
export async function peerProcesses(socket: Socket): Promise<number[]> {
  const peer = await peerSocket(socket);
  return typeof peer === 'string' ? [] : holdersOf(peer);
}

/** `gone`: the caller has closed or reset the connection. */
export async function peerSocket({ localPort, remotePort }: Socket): Promise<PeerSocket | 'elsewhere' | 'gone'> {
  const sockets = await tcpSockets();
  const portOf = (end: string): number => Number.parseInt(end.slice(-4), 16);
  const own = sockets.filter(({ near, far }) => portOf(near) === localPort && portOf(far) === remotePort);
  const peer = sockets.find(({ near, far }) => own.some((each) => each.near === far && each.far === near));
  if (own.length === 0 || peer?.inode === '0') return 'gone';
  return peer ?? 'elsewhere';
}

export async function holdersOf({ inode }: PeerSocket): Promise<number[]> {
  const holders: number[] = [];
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    if ((await openFiles(pid)).includes(`socket:[${inode}]`)) holders.push(Number(pid));
  }
  return holders;
}

/** Each end is `address:port` in hexadecimal. */
async function tcpSockets(): Promise<(PeerSocket & { near: string; far: string })[]> {
  const tables = ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => ''));
  const lines = (await Promise.all(tables)).flatMap((table) => table.split('\n').slice(1, -1));
  return lines.map((line) => {
    const fields = line.trim().split(/\s+/);
    const [near = '', far = ''] = fields.slice(1, 3).map((end) => end.replace(IPV4_AS_IPV6, ''));
    return { near, far, user: Number(fields[7]), inode: fields[9] ?? '0' };
  });
}

/** A process may end, or close a file, while it is being read. */
async function openFiles(pid: string): Promise<string[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
  return Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')));
}
