import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { condaForgeBin } from './install-once.ts';
import { account, freePort } from './postgres.ts';
import { eventually } from './sandbox.ts';

const PASSWORD = 'a-password-for-tests';

/** `REPRISE_GITEA_BIN`, or conda-forge's. */
async function program() {
  return (
    process.env.REPRISE_GITEA_BIN || join(await condaForgeBin('gitea', 'gitea=1.25', 'REPRISE_GITEA_BIN'), 'gitea')
  );
}

/** A Gitea of its own, on loopback. Its users are `ada`, `bob`, `eve` and `lint-bot`, and none is an admin. */
export class Gitea {
  dir = fs.mkdtempSync(join(tmpdir(), 'reprise-gitea-'));
  url = '';
  tokens: Record<string, string> = {};
  server?: ChildProcess;
  /** Gitea refuses to run as root. */
  options = { ...account(), cwd: this.dir, env: { PATH: '/usr/bin:/bin', HOME: this.dir, USER: 'gitea' } };

  static async create() {
    const gitea = new Gitea();
    const { dir, options } = gitea;
    const port = await freePort();
    gitea.url = `http://127.0.0.1:${port}`;
    // The other account may not be able to reach the checkout.
    fs.copyFileSync(await program(), join(dir, 'gitea'));
    fs.writeFileSync(
      join(dir, 'app.ini'),
      `WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${gitea.url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 3
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`,
    );
    if (options.uid && options.gid)
      for (const path of [dir, join(dir, 'app.ini')]) fs.chownSync(path, options.uid, options.gid);
    gitea.admin('migrate');
    for (const name of ['ada', 'bob', 'eve', 'lint-bot']) {
      const user = ['--username', name, '--password', PASSWORD, '--email', `${name}@example.com`];
      const said = gitea.admin('admin', 'user', 'create', ...user, '--must-change-password=false', '--access-token');
      gitea.tokens[name] = /\b[0-9a-f]{40}\b/.exec(said)[0];
    }
    await gitea.start();
    return gitea;
  }

  admin(...args) {
    return execFileSync(join(this.dir, 'gitea'), ['--config', 'app.ini', ...args], this.options).toString();
  }

  async start() {
    this.server = spawn(join(this.dir, 'gitea'), ['--config', 'app.ini', 'web'], { ...this.options, stdio: 'ignore' });
    await eventually('Gitea to listen', () => fetch(`${this.url}/api/healthz`).catch(() => false), 90);
  }

  async stop() {
    if (this.server?.kill('SIGKILL')) await once(this.server, 'exit');
  }

  async remove() {
    await this.stop();
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Calls the API as a user. */
  async call(user, method, path, body = undefined) {
    const headers = { authorization: `token ${this.tokens[user]}`, 'content-type': 'application/json' };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** Acts as a runner of Gitea Actions, which takes the repository's next job and fails it with this log. */
  async failJob(name, lines) {
    const call = async (method, body, headers = {}) => {
      const response = await fetch(`${this.url}/api/actions/runner.v1.RunnerService/${method}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
        body: JSON.stringify(body),
      });
      if (!response.ok) throw new Error(`${method}: ${response.status} ${await response.text()}`);
      return response.json();
    };
    const { token } = await this.call('ada', 'POST', `/repos/ada/${name}/actions/runners/registration-token`);
    const { runner } = await call('Register', { name: 'runner', token, labels: ['linux'] });
    const login = { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token };
    const { id } = await eventually('a job', async () => (await call('FetchTask', {}, login)).task);
    const time = new Date().toISOString();
    await call('UpdateLog', { taskId: id, rows: lines.map((content) => ({ time, content })), noMore: true }, login);
    await call('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } }, login);
  }

  /** A private repository of ada's, to which bob may write, and a clone of it in `dir` with `user`'s login. */
  async repository(box, name, files, { dir = name, user = 'ada' } = {}) {
    await this.call('ada', 'POST', '/user/repos', { name, private: true });
    const api = (who, method, path, body = undefined) => this.call(who, method, `/repos/ada/${name}${path}`, body);
    for (const [who, permission] of Object.entries({ bob: 'write', eve: 'read', 'lint-bot': 'read' }))
      await api('ada', 'PUT', `/collaborators/${who}`, { permission });
    box.write('user/.git-credentials', `${this.url.replace('//', `//${user}:${this.tokens[user]}@`)}\n`);
    const path = box.repository(files, dir);
    const sh = (script) => box.sh(`cd '${path}'; ${script}`);
    sh(`git config --global credential.helper store; git remote add origin ${this.url}/ada/${name}.git`);
    sh('git push -qu origin main');
    await eventually('the push to be seen', async () => !(await api('ada', 'GET', '')).empty);
    return {
      path,
      sh,
      api,
      pull: (number) => api('ada', 'GET', `/pulls/${number}`),
      async pulls() {
        const all = [];
        for (let page = 1; all.length === (page - 1) * 3; page += 1)
          all.push(...(await api('ada', 'GET', `/pulls?state=all&page=${page}`)));
        return all;
      },
      /** Gitea refuses while it is still checking the latest push. */
      merge: (number, style = 'merge') =>
        eventually(`#${number} to merge`, () =>
          api('bob', 'POST', `/pulls/${number}/merge`, { Do: style }).then(
            () => true,
            () => false,
          ),
        ),
    };
  }
}
