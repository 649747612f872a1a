import { readdir, readFile, readlink } from 'node:fs/promises';
import type { Socket } from 'node:net';

const IPV4_AS_IPV6 = /^0{16}FFFF0000/;

/** The processes of this user that hold the other end of a TCP connection. Only Linux says; elsewhere there are none. */
export async function peerProcesses({ localPort, remotePort }: Socket): Promise<number[]> {
  const sockets = await tcpSockets();
  const portOf = (end: string): number => Number.parseInt(end.slice(-4), 16);
  const own = sockets.filter(({ near, far }) => portOf(near) === localPort && portOf(far) === remotePort);
  const peer = sockets.find(({ near, far }) => own.some((each) => each.near === far && each.far === near));
  if (!peer) return [];

  const holders: number[] = [];
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    if ((await openFiles(pid)).includes(`socket:[${peer.inode}]`)) holders.push(Number(pid));
  }
  return holders;
}

/** Each end is `address:port` in hexadecimal. */
async function tcpSockets(): Promise<{ near: string; far: string; inode?: string }[]> {
  const tables = ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => ''));
  const lines = (await Promise.all(tables)).flatMap((table) => table.split('\n').slice(1, -1));
  return lines.map((line) => {
    const fields = line.trim().split(/\s+/);
    const [near = '', far = ''] = fields.slice(1, 3).map((end) => end.replace(IPV4_AS_IPV6, ''));
    return { near, far, inode: fields[9] };
  });
}

/** A process may end, or close a file, while it is being read. */
async function openFiles(pid: string): Promise<string[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
  return Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')));
}
