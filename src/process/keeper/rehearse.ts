import { type KeeperContext, KeptLaunch } from './kept-launch.ts';

/** Code is slowest the first time that it runs. This has that time pass before there is a step to wait for it. */
export async function rehearse(keeper: KeeperContext): Promise<void> {
  const nowhere = { log: '/dev/null', copies: [] };
  const launch = { commands: [{ program: '/bin/sh', args: ['-c', ''] }], cwd: '/', env: {} };
  const order = { key: '', keepersDir: '', mark: '<rehearsal>', secrets: [], stdout: nowhere, stderr: nowhere };
  await new KeptLaunch({ ...launch, ...order }, keeper).run();
}
