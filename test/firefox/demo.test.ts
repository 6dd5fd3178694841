import { launchFirefox } from '../../scripts/firefox.js';
import { testControls } from '../demo/scenarios/controls.js';
import { testTables } from '../demo/scenarios/tables.js';
import { withDemo } from '../demo/visit.js';

const test = withDemo(launchFirefox);

testTables(test);
testControls(test);
