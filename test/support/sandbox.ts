import { execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test as plainTest } from 'vitest';
import { listProcesses } from './list-processes.ts';

export const command = () => process.env.REPRISE_UNDER_TEST;

/** Polls until the probe gives something truthy, and returns that. */
export async function eventually(what, probe, seconds = 30) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const began = Date.now();
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    // A probe that starts a process must leave the cores to the work that it waits for.
    await sleep(Math.min(Math.max(40, 3 * (Date.now() - began)), 500));
  }
}

export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch {
    return false;
  }
}

/** A scratch directory with its own home, in which the built command runs with none of the caller's environment. */
export class Sandbox {
  /** The words that come before the command, such as those that enter a network namespace. */
  through = [];

  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reprise-test-')));
  home = this.path('home');
  env = {
    PATH: [this.path('bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    HOME: this.path('user'),
    TMPDIR: this.path('tmp'),
    REPRISE_HOME: this.home,
  };
  children = [];

  constructor() {
    this.write('user/.gitconfig', '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n');
    fs.mkdirSync(this.env.TMPDIR);
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  /** Empty when there is no such file. */
  read(name) {
    return this.exists(name) ? fs.readFileSync(this.path(name), 'utf8') : '';
  }

  lines(name) {
    return this.read(name).split('\n').filter(Boolean);
  }

  write(name, content, mode = 0o644) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content, { mode });
    return this.path(name);
  }

  remove(name) {
    fs.rmSync(this.path(name), { recursive: true });
  }

  /** Saves a workflow in the workflows directory. `<root>` stands for the sandbox's directory. */
  workflow(yaml, name = 'flow') {
    return this.write(`home/dags/${name}.yaml`, yaml.replaceAll('<root>', this.root));
  }

  /** Puts a shell script on the `PATH`. */
  program(name, script) {
    return this.write(`bin/${name}`, `#!/bin/sh\n${script.replaceAll('<root>', this.root)}\n`, 0o755);
  }

  /** What a shell script prints, run in the sandbox's directory. */
  sh(script) {
    return execFileSync('sh', ['-ec', script], { cwd: this.root, env: this.env, stdio: 'pipe' }).toString().trim();
  }

  /** A git checkout with one commit of these files. */
  repository(files, dir = 'repo') {
    for (const [name, content] of Object.entries(files)) this.write(join(dir, name), content);
    execFileSync('sh', ['-ec', 'git init -q; git add .; git commit -qm start'], { cwd: this.path(dir), env: this.env });
    return this.path(dir);
  }

  /** Starts the command, or another `program`. `output` fills as it prints, and `ended` resolves once it has exited. */
  spawn(
    args,
    { env = {}, input = undefined, cwd = this.root, program = [...this.through, process.execPath, command()] } = {},
  ) {
    const stdio = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
    const child = spawn(program[0], [...program.slice(1), ...args], { cwd, env: { ...this.env, ...env }, stdio });
    this.children.push(child);
    child.stdin?.on('error', () => {}).end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    const ended = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
    });
    return { child, output, ended };
  }

  run(args, options) {
    return this.spawn(args, options).ended;
  }

  async succeeds(args, options) {
    const result = await this.run(args, options);
    expect(result.code, `reprise ${args.join(' ').slice(0, 200)}\n${result.stderr}`).toBe(0);
    return result;
  }

  async fails(args, options) {
    const result = await this.run(args, options);
    expect(result.code, `reprise ${args.join(' ').slice(0, 200)}\n${result.stdout}`).toBe(1);
    return result;
  }

  /** Saves the workflow as `flow` and runs it as run `r`. */
  start(yaml, args = [], options = undefined) {
    this.workflow(yaml);
    return this.run(['start', '--run-id', 'r', 'flow', ...args], options);
  }

  /** The arguments of a decision on run `r` of `flow`. */
  decision(verb, step, ...flags) {
    return ['human-task', verb, '--run-id', 'r', '--step', step, ...flags, 'flow'];
  }

  /** `status --json`, or nothing while there is no such run. */
  async status(name = 'flow', id = 'r') {
    const { code, stdout } = await this.run(['status', '--json', '--run-id', id, name]);
    return code === 0 ? JSON.parse(stdout) : undefined;
  }

  reaches(status, name = 'flow', id = 'r') {
    return eventually(`${name}:${id} to be ${status}`, async () => {
      const view = await this.status(name, id);
      return view?.status === status && view;
    });
  }

  /** The files that the engine has stored, or left in the temporary directory, which hold this text. */
  storedWith(text) {
    return [this.home, this.env.TMPDIR]
      .flatMap((dir) => fs.readdirSync(dir, { recursive: true }).map((name) => join(dir, name)))
      .filter((file) => !file.startsWith(join(this.home, 'dags')))
      .filter((file) => {
        try {
          return fs.statSync(file).isFile() && fs.readFileSync(file).includes(text);
        } catch (error) {
          if (error.code === 'ENOENT') return false;
          throw error;
        }
      });
  }

  /** The live processes that were started from this sandbox, known by its `HOME`. */
  processes() {
    return listProcesses().filter(({ command }) => `${command} `.includes(`HOME=${this.env.HOME} `));
  }

  /** Waits until every process that was started from here has gone. */
  settles() {
    return eventually('every process to end', () => this.processes().length === 0);
  }

  close() {
    for (const child of this.children) child.kill('SIGKILL');
    for (const { pid } of this.processes()) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended.
      }
    }
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** `test`, with a `box` that is cleared away afterwards. */
export const test = plainTest.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  box: async ({}, use) => {
    const box = new Sandbox();
    await use(box);
    box.close();
  },
});
