// Mends `npm install --global git+URL`. To prepare its temporary clone, npm runs a second `npm install` there, which
// inherits --global and so links the clone in as the installed package. npm then unpacks through that link and deletes
// the clone, leaving nothing. With a folder back in the link's place, the package is unpacked where it belongs.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: inSecondInstall } = process.env;
const clone = realpathSync(dirname(import.meta.dirname));

if (prefix && name && !inSecondInstall && basename(clone).startsWith("git-clone")) {
  const installed = join(prefix, "lib", "node_modules", name);
  if (existsSync(installed) && lstatSync(installed).isSymbolicLink() && realpathSync(installed) === clone) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
