// A worker thread does not inherit tsx's loader. Compiled code can give Piscina its worker directly.
import { register } from 'tsx/esm/api';

register();
export default (await import('./summarize-share.ts')).default;
