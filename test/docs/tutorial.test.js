import { test } from 'node:test';
import { followPage } from './follow-page.js';

test('the commands of the tutorial print what it shows', (t) => followPage(t, 'docs/tutorial.md'));
