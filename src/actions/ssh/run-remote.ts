import { randomUUID } from 'node:crypto';
import type { LaunchResult, Remote } from '../../process/launch.ts';
import type { Attempt } from '../action.ts';
import { throwIfFailed } from '../command/messages.ts';
import type { RunInputs } from './actions.ts';
import { CONNECTION_FAILED, SshClient } from './client.ts';
import { remoteScript } from './remote-script.ts';
import { cleanUpCommand, clientCommand, jobLine, OWN_255, signalCommand } from './supervisor.ts';

/** Runs a step's commands on its server, as a launch of the OpenSSH client. */
export async function runRemote(inputs: RunInputs, attempt: Attempt): Promise<void> {
  // `inputs.command` has values pasted into it, and must never reach a shell.
  const commands = [attempt.writtenInputs?.command].flat().map(String);
  const client = new SshClient(inputs, attempt);
  const hasOutputs = attempt.step.output.declared.length > 0 || commands.join().includes('DAGU_OUTPUT_FILE');
  const outputFile = hasOutputs ? `/tmp/reprise-${randomUUID()}` : undefined;
  const job = { ...(await remoteScript(commands, inputs, attempt)), dir: inputs.working_dir?.trim(), outputFile };
  const fifo = attempt.privatePath('ssh-signals');
  const remote: Remote = {
    env: { PATH: client.env.PATH ?? '' },
    signal: [signalCommand(fifo)],
    cleanUp: [cleanUpCommand(fifo)],
  };
  const result = await attempt.launch(
    { commands: [], cwd: '/', env: client.env, files: client.files, stdin: { text: jobLine(job) } },
    {
      wrapper(order, send): Promise<LaunchResult> {
        // An adopted launch does not come here, so it goes on even if its key has gone since.
        client.check('ssh');
        const outputFiles = outputFile && order.outputFile ? [outputFile, order.outputFile.path] : [];
        return send({ ...order, commands: [clientCommand(fifo, outputFiles)], remote });
      },
    },
  );
  if (result.exitCode === CONNECTION_FAILED && !result.stderrTail.includes(OWN_255)) {
    throw client.failure(result.stderrTail);
  }
  throwIfFailed(result);
}
