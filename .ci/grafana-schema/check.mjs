// Turns Grafana's published Dashboard type into a JSON schema, and holds each named file against it.
import {readFileSync} from 'node:fs';
import Ajv from 'ajv';
import {createGenerator} from 'ts-json-schema-generator';

const TYPES = 'node_modules/@grafana/schema/dist/types/raw/dashboard/x/types.gen.d.ts';
// Data sources and panels add fields of their own, so only those that the type knows are checked.
const schema = createGenerator({path: TYPES, skipTypeCheck: true, additionalProperties: true, jsDoc: 'none'}).createSchema('Dashboard');
const fits = new Ajv({strict: false}).compile(schema);

for (const file of process.argv.slice(2)) {
  const dashboard = JSON.parse(readFileSync(file, 'utf8'));
  if (!fits(dashboard)) {
    console.error(file, fits.errors);
    process.exitCode = 1;
  }
  dashboard.panels[0].gridPos.w = 'wide';
  if (fits(dashboard)) throw new Error('the schema accepts a panel that is wrong');
}
