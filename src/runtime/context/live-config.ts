import { type ConfigFile, readConfigFile } from '../../settings/config-file.ts';
import { messageOf } from '../../values/failure.ts';

/** `config.yaml` as it is now, so that a scheduler never routes by rules older than those its commands have read. */
export class LiveConfig {
  /** Why the file cannot be read. What it held before stays in force. */
  problem?: string;
  private hasBeenRead = false;
  private last?: ConfigFile;

  constructor(private readonly path: string) {}

  read(): ConfigFile | undefined {
    try {
      const file = readConfigFile(this.path);
      file?.get('notifications');
      this.last = file;
      this.hasBeenRead = true;
      this.problem = undefined;
    } catch (error) {
      if (!this.hasBeenRead) throw error;
      this.problem = messageOf(error);
    }
    return this.last;
  }
}
