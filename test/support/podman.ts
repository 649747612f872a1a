import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { test as boxTest } from './sandbox.ts';

export const IMAGE = 'localhost/busybox';

/** Podman with storage and settings inside the box, and an image made from this machine's static BusyBox. */
class Podman {
  constructor(box) {
    this.box = box;
    Object.assign(box.env, {
      REPRISE_CONTAINER_RUNTIME: 'podman',
      CONTAINERS_REGISTRIES_CONF: box.write('podman/registries.conf', ''),
      CONTAINERS_STORAGE_CONF: box.write(
        'podman/storage.conf',
        `[storage]\ndriver = "vfs"\ngraphroot = "${box.path('podman/graph')}"\nrunroot = "${box.path('run')}"\n`,
      ),
      // The limits are within what a machine that is itself a container may grant.
      CONTAINERS_CONF: box.write(
        'podman/containers.conf',
        `[containers]\nnetns = "none"\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n` +
          `[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\nlock_type = "file"\n` +
          `tmp_dir = "${box.path('podman/tmp')}"\n[network]\nnetwork_config_dir = "${box.path('podman/net')}"\n`,
      ),
    });
    box.sh(`
      mkdir -p image/bin image/tmp && chmod 1777 image/tmp && cp /bin/busybox image/bin
      for name in $(busybox --list | grep -vx busybox); do ln -s busybox image/bin/$name; done
      tar -C image -cf image.tar .`);
    this.run('import', '--quiet', box.path('image.tar'), IMAGE);
  }

  run(...args) {
    return execFileSync('podman', args, { env: this.box.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Every container, as `name state`. */
  containers() {
    return this.run('ps', '--all', '--format={{.Names}} {{.State}}').split('\n').filter(Boolean).sort();
  }

  /** Serves the image from a registry that wants this `user:password`. */
  async serveImage(login) {
    const layer = readFileSync(this.box.path('image.tar'));
    const digest = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
    const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
    const config = Buffer.from(
      JSON.stringify({ os: 'linux', architecture, config: {}, rootfs: { type: 'layers', diff_ids: [digest(layer)] } }),
    );
    const blob = (type, bytes) => ({
      mediaType: `application/vnd.oci.image.${type}`,
      digest: digest(bytes),
      size: bytes.length,
    });
    const manifest = {
      schemaVersion: 2,
      config: blob('config.v1+json', config),
      layers: [blob('layer.v1.tar', layer)],
    };
    this.registry = createServer(({ url, headers }, response) => {
      if (headers.authorization !== `Basic ${btoa(login)}`) {
        response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
      } else if (url.includes('/manifests/')) {
        response.setHeader('content-type', 'application/vnd.oci.image.manifest.v1+json').end(JSON.stringify(manifest));
      } else response.end([layer, config].find((bytes) => url.endsWith(digest(bytes))));
    }).listen(0, '127.0.0.1');
    await once(this.registry, 'listening');
    const host = `127.0.0.1:${this.registry.address().port}`;
    this.box.write('podman/registries.conf', `[[registry]]\nlocation = "${host}"\ninsecure = true\n`);
    return host;
  }

  close() {
    this.registry?.close();
    this.run('rm', '--all', '--force', '--time=0');
  }
}

/** `test`, with a `podman` in its `box`. */
export const test = boxTest.extend({
  podman: async ({ box }, use) => {
    const podman = new Podman(box);
    await use(podman);
    podman.close();
  },
});
