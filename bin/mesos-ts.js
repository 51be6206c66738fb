#!/usr/bin/env node
'use strict';
require('../dist/code-cache.cjs').loadBundle(__dirname, '../dist/cli.cjs');
